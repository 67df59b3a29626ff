"""Whether an advisory service is there. The tools take far longer to give up."""

from narness.system.errors import Unavailable

OSV_URL = "https://api.osv.dev/v1/query"
TIMEOUT_SECONDS = 4


def expect_answer(url: str) -> None:
    """Any answer will do: the tool is the judge of statuses and certificates."""
    from http.client import HTTPException
    from ssl import SSLError
    from urllib.error import HTTPError
    from urllib.parse import urlsplit
    from urllib.request import Request, urlopen

    try:
        urlopen(Request(url, method="HEAD"), timeout=TIMEOUT_SECONDS).close()
    except HTTPError as answer:
        answer.close()
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        if not isinstance(cause, SSLError):
            raise Unavailable(f"cannot reach {urlsplit(url).hostname}: {cause}") from None
