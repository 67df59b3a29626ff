"""Mutants in Go. A probe finds its test on the stack."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from narness.api import CompiledMutator, Instrument, Job, Probes, Selection, TestCase, digest, parts, text_of
from narness.languages.go.discipline.operators import BODY, FIRST_TYPE, OPERATORS, RESULTS
from narness.languages.go.project import GoProject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

IMPORTS = '; import (narnessFmt "fmt"; narnessOs "os"; narnessRuntime "runtime"; narnessSync "sync")'
# It records the test program and the functions on the stack. In a hot loop it stops looking at those.
RECORDER = """
var NAMELock narnessSync.Mutex
var NAMECounts = map[int]int{}
var NAMESeen = map[[65]uintptr]bool{}

func NAME(number int) {
	NAMELock.Lock()
	defer NAMELock.Unlock()
	NAMECounts[number]++
	if NAMECounts[number] > 20000 {
		return
	}
	stack, depth := [65]uintptr{uintptr(number)}, 0
	if NAMECounts[number] < 20000 {
		depth = narnessRuntime.Callers(2, stack[1:])
	}
	if NAMESeen[stack] {
		return
	}
	NAMESeen[stack] = true
	record := narnessFmt.Sprintf("%d\\t%s", number, narnessOs.Args[0])
	frames := narnessRuntime.CallersFrames(append([]uintptr{}, stack[1:1+depth]...))
	for more := depth > 0; more; {
		var frame narnessRuntime.Frame
		frame, more = frames.Next()
		record += "\\t" + frame.Function
	}
	if file, err := narnessOs.OpenFile(LOG, narnessOs.O_APPEND|narnessOs.O_WRONLY, 0); err == nil {
		file.WriteString(record + "\\n")
		file.Close()
	}
}
"""
TEST_FRAME = re.compile(r"(.*?)(?:_test)?\.((?:Test|Example|Fuzz)\w*)(?:\.|$)")
MOST_NAMED = 500
STATEMENTS = {"pattern": "$X", "inside": {"kind": "statement_list"}, "not": {"kind": "comment"}}
BRANCHES = {"kind": "if_statement", "inside": {"kind": "if_statement", "field": "alternative"}}


class GoProbes(Probes):
    bodies = BODY
    statements = STATEMENTS
    branches = BRANCHES

    def call(self, path: str, number: int, log: Path) -> str:
        return f"{_recorder(path)}({number}); "

    def furnished(self, path: str, text: str, log: Path) -> str:
        from ast_grep_py import SgRoot

        clause = SgRoot(text, "go").root().find(kind="package_clause")
        end = clause.range().end.index if clause else 0
        recorder = RECORDER.replace("NAME", _recorder(path)).replace(
            "LOG", json.dumps(str(log), ensure_ascii=False)
        )
        return text[:end] + IMPORTS + text[end:] + recorder


class GoMutator(CompiledMutator[GoProject]):
    operators = OPERATORS
    probes = GoProbes()

    def tests_behind(self, job: Job[GoProject], record: str, cases: Sequence[TestCase]) -> Sequence[TestCase]:
        """Finds the test on the stack. Code in another goroutine or under `sync` may serve any test."""
        program, *frames = record.split("\t")
        tests = {
            f"{found[1].replace('%2e', '.')}::{found[2]}" for found in map(TEST_FRAME.match, frames) if found
        }
        named = [case for case in cases if "::".join(case.id.split("::")[:2]) in tests]
        if named and not any(frame.startswith("sync.") for frame in frames):
            return named
        package = posixpath.basename(program).removesuffix(".test")
        return [
            case for case in cases if re.search(rf"(^|/){re.escape(package)}(/v\d+)?::", case.id)
        ] or cases

    def declared(self, function: SgNode) -> Mapping[str, str]:
        result = function.field("result")
        assert result
        first = text_of(parts(result)[0], "type") if result.kind() == "parameter_list" else result.text()
        return {RESULTS: result.text(), FIRST_TYPE: first}

    def select(self, project: GoProject, tests: Sequence[TestCase]) -> Selection:
        packages = sorted({project.package_of(case.path) for case in tests})
        return Selection(chosen=tuple((package, "runs a mutant") for package in packages))

    def narrowing(self, job: Job[GoProject], tests: Sequence[TestCase]) -> Instrument:
        names = sorted({case.name.partition("::")[0] for case in tests})
        only = [f"-run=^({'|'.join(names)})$"] if len(names) <= MOST_NAMED else []
        return Instrument(("-vet=off", "-failfast", *only))


def _recorder(path: str) -> str:
    """Returns the name of a file's recording function, which must be unique in its package."""
    return f"narness{digest(path)[:8]}"
