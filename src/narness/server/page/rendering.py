"""The pages. They hold no script, and all that people wrote is escaped."""

import time

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from narness.rules import card
from narness.server.page import typography
from narness.server.page.place import Place
from narness.system.display import count

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _shown(value: object) -> object:
    return typography.visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_templates = Environment(
    loader=PackageLoader("narness.server"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_shown,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["when"] = lambda seconds: time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(seconds))
_templates.filters |= {"prose": typography.prose, "direction": typography.direction, "terms": card.terms}
_templates.filters |= {"counted": count, "number": "{:,}".format}


def page(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values), status, HEADERS)


def sign_in(status: int, problem: str, back: Place) -> HTMLResponse:
    return page("sign_in", status, problem=problem, back=back.url())
