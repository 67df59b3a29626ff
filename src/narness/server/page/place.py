"""Where in the page somebody is. Every link and form carries it, so that an action ends where it began."""

from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request

VIEWS = ("proposals", "rules", "filters", "members", "history", "settings")
OVERVIEW = "overview"
SEARCH_CHARACTERS = 200


class Place(NamedTuple):
    view: str = OVERVIEW
    search: str = ""
    show: str = ""  # one of the view's groups
    page: int = 1
    row: int = 0  # counted from 1 on the page

    @classmethod
    def parse(cls, url: str) -> Self:
        """A form's address gives the view that it is in. What makes no sense is left out."""
        path, _, query = url.partition("#")[0].partition("?")
        name, given = path.removeprefix("/review/").partition("/")[0], dict(parse_qsl(query))
        if (name := "members" if name == "tokens" else name) not in VIEWS:
            return cls()
        page, row = (
            int(each[:9]) if each.isdecimal() else 0 for each in (given.get("page", ""), given.get("row", ""))
        )
        return cls(
            name, given.get("q", "").strip()[:SEARCH_CHARACTERS], given.get("show", ""), page or 1, row
        )

    @classmethod
    def of(cls, request: Request) -> Self:
        return cls.parse(f"{request.scope['path']}?{request.scope['query_string'].decode(errors='replace')}")

    @property
    def path(self) -> str:
        return "/" if self.view == OVERVIEW else f"/review/{self.view}"

    def url(self, path: str = "", **changes: Any) -> str:
        _, search, show, page, row = place = self._replace(**changes)
        given = {"q": search, "show": show, "page": page if page > 1 else 0, "row": row}
        query = urlencode({key: value for key, value in given.items() if value})
        return (path or place.path) + f"?{query}" * bool(query) + f"#row-{row}" * bool(row)
