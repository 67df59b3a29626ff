"""The build tags and variables with which a project's own workflows and task files run Go's tools."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from narness.api import Invocation, Project, carried_variables, invocations, join, within

Purpose = Literal["test", "build", "vet", "golangci-lint"]

TIERS = ("e2e", "integration")
MENTION = r"\bgo\b|GO|gotestsum|golangci"
TAGS = re.compile(r"^--?(?:build-)?tags[=\n](.*)", re.M)  # among arguments, one to a line
NOT_THE_SUITE = re.compile(r"--?(bench|fuzz|run|c|list|exec|update)(=|$)")
# They say where Go keeps or fetches things, or are read here in another way.
NOT_CARRIED = re.compile(r"GO(?!EXPERIMENT$|DEBUG$|FIPS140$)[A-Z0-9]+|GOLANGCI\w+")
PURPOSES: Mapping[str, Purpose] = {"test": "test", "build": "build", "install": "build", "vet": "vet"}


@dataclass(frozen=True)
class Usage:
    tags: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)


def of(project: Project) -> dict[Purpose, Usage]:
    """For each purpose that the project has a command for, the one that stands for its everyday run."""
    ranked: list[tuple[tuple[int, ...], Purpose, Usage]] = []
    for each in invocations(project, MENTION):
        for purpose, arguments in _calls(each):
            if _is_native(each) and _concerns(project, each, arguments):
                usage = _usage(project, each, arguments)
                ranked.append((_rank(each, arguments, usage), purpose, usage))
    return {purpose: usage for _, purpose, usage in sorted(ranked, key=lambda each: each[0])[::-1]}


def _calls(invocation: Invocation) -> Iterator[tuple[Purpose, Sequence[str]]]:
    program, arguments = invocation.program, invocation.words[1:]
    if program in ("go", "richgo"):
        verb, *rest = arguments[2:] if arguments[:1] == ("-C",) and arguments[2:] else arguments or ("",)
        if verb in PURPOSES:
            if not any(NOT_THE_SUITE.match(word) or "@" in word for word in rest):
                yield PURPOSES[verb], arguments
            return
        if verb in ("run", "tool") and rest:
            program = re.sub(r"(/v\d+)?(@.*)?$", "", rest[0]).rpartition("/")[2]
            arguments = tuple(rest[1:])
    if program in ("gotestsum", "gotest", "ginkgo") and not any(map(NOT_THE_SUITE.match, arguments)):
        yield "test", (*arguments, "./...") if program == "gotestsum" and "--" not in arguments else arguments
    elif program == "golangci-lint" and "run" in arguments:
        yield "golangci-lint", arguments


def _is_native(invocation: Invocation) -> bool:
    return not any(name in invocation.variables for name in ("GOOS", "GOARCH"))


def _concerns(project: Project, invocation: Invocation, arguments: Sequence[str]) -> bool:
    """One that runs above the module counts too, unless it runs in another module."""
    folder = invocation.folder
    if "-C" in arguments[:-1]:
        folder = join(folder, arguments[arguments.index("-C") + 1])
    root = project.root_of(project.tree, folder)
    return root == project.root or (root is None and within(project.root, folder))


def _usage(project: Project, invocation: Invocation, arguments: Sequence[str]) -> Usage:
    flags = [*invocation.variables.get("GOFLAGS", "").split(), *arguments]
    lists = TAGS.findall("\n".join(flags))
    given = " ".join(lists if invocation.program == "golangci-lint" else lists[-1:])
    tags = [tag for tag in re.split(r"[,\s'\"]+", given) if re.fullmatch(r"[\w.]+", tag)]
    if invocation.has_services:
        tags = [tag for tag in tags if tag not in TIERS]
    variables = carried_variables(invocation, project.tree.root)
    return Usage(
        tuple(tags), {name: variables[name] for name in variables if not NOT_CARRIED.fullmatch(name)}
    )


def _rank(invocation: Invocation, arguments: Sequence[str], usage: Usage) -> tuple[int, ...]:
    """The least is the best: it takes the whole module, needs no service, is CI's own, and asks for least."""
    folders = [word for word in arguments if word.startswith("./") and "." not in word.rstrip(".")[2:]]
    return (
        bool(folders) and "./..." not in folders,
        invocation.has_services or any(tier in tag for tier in TIERS for tag in usage.tags),
        not invocation.source.startswith((".github/", ".gitlab")),
        len(usage.tags),
        len(usage.variables),
    )
