"""What a workflow needs to install Go projects."""

import re
from collections.abc import Iterator, Mapping, Sequence

from narness.api import AnyCheck, CiSteps, Project, ci_action, ci_programs, in_every_clone, version_file
from narness.languages.go import golangci, manifest
from narness.languages.go.tools.lint import INSTALL

# An earlier setup-go leaves the variable at `local`, and this one would then pass over a `toolchain` line.
HEED_TOOLCHAIN = "        env:\n          GOTOOLCHAIN: auto\n"
FIRST_TO_NAME_A_TOOLCHAIN = (1, 21)  # before it, the `go` line only chose the language's features


def installation(projects: Mapping[Project, Sequence[AnyCheck]]) -> Iterator[CiSteps]:
    linted = [
        golangci.Settings(project)
        for project, checks in projects.items()
        if any("golangci" in check.tool for check in checks)
    ]
    if linted:  # each major version reads only its own settings
        is_old = all(each.path and not each.is_version_2 for each in linted)
        yield from ci_programs([INSTALL.format("" if is_old else "/v2")])
    setup = ci_action("actions/setup-go@v6", {**_version(list(projects)), "cache": False})
    yield CiSteps(actions=setup + HEED_TOOLCHAIN)
    for project in projects:
        is_vendored = in_every_clone(project, ["vendor/modules.txt"])
        if project.path("go.sum") in project.tree.files and not is_vendored:
            yield CiSteps(["go mod download"], folder=project.root)


def _version(projects: Sequence[Project]) -> dict[str, str]:
    """One Go serves the job, so it is the latest that a module or a workspace asks for."""
    tree = projects[0].tree
    files = {
        path for each in projects for path in in_every_clone(each, [manifest.MANIFEST, manifest.WORKSPACE])
    }
    asked = [
        (_numbers(words[0]), path)
        for path in files
        for verb in ("go", "toolchain")
        for words in manifest.directives(tree, path, verb)
    ]
    least, source = max(asked, default=((), ""))
    for path in filter(None, (version_file(each, [".go-version"], "golang") for each in projects)):
        pinned = re.search(r"^(?:golang +)?v?(\d[\d.]*)", tree.text(path), re.MULTILINE)
        if pinned and (numbers := _numbers(pinned[1])) >= least[: len(numbers)]:
            return {"go-version-file": path}
    return {"go-version-file": source} if least >= FIRST_TO_NAME_A_TOOLCHAIN else {"go-version": "stable"}


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"(?:^|go|\.)(\d+)", version)))
