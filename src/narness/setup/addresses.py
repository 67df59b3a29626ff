"""The addresses of git repositories and wheels, in a form that can be committed and given to uv or pipx."""

import re
from pathlib import Path
from urllib.parse import unquote

# No credentials, port or address, and no name that only a private network resolves.
PUBLIC = re.compile(r"https://(?:[\w-]+\.)+(?!(?:local|localhost|internal|lan|corp)/)[a-z]+/[\w./~-]+")
# What the launcher can print between quotes.
PLAIN = re.compile(r"(?:(?:https?|ssh|git|file)://|\./)[\w@%+=:,./~#&-]+", re.ASCII)
# ssh needs its user's name. Elsewhere that place often holds a token.
SECRET = re.compile(r"(?<=://)(?<!ssh://)[^/]*@|(?<=ssh://)[^/:@]*:[^/]*@|\?[^#]*")
SCP_FORM = re.compile(r"([\w.@-]+):(?!//)/?(.+)")
WHEEL = re.compile(r"(?:^|/)narness-([\w.+!]+)-[^/]+\.whl(?:#sha256=\w+)?$")


def is_plain(url: str) -> bool:
    return bool(PLAIN.fullmatch(url)) and not has_secret(url)


def has_secret(url: str) -> bool:
    return bool(SECRET.search(url))


def split(requirement: str) -> tuple[str, str]:
    """Returns the address, and the revision that follows its path, if any."""
    address = re.sub(r"^(narness ?@ ?(?=[\w+]+://))?(git\+)?", "", requirement)
    found = re.fullmatch(r"((?:\w+://[^/]*/|[\w.@-]+:(?!//)|[./]).*)@([^@]+)", address)
    return (found[1], found[2]) if found and not wheel_version(address) else (address, "")


def wheel_version(address: str) -> str:
    """Empty for anything but a wheel of narness."""
    return found[1] if (found := WHEEL.search(unquote(address))) else ""


def local_path(url: str) -> Path | None:
    return Path(unquote(url.removeprefix("file://"))) if url.startswith("file://") else None


def of_repository(address: str, folder: Path) -> str:
    """Takes any form that git does. A relative path starts from `folder`."""
    if "://" in address:
        return SECRET.sub("", address)
    if found := SCP_FORM.fullmatch(address):
        return f"ssh://{found[1]}/{found[2]}"
    return (folder / address).resolve().as_uri()


def of_wheel(address: str, root: Path) -> str:
    """A wheel in the project is named by its path, which holds in every clone."""
    place, mark, digest = address.partition("#")
    file = local_path(place) if "://" in place else root / place
    if file is None:
        return SECRET.sub("", address)
    file, root = file.resolve(), root.resolve()
    if file.is_relative_to(root) and is_plain(path := f"./{file.relative_to(root)}"):
        return path
    return f"{file.as_uri()}{mark}{digest}"
