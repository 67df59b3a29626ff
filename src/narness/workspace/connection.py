"""Calls to the server."""

import json
from collections.abc import Iterator
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlencode

from narness.system.errors import Error
from narness.system.limits import PAYLOAD_BYTES
from narness.system.loopback import is_loopback

PATIENCE_SECONDS = 30
ITS_OWN_FAULT = (404, 409, 413, 422)


class Unreachable(Error):
    """Nothing is known of the request's fate. Try again later."""


class Denied(Error):
    """The token no longer opens the workspace."""


class Refused(Error):
    """The server turned down this one request, and would again."""


class Busy(Error):
    """The server has no room for this request now."""


class Connection(NamedTuple):
    url: str
    token: str

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        given = urlencode({key: value for key, value in query.items() if value is not None}, doseq=True)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        asking = request.Request(f"{self.url}{path}{'?' * bool(given)}{given}", data, headers, method=method)
        try:
            with self._opener().open(asking, timeout=PATIENCE_SECONDS) as response:
                return json.loads(response.read(PAYLOAD_BYTES))
        except HTTPError as error:
            raise self._explained(error) from None
        except (OSError, HTTPException, ValueError) as error:
            raise Unreachable(f"cannot reach {self.url}: {getattr(error, 'reason', error)}") from None

    def pages(self, path: str, key: str, **query: object) -> Iterator[Any]:
        after = 0
        while after is not None:
            page = self.call("GET", path, after=after, **query)
            yield from page[key]
            after = page["next"]

    def _opener(self) -> request.OpenerDirector:
        """It follows no redirect, which would carry the token elsewhere."""
        opener = request.OpenerDirector()
        for handler in (
            request.ProxyHandler({} if is_loopback(self.url) else None),
            request.HTTPSHandler() if self.url.startswith("https:") else request.HTTPHandler(),
            request.HTTPDefaultErrorHandler(),
            request.HTTPErrorProcessor(),
        ):
            opener.add_handler(handler)
        return opener

    def _explained(self, error: HTTPError) -> Error:
        """An answer without `detail` is a proxy's, and says nothing of the request or the token."""
        try:
            detail = str(json.loads(error.read(10_000))["detail"])
        except (OSError, HTTPException, ValueError, LookupError, TypeError):
            return Unreachable(f"{self.url} answered {error.code} {error.reason}")
        if error.code == 401:
            return Denied(f"{self.url} refused the token")
        if error.code in (403, *ITS_OWN_FAULT):
            return Refused(detail)
        return (
            Busy(detail) if error.code == 429 else Unreachable(f"{self.url} answered {error.code}: {detail}")
        )
