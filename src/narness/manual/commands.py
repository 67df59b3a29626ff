"""The reference of commands. It reads the parsers, since argparse's own text varies with Python's version."""

from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from unittest import mock

from narness import cli
from narness.cli.parser import Parser
from narness.manual import markdown

OPENING = """\
Run a command as `narness COMMAND`. Each one takes `--help`, and `narness -v COMMAND` shows the programs
that it runs. Exit code 1 means that something failed or could not be checked. `narness --version` prints
the version."""
FOR_HOOKS = "`narness init` arranges for hooks and workflows to call these commands, so you seldom type them."
FURTHER_ACTIONS = {"trim": "trim.reporting"}  # the module with the command's second parser
LEFTHOOK = "Check a commit as a job of lefthook. It takes the options of `check`."  # it has no parser


def page() -> str:
    blocks = [block for group in cli.GROUPS.values() for name in group for block in _section(name)]
    hooks = markdown.table(("Command", "Meaning"), map(_for_hooks, cli.CALLED_BY_HOOKS))
    return markdown.page("Commands", OPENING, *blocks, "## Called by hooks", FOR_HOOKS, hooks)


def _parser(module: str) -> ArgumentParser:
    """The parser that would answer `--help`."""
    with mock.patch.object(Parser, "print_help", autospec=True) as asked, suppress(SystemExit):
        import_module(f"narness.cli.{module.replace('-', '_')}").main(["--help"])
    parser: ArgumentParser = asked.call_args.args[0]
    return parser


def _section(name: str) -> Iterator[str]:
    parser = _parser(name)
    rows = list(_rows(parser))
    if name in FURTHER_ACTIONS:
        rows += _rows(_parser(FURTHER_ACTIONS[name]))
    exclusive = [
        f"Give at most one of {', '.join(f'`{each.option_strings[-1]}`' for each in group._group_actions)}."
        for group in parser._mutually_exclusive_groups
    ]
    yield f"## {name}"
    yield " ".join(filter(None, [parser.description, parser.epilog, *exclusive]))
    if parser.usage:
        yield "```\n" + "\n".join(line.strip() for line in parser.usage.splitlines()) + "\n```"
    if rows:
        yield markdown.table(("Argument", "Meaning"), rows)


def _rows(parser: ArgumentParser) -> Iterator[tuple[str, str]]:
    for each in _arguments(parser):
        if isinstance(each, _SubParsersAction):
            for name, action in each.choices.items():
                own = [argument for argument in _arguments(action) if argument.dest != "format"]
                yield _synopsis(name, own), action.description
            yield "`--format text|json`", "after any of these actions (default: text)"
        else:
            default = f"default: {each.default}" if each.default else ""
            yield f"`{_written(each, ', '.join(each.option_strings))}`", each.help or default


def _for_hooks(name: str) -> tuple[str, str]:
    if name == "lefthook":
        return f"`{name}`", LEFTHOOK
    parser, of_check = _parser(name), {each.dest for each in _arguments(_parser("check"))}
    arguments, meaning = _arguments(parser), parser.description or ""
    if of_check <= {each.dest for each in arguments}:
        arguments = [each for each in arguments if each.dest not in of_check]
        meaning += " It takes the options of `check`."
    return _synopsis(name, arguments), meaning


def _arguments(parser: ArgumentParser) -> list[Action]:
    return [each for each in parser._actions if each.dest != "help" and each.help != SUPPRESS]


def _synopsis(name: str, arguments: list[Action]) -> str:
    words = [name]
    for each in arguments:
        word = _written(each, "".join(each.option_strings[-1:]))
        words.append(f"[{word}]" if each.option_strings and not each.required else word)
    return f"`{' '.join(words)}`"


def _written(argument: Action, flags: str) -> str:
    value = str(argument.metavar or "|".join(map(str, argument.choices or ())) or argument.dest.upper())
    shapes: dict[object, str] = {0: "", "?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}
    return f"{flags} {shapes.get(argument.nargs, value)}".strip()
