"""One set of arguments for pytest that runs whatever any of the project's commands runs."""

from collections.abc import Iterator, Sequence

from narness.api import Project
from narness.languages.python.suite.command import Command

NARROWING = ("-m", "-k", "--ignore", "--ignore-glob", "--deselect")
SETTINGS = ("-c", "-o", "-p", "-W", "--override-ini", "--import-mode", "--asyncio-mode", "--ds", "--dc")
COVERAGE = ("--cov", "--cov-config", "--cov-fail-under")
VALUED = (*NARROWING, *SETTINGS, *COVERAGE, "--doctest-glob", "--cov-report", "--rootdir", "--basetemp")
DOCTESTS = ("--doctest-modules", "--doctest-glob")

Option = tuple[str, ...]


def options(commands: Sequence[Command]) -> list[str]:
    """Those that all commands give, and any that adds doctests. The rest only shape pytest's output."""
    chosen = _shared(commands, (*NARROWING, *SETTINGS))
    all_name_paths = all(any(_positional(each)) for each in commands)
    for command in commands:
        # Beyond the paths that were meant, it would import every script of the project.
        if all_name_paths or not any(_positional(command)):
            chosen += [option for option in _parsed(command) if option[0] in DOCTESTS]
    return [word for option in dict.fromkeys(chosen) for word in option]


def coverage_options(commands: Sequence[Command]) -> list[str]:
    measuring = [each for each in commands if any(option[0] == "--cov" for option in _parsed(each))]
    return [word for option in _shared(measuring, (*COVERAGE, "--cov-branch")) for word in option]


def paths(project: Project, commands: Sequence[Command]) -> list[str]:
    """Empty if one of the commands leaves it to pytest where to look."""
    named = [
        sorted(
            str(file.relative_to(project.folder))
            for word in _positional(command)
            if word.strip("./") and not word.startswith(("/", ".."))
            for file in project.folder.glob(word.partition("::")[0].rstrip("/"))
        )
        for command in commands
    ]
    found = dict.fromkeys(path for each in named for path in each) if all(named) else {}
    return [path for path in found if not any(path.startswith(f"{other}/") for other in found)]


def _shared(commands: Sequence[Command], flags: Sequence[str]) -> list[Option]:
    parsed = [list(_parsed(each)) for each in commands]
    return [
        option
        for option in (parsed[0] if parsed else ())
        if option[0] in flags and "$" not in option[-1] and all(option in each for each in parsed)
    ]


def _positional(command: Command) -> Iterator[str]:
    return (option[0] for option in _parsed(command) if not option[0].startswith("-"))


def _parsed(command: Command) -> Iterator[Option]:
    words = list(command.words[2:])
    while words:
        word = words.pop(0)
        if word in VALUED and words and not words[0].startswith("-"):
            yield word, words.pop(0)
        elif word.startswith("--"):
            yield tuple(word.split("=", 1))
        else:
            yield (word[:2], word[2:]) if word[:2] in VALUED and word[2:] else (word,)
