"""What runs of the tests have shown, and its compact form."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

VERSION = 2


class Passed(NamedTuple):
    """A test that passed or was skipped."""

    name: str
    outcome: Any
    uses: frozenset[str]


@dataclass
class Observed:
    """What a run saw, beside the outcomes."""

    followed: set[str] = field(default_factory=set)
    """The files whose functions it could tell apart."""
    tests: dict[str, set[str]] = field(default_factory=dict)
    """By id, the uses of each test and of its fixtures. One that is missing may have used anything."""
    imports: dict[str, set[str]] = field(default_factory=dict)
    """By file, the uses of importing it. The empty path has those that every test depends on."""
    stores: dict[str, set[str]] = field(default_factory=dict)
    """By function that stores a value for later, the uses of working that out."""
    names: dict[str, set[str]] = field(default_factory=dict)
    """For such a function, the names under which other code finds the value without running it."""


@dataclass
class Stored:
    tests: dict[str, dict[str, Passed]] = field(default_factory=dict)  # by file and id
    due: dict[str, str] = field(default_factory=dict)  # the files that have a test to run, and why
    failed: set[str] = field(default_factory=set)  # the files in which one failed last time
    ordered: set[str] = field(default_factory=set)  # the files whose tests need each other
    why_incomplete: str = "no run has recorded what its tests use"  # empty once it has every test file
    false_failures: int = 0  # how often tests failed only while they were recorded
    shared: Observed = field(default_factory=Observed)  # without `tests`
    own: dict[str, Any] = field(default_factory=dict)  # the runner's

    def packed(self) -> Any:
        """Many tests use the same, so each use and each set of them is written once."""
        uses: dict[str, int] = {}
        sets: dict[frozenset[str], int] = {}

        def number(each: Iterable[str]) -> int:
            return sets.setdefault(frozenset(each), len(sets))

        shared = self.shared
        return {
            "version": VERSION,
            "tests": {
                path: [[id, test.name, test.outcome, number(test.uses)] for id, test in tests.items()]
                for path, tests in self.tests.items()
            },
            "state": [
                self.due,
                sorted(self.failed),
                sorted(self.ordered),
                self.why_incomplete,
                self.false_failures,
            ],
            "own": self.own,
            "followed": sorted(shared.followed),
            "shared": [
                {key: number(each) for key, each in table.items()}
                for table in (shared.imports, shared.stores, shared.names)
            ],
            "sets": [[uses.setdefault(use, len(uses)) for use in each] for each in sets],
            "uses": list(uses),
        }

    @classmethod
    def unpacked(cls, data: Any) -> Self:
        if not data or data["version"] != VERSION:
            return cls()
        sets = [frozenset(map(data["uses"].__getitem__, each)) for each in data["sets"]]
        tests = {
            path: {id: Passed(name, outcome, sets[number]) for id, name, outcome, number in rows}
            for path, rows in data["tests"].items()
        }
        due, failed, ordered, why_incomplete, false_failures = data["state"]
        tables = ({key: set(sets[number]) for key, number in table.items()} for table in data["shared"])
        shared = Observed(set(data["followed"]), {}, *tables)
        return cls(tests, due, set(failed), set(ordered), why_incomplete, false_failures, shared, data["own"])
