"""Finding a platform and build tags under which a file is part of the build."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

from narness.languages.go.module import GoModule

UNIX = [
    "linux",
    "darwin",
    "freebsd",
    "openbsd",
    "netbsd",
    "dragonfly",
    "solaris",
    "illumos",
    "aix",
    "android",
    "ios",
]
# The commonest come first. Each system has the architecture that it is usually built for.
SYSTEMS = {
    **dict.fromkeys(["linux", "darwin", "windows", *UNIX, "plan9"], "amd64"),
    "aix": "ppc64",
    "android": "arm64",
    "ios": "arm64",
    "js": "wasm",
    "wasip1": "wasm",
    "zos": "s390x",
}
ARCHITECTURES = [
    "amd64",
    "arm64",
    "386",
    "arm",
    "riscv64",
    "ppc64le",
    "ppc64",
    "s390x",
    "loong64",
    "mips",
    "mipsle",
    "mips64",
    "mips64le",
]
IMPLIED = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
MOST_TAGS = 6  # in one line; every combination is tried


@dataclass(frozen=True)
class Target:
    system: str
    architecture: str
    cgo: bool
    tags: frozenset[str]

    def satisfies(self, tag: str) -> bool:
        own = (self.system, IMPLIED.get(self.system), self.architecture, "gc", *self.tags)
        conditional = {"unix": self.system in UNIX, "cgo": self.cgo}
        return tag in own or conditional.get(tag, tag.startswith("go1."))

    def includes(self, project: GoModule, path: str) -> bool:
        name = posixpath.basename(path).partition(".")[0].removesuffix("_test")
        last = ["", "", *name.split("_")[1:]][-2:]
        if last[1] in (*ARCHITECTURES, "wasm"):
            named = last if last[0] in SYSTEMS else last[1:]
        else:
            named = last[1:] if last[1] in SYSTEMS else []
        if "C" in project.imports(path):
            named.append("cgo")
        return all(map(self.satisfies, named)) and _holds(project.constraint(path), self.satisfies)


def target_for(project: GoModule, path: str, host: Target) -> Target | None:
    """The nearest to the host's that includes the file. None for one such as `//go:build ignore`."""
    named = sorted(project.custom_tags(path, negated=True))[:MOST_TAGS]
    for system, architecture, cgo in _platforms(host):
        for flipped in _subsets(named):
            target = Target(system, architecture, cgo, host.tags.symmetric_difference(flipped))
            if target.includes(project, path):
                return target
    return None


def _platforms(host: Target) -> Iterator[tuple[str, str, bool]]:
    """Go turns cgo off when it builds for another platform."""
    yield host.system, host.architecture, host.cgo
    yield host.system, host.architecture, False
    yield from ((system, architecture, False) for system, architecture in SYSTEMS.items())
    yield from ((system, architecture, False) for system in SYSTEMS for architecture in ARCHITECTURES)


def _subsets(tags: Collection[str]) -> Iterator[tuple[str, ...]]:
    return (each for size in range(len(tags) + 1) for each in combinations(tags, size))


def _holds(constraint: str, is_set: Callable[[str], bool]) -> bool:
    """Whether a `//go:build` expression is true. Go itself reports one that is malformed."""
    tokens = TOKEN.findall(constraint)[::-1]

    def takes(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def either() -> bool:
        first = both()
        return any([first, either()]) if takes("||") else first

    def both() -> bool:
        first = single()
        return all([first, both()]) if takes("&&") else first

    def single() -> bool:
        if takes("!"):
            return not single()
        if takes("("):
            inner = either()
            takes(")")
            return inner
        return not tokens or is_set(tokens.pop())

    return either()
