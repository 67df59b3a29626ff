"""Mutants in Rust. A probe knows its test by the name of its thread."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from narness.api import (
    CompiledMutator,
    Fate,
    Instrument,
    Job,
    Mutant,
    Probes,
    Selection,
    TestCase,
    of_kind,
    text_of,
)
from narness.languages.rust.discipline.operators import BODY, CONSTANT, GUARD, OPERATORS, RESULT
from narness.languages.rust.project import RustProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# It builds in any edition, without `std` in scope and with warnings denied. Each thread records once.
RECORDER = """{
    fn narness() {
        #[allow(unused_extern_crates)] extern crate std as s;
        s::thread_local!(static SEEN: s::cell::Cell<bool> = s::cell::Cell::new(false));
        if SEEN.try_with(|seen| seen.replace(true)).unwrap_or(true) { return; }
        let (_program, _thread) = (s::env::current_exe().unwrap_or_default(), s::thread::current());
        let _record = s::format!("NUMBER\\t{:?}\\t{}\\n", _program, _thread.name().unwrap_or(""));
        let _file = s::fs::OpenOptions::new().append(true).open(r##"LOG"##);
        let _ = _file.and_then(|mut _file| s::io::Write::write_all(&mut _file, _record.as_bytes()));
    }
    narness();
} """
AT_RUN_TIME = {"not": {"inside": {**CONSTANT, "stopBy": "end"}}}
NO_STATEMENT = {
    "any": [
        of_kind("line_comment", "block_comment", "label", "inner_attribute_item"),
        {"follows": {"kind": "attribute_item", "stopBy": {"not": {"kind": "line_comment"}}}},
    ]
}
BRANCH = [
    {"kind": "if_expression", "inside": {"kind": "else_clause"}},
    {"inside": {"kind": "match_arm", "field": "value"}},
    {**GUARD, "not": {"regex": r"\blet\b"}},
]
IN_TARGET = re.compile(r"[^:]+::(?:(test|bin|bench|example)/([^:]+)::)?(.+)")
CRASH = re.compile(
    r"^panicked at |attempt to |out of (bounds|range)|::unwrap\(\)`|the program ended|char boundary"
)
MOST_NAMED = 500
STATEMENTS = {"pattern": "$X", "inside": {"kind": "block"}, "all": [AT_RUN_TIME, {"not": NO_STATEMENT}]}
BRANCHES = {"pattern": "$X", "any": BRANCH, **AT_RUN_TIME}
BODIES = {**BODY, **AT_RUN_TIME}


class RustProbes(Probes):
    bodies = BODIES
    statements = STATEMENTS
    branches = BRANCHES

    def call(self, path: str, number: int, log: Path) -> str:
        return re.sub(r"\n *", " ", RECORDER).replace("NUMBER", str(number)).replace("LOG", str(log))


class RustMutator(CompiledMutator[RustProject]):
    operators = OPERATORS
    probes = RustProbes()

    def tests_behind(
        self, job: Job[RustProject], record: str, cases: Sequence[TestCase]
    ) -> Sequence[TestCase]:
        """A doctest, and a thread or a program that a test started, do not tell which test that is."""
        program, _, thread = record.partition("\t")
        alike = [case for case in cases if _is_doctest(case) == ("rustdoctest" in program)]
        named = [case for case in alike if (found := IN_TARGET.fullmatch(case.id)) and found[3] == thread]
        return named or alike

    def can_name(self, case: TestCase) -> bool:
        return bool(case.name and IN_TARGET.fullmatch(case.id)) and not _is_doctest(case)

    def declared(self, function: SgNode) -> Mapping[str, str]:
        return {RESULT: text_of(function, "return_type")}

    def shows_a_check(self, mutant: Mutant, fate: Fate) -> bool:
        """An `assert!` with a message of its own says nothing else, and neither does a test's `panic!`."""
        return super().shows_a_check(mutant, fate) or bool(fate.by and not CRASH.search(fate.by.message))

    def select(self, project: RustProject, tests: Sequence[TestCase]) -> Selection:
        names = sorted({project.package_of(case.path).name for case in tests})
        return Selection(chosen=tuple((name, "runs a mutant") for name in names))

    def narrowing(self, job: Job[RustProject], tests: Sequence[TestCase]) -> Instrument:
        found = [each for case in tests if (each := IN_TARGET.fullmatch(case.id))]
        targets = sorted({f"--{each[1]}={each[2]}" if each[1] else "--lib" for each in found})
        names = sorted({each[3] for each in found})
        return Instrument((*targets, *(["--", "--exact", *names] if len(names) <= MOST_NAMED else [])))


def _is_doctest(case: TestCase) -> bool:
    return " (doctest " in case.id
