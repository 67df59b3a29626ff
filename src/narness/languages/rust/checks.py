"""What the checks that build with cargo have in common."""

import re
from collections.abc import Iterable, Iterator

from narness.api import Check, Finding, Job, Selection, Skip, decode
from narness.languages.rust.cargo import Cargo
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.packages import MANIFEST
from narness.languages.rust.project import RustProject

UNUSED_CODE = frozenset(
    {"dead_code", "unused_assignments", "unused_imports", "unused_macros", "unused_mut", "unused_variables"}
)
TABLE_START = re.compile(r"^(?=[ \t]*\[+[\w\"' -]+[.\]])", re.M)
LINTS_TABLE = re.compile(r"\s*\[\s*(workspace\s*\.\s*)?lints\b")


class CargoBuild(Check[RustProject]):
    """A check that builds every target of the packages in scope, and reads rustc's diagnostics."""

    language = "rust"
    default = True
    settings: tuple[str, ...] = (MANIFEST,)
    purpose = "test"
    """The project's own command whose features it takes."""
    dependents = False
    """The fast form also builds the packages that depend on the changed ones."""

    def diagnose(self, cargo: Cargo) -> Iterable[Diagnostic]:
        raise NotImplementedError

    def keeps_settings_in(self, path: str) -> bool:
        return path.endswith((".cargo/config", ".cargo/config.toml")) or super().keeps_settings_in(path)

    def adopt(self, path: str, old: bytes | None, new: bytes | None) -> bytes | None:
        """Of a manifest, only the `[lints]` tables are settings."""
        if not path.endswith(MANIFEST):
            return new
        if old is None or new is None:
            return old
        kept = [table for table in TABLE_START.split(decode(old)) if not LINTS_TABLE.match(table)]
        lints = [table for table in TABLE_START.split(decode(new)) if LINTS_TABLE.match(table)]
        return "\n".join(["".join(kept), *lints]).encode()

    def plan(self, job: Job[RustProject]) -> str:
        selected = self._selection(job)
        if not selected:
            raise Skip("no file in scope is part of a cargo build")
        if selected.everything:
            return f"every target of the workspace: {selected.everything}"
        return "\n".join(["every target of these packages", *map(": ".join, selected.chosen)])

    def run(self, job: Job[RustProject]) -> Iterator[Finding]:
        for diagnostic in self.diagnose(Cargo(job, self._selection(job), purpose=self.purpose)):
            if not (job.mid_edit and diagnostic.finding.rule in UNUSED_CODE):
                yield diagnostic.finding

    def _selection(self, job: Job[RustProject]) -> Selection:
        selected = job.project.affected_builds(job.touched, dependents=self.dependents)
        return Selection(everything="the full form") if selected and job.form == "full" else selected
