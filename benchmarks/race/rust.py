"""The rows for a cargo project."""

from collections.abc import Callable
from itertools import count

from race.clone import COLD, FAST, NARNESS, Clone
from race.timing import Contender, figure, race

PROBE = """
/// A function to edit.
#[must_use]
pub const fn benchmark_probe() -> u32 {{
    {value}
}}
"""
EVERY_TARGET = ("--message-format=json", "--workspace", "--all-targets", "--keep-going")


class Crate:
    def __init__(self, clone: Clone, file: str, runs: int) -> None:
        self.clone, self.file, self.runs = clone, file, runs
        self.numbers = count()
        self.original = (clone.root / file).read_text()
        self.edit()
        clone.commit()

    def edit(self, value: str = "") -> str:
        return self.clone.edit(self.file, self.original + PROBE.format(value=value or next(self.numbers)))


def overhead(crate: Crate) -> None:
    own = [Contender("narness, warm", [FAST]), Contender("narness, cold", [FAST], env=COLD)]
    commands = [("cargo", command, *EVERY_TARGET) for command in ("check", "clippy")]
    # By hand, a benchmark that needs a nightly compiler fails the command, though all else is built.
    code = crate.clone.run(commands[0]).returncode
    cargo = Contender("cargo check, then clippy", commands, code, ['"build-finished"'])
    medians = race(f"cargo: an edit to {crate.file}", crate.clone, [*own, cargo], crate.edit, crate.runs)
    for each in own:
        Contender(each.name, each.commands, 2, ["E0308"], each.env).run(crate.clone, crate.edit('"text"'))
        figure(f"{each.name}: ms on top", medians[each.name] - medians[cargo.name], 100)


def rebuilds(crate: Crate) -> None:
    print("\ncargo: narness, cargo build, cargo check and cargo clippy in turns", flush=True)
    clone = crate.clone
    crate.edit()
    narness = (NARNESS, "check", "--fast", "--no-cache", "--only", "compile,lint", crate.file)

    def built() -> set[tuple[str, int]]:
        for command in ("build", "check", "clippy"):
            clone.ask(*narness)
            clone.ask("cargo", command)
        outputs = (file for kind in ("rmeta", "rlib") for file in clone.root.glob(f"target/**/deps/*.{kind}"))
        return {(file.name, file.stat().st_mtime_ns) for file in outputs}

    first = built()
    figure(f"of {len(first)} outputs, built again", len(built() - first), 0)


ROWS: dict[str, Callable[[Crate], None]] = {"cargo": overhead, "rebuilds": rebuilds}
