"""The address at which people reach the server, which a proxy may hide."""

import re
import shlex
from urllib.parse import urlsplit

from starlette.requests import Request

from narness.system.errors import Error
from narness.system.loopback import is_loopback

ORIGIN = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?", re.IGNORECASE | re.ASCII)


def checked(public_url: str) -> str:
    if public_url and not ORIGIN.fullmatch(public_url.rstrip("/")):
        raise Error("the public URL must be like https://narness.example.com, with no path")
    return public_url.rstrip("/")


def of(request: Request) -> str:
    """Whoever forges a proxy's headers misleads only themselves, since no page is cached."""

    def forwarded(standard: str, usual: str) -> str:
        first = request.headers.get("forwarded", "").partition(",")[0]
        found = re.search(rf'\b{standard}="?([^";]+)', first, re.IGNORECASE)
        return (request.headers.get(usual) or (found[1] if found else "")).partition(",")[0].strip()

    scheme = forwarded("proto", "x-forwarded-proto").lower() or request.scope["scheme"]
    host = forwarded("host", "x-forwarded-host") or request.headers.get("host")
    if request.app.state.public_url:
        return str(request.app.state.public_url)
    seen = f"{scheme}://{host}"
    return seen if host and ORIGIN.fullmatch(seen) else "http://{}:{}".format(*request.scope["server"])


def is_secure(request: Request) -> bool:
    return any(each.startswith("https:") for each in (of(request), request.headers.get("origin", "")))


def is_from_elsewhere(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    own = (request.headers.get("host"), urlsplit(of(request)).netloc)
    return origin is not None and origin.partition("://")[2] not in own


def link_command(request: Request) -> str:
    is_exposed = (url := of(request)).startswith("http:") and not is_loopback(url)
    return shlex.join(["narness", "rules", "link", url, *["--allow-http"] * is_exposed])
