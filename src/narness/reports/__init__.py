"""One module for each output format, each with a `render(report)`."""

from importlib import import_module

from narness.gate.report import Report

FORMATS = ("text", "json", "junit", "sarif", "github", "gitlab")


def render(name: str, report: Report) -> str:
    """The report in one of FORMATS. Every format ends with a newline."""
    rendered: str = import_module(f"{__name__}.{name}").render(report)
    return rendered
