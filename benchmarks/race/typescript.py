"""The rows for a TypeScript project."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from race import runners
from race.clone import COLD, FAST, Clone
from race.runners import PEERS
from race.timing import Contender, race, ratio

PROBE = """
export const benchmarkExisting: number = 'text'

export function benchmarkProbe(value: number{parameter}): number {{
  debugger
  return value + {number}
}}
"""
CALLER = "import {{ benchmarkProbe }} from './{module}'\n\nexport const result: number = benchmarkProbe(1)\n"
MARKS = ("TS2322", "no-debugger")  # the planted findings, which exist at the base
# tsc cannot be given a file, so it drops the name. It is incremental, which is its fastest.
TSC = "sh -c 'exec tsc --noEmit --incremental --tsBuildInfoFile .git/peers.tsbuildinfo' --"
TOOLS = ("prettier --write", "eslint", TSC)
WARM, UNWARMED = "narness, warm", "narness, cold"
TARGET = 0.3


class Package:
    """A clone whose edited file has existing findings, and a function that another file calls."""

    def __init__(self, clone: Clone, project: Path, file: str | None, runs: int) -> None:
        # A copy, since tools and narness tell a package's place by its real path.
        shutil.copytree(project / "node_modules", clone.root / "node_modules", symlinks=True)
        path = f"{clone.root}/node_modules/.bin:{clone.env['PATH']}"
        self.clone = clone = replace(clone, env={**clone.env, "PATH": path})
        self.file, self.runs = file or _most_imported(clone), runs
        self.numbers = count(1)
        self.caller = str(Path(self.file).with_name("benchmark-caller.ts"))
        clone.write(self.caller, CALLER.format(module=Path(self.file).stem))
        text = (clone.root / self.file).read_text() + PROBE.format(parameter="", number=1000)
        clone.write(self.file, text)
        clone.ask("prettier", "--write", self.file, self.caller)
        self.formatted = (clone.root / self.file).read_text()
        clone.commit()

    def edit(self, parameter: str = "") -> str:
        number = next(self.numbers)
        start, name, probe = self.formatted.rpartition("benchmarkProbe")
        probe = probe.replace("1000", str(number)).replace(")", f"{parameter.format(number)})", 1)
        return self.clone.edit(self.file, start + name + probe)


def after_edit(package: Package, kind: str, parameter: str) -> None:
    clone = package.clone
    own = [Contender(WARM, [FAST]), Contender(UNWARMED, [FAST], env=COLD)]
    peers = [runners.contender(clone, name, TOOLS, package.file, MARKS) for name in PEERS]
    title = f"TypeScript: an edit to a {kind} in {package.file}"
    medians = race(title, clone, [*own, *peers], partial(package.edit, parameter), package.runs)
    if len(kept := clone.warm_status().get("checkers", ())) < len(TOOLS):
        sys.exit(f"the warm process kept only {kept}")
    replace(own[0], code=2, marks=[package.caller]).run(clone, package.edit(", _required{}: number"))
    clone.run(FAST, package.edit(",   _untidy{} = 0"))
    if ", _untidy" not in (clone.root / package.file).read_text():
        sys.exit(f"{WARM} did not format the file")
    ratio(medians, WARM, min(PEERS, key=medians.__getitem__), TARGET)
    ratio(medians, UNWARMED, "pre-commit", 1)


def _most_imported(clone: Clone) -> str:
    paths = clone.git("ls-files", "-z", "src/*.ts").split("\0")[:-1]
    texts = ((clone.root / path).read_text(errors="replace") for path in paths)
    imports = Counter(name for text in texts for name in re.findall(r"""from ["']\.[./]*/([\w-]+)""", text))
    return max(paths, key=lambda path: imports[Path(path).stem])


ROWS: dict[str, Callable[[Package], None]] = {
    "body": partial(after_edit, kind="body", parameter=""),
    "signature": partial(after_edit, kind="signature", parameter=", _extra{} = 0"),
}
