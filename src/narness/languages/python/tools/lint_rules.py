"""What narness knows of the rules that ruff and flake8 share."""

from narness.api import MEND_SYNTAX, SYNTAX

# The agent's next edit may put the name to use.
UNUSED = frozenset(
    {
        "F401",
        "F841",
        "F842",
        "F824",
        "B007",
        "RUF059",
        "RUF100",
        "ARG001",
        "ARG002",
        "ARG003",
        "ARG004",
        "ARG005",
    }
)

FIXES = {
    SYNTAX: MEND_SYNTAX,
    "B006": "default to None, and build the value inside the function",
    "B008": "default to None and make the call inside the function, or use a module-level constant",
    "B017": "expect the specific exception that the code raises",
    "B018": "assign the expression's value, or delete it",
    "B023": "bind the loop variable as a default argument, or pass it in",
    "B904": "add `from error` to the raise, or `from None` to hide the cause",
    "BLE001": "catch only the exceptions that you can handle, or re-raise",
    "C901": "move some of the function's branches into functions of their own",
    "E402": "move the import to the top of the file",
    "E501": "break the line, or split the string or comment that makes it long",
    "E711": "compare with `is None` or `is not None`",
    "E712": "test the value itself: `if value:` or `if not value:`",
    "E721": "use isinstance(), or compare the types with `is`",
    "E722": "name the exceptions to catch, or write `except Exception:`",
    "E731": "define the function with `def`",
    "E741": "give the variable a name other than l, O or I",
    "E902": "make the file readable, and save it as UTF-8",
    "EXE001": "make the file executable with `chmod +x`, or remove its `#!` line",
    "F401": "remove the import, or list the name in `__all__` if it is re-exported",
    "F403": "import the names that the file uses, in place of `*`",
    "F405": "import this name explicitly",
    "F541": "remove the `f` prefix, or add the missing placeholder",
    "F811": "remove or rename one of the two definitions",
    "F821": "import or define the name before this line, or correct its spelling",
    "F822": "define the name, or take it out of `__all__`",
    "F841": "use the variable, or remove the assignment",
    "RUF012": "annotate it with `typing.ClassVar`, or make it a tuple or a frozenset",
    "S101": "raise an exception: `python -O` removes asserts",
    "S110": "handle or log the exception",
    "T201": "use logging, or remove the call",
}
LAYOUT_PREFIXES = ("E1", "E2", "E3", "W1", "W2", "W3", "W5")


def known_fix(rule: str) -> str | None:
    if rule.startswith(LAYOUT_PREFIXES):
        return "change the spacing as the message says, or run the project's formatter on the file"
    return FIXES.get(rule)
