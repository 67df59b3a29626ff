"""The rows for a Python project."""

import re
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from narness.setup import launcher
from race import runners
from race.clone import COLD, FAST, NARNESS, Clone
from race.runners import PEERS
from race.timing import Contender, figure, race, ratio


@dataclass(frozen=True)
class Checker:
    command: str
    rule: str  # its name for the planted finding that exists at the base
    target: float


CHECKERS = {"mypy": Checker("mypy", "name-defined", 0.3), "ty": Checker("ty check", "unresolved-ref", 0.6)}
PROBE = """

def benchmark_existing() -> object:
    return benchmark_undefined


def benchmark_probe(value: int{parameter}) -> int:
    return value + {number}
"""
UNEDITED = PROBE.format(parameter="", number=0)
SETS_ATTRIBUTE = re.compile(r"^    def __init__\(.*\n(?:(?:     .*|    \).*)?\n)*?( {8})self\.\w+ = ", re.M)
CALLER = "from {module} import benchmark_probe\n\nRESULT = benchmark_probe(1)\n"
WARM, HOOK, UNWARMED, DMYPY = "narness, warm", "launcher, warm", "narness, cold", "prek with dmypy"


class Course:
    """A clone whose edited file has existing findings, and a function that another file calls."""

    def __init__(self, clone: Clone, checker: str, file: str | None, runs: int, edits: int) -> None:
        self.clone, self.name, self.checker = clone, checker, CHECKERS[checker]
        self.runs, self.edits = runs, edits
        self.file = file or _most_imported(clone)
        self.marks = ("F821", self.checker.rule)
        self.numbers = count(1)
        self.hook = (clone.root / launcher.PATH, "hook", "--host", "claude")

        clone.ask("ruff", "format", self.file)
        self.original = (clone.root / self.file).read_text()
        self.restore()
        caller = str(Path(self.file).with_name("benchmark_caller.py"))
        clone.write(caller, CALLER.format(module=_module(clone.root / self.file)))
        tools = {"format": "ruff", "lint": "ruff", "compile": checker}
        tables = (f'[checkpoints.{name}]\ntools = {{ python = "{tool}" }}\n' for name, tool in tools.items())
        clone.write("narness.toml", "".join(tables))
        clone.write(launcher.PATH, launcher.script(None))
        (clone.root / launcher.PATH).chmod(0o755)
        clone.commit()

    def edit(self, parameter: str = "") -> str:
        number = next(self.numbers)
        probe = PROBE.format(parameter=parameter.format(number), number=number)
        return self.clone.edit(self.file, self.original + probe)

    def change_signature(self) -> str:
        return self.edit(", extra_{}: int = 0")

    def add_attribute(self) -> str:
        """To the file's last constructor, beside an attribute that it sets."""
        if not (found := list(SETS_ATTRIBUTE.finditer(self.original))):
            sys.exit(f"{self.file} has no `__init__` that sets an attribute: choose another with --file")
        at, line = found[-1].start(1), f"{found[-1][1]}self._n{next(self.numbers)} = 1\n"
        return self.clone.edit(self.file, self.original[:at] + line + self.original[at:] + UNEDITED)

    def add_function(self) -> str:
        added = f"\n\ndef benchmark_added_{next(self.numbers)}(value: int) -> int:\n    return value\n"
        return self.clone.edit(self.file, self.original + UNEDITED + added)

    def restore(self) -> None:
        self.clone.write(self.file, self.original + UNEDITED)


def after_edit(course: Course, kind: str, edit: Callable[[Course], str], ty_target: float = 0) -> None:
    clone = course.clone
    own = [Contender(WARM, [FAST]), Contender(HOOK, [course.hook]), Contender(UNWARMED, [FAST], env=COLD)]
    ruff = ["ruff format", "ruff check --no-fix"]
    peer = partial(runners.contender, clone, file=course.file, marks=course.marks)
    peers = [peer(name, [*ruff, course.checker.command]) for name in PEERS]
    if course.name == "mypy":
        peers.append(peer("prek", [*ruff, "dmypy run --timeout 600 --"], name=DMYPY))
        clone.farewells.append(("dmypy", "stop"))

    title = f"{course.name}: {kind} in {course.file}"
    medians = race(title, clone, [*own, *peers], partial(edit, course), course.runs)
    if clone.warm_status().get("calls", 0) < 2 * course.runs:
        sys.exit("the warm process did not serve the warm calls")
    for each in own:
        replace(each, code=2, marks=["benchmark_caller.py:3"]).run(clone, course.edit(", required_{}: int"))
    for each in [*own, *peers]:
        clone.run(each.commands[0], course.edit(",   untidy_{}: int = 0"), each.env)
        if ", untidy" not in (clone.root / course.file).read_text():
            sys.exit(f"{each.name} did not format the file")

    fastest = min(PEERS, key=medians.__getitem__)
    ratio(medians, WARM, fastest, ty_target if ty_target and course.name == "ty" else course.checker.target)
    ratio(medians, HOOK, fastest)
    ratio(medians, UNWARMED, "pre-commit", 1 if edit is Course.edit else None)
    if DMYPY in medians:
        ratio(medians, WARM, DMYPY)


def no_work(course: Course) -> None:
    clone = course.clone
    course.restore()
    contenders = [
        Contender("python -c pass", [(sys.executable, "-c", "pass")]),
        Contender(WARM, [FAST]),
        Contender(HOOK, [course.hook]),
    ]
    events: dict[str, Callable[[], str]] = {
        "a tool that edits nothing": lambda: clone.payload("Read", file_path=str(clone.root / course.file)),
        "a shell command": lambda: clone.payload("Bash", "PreToolUse", command="ls -l src"),
        "an edit to Markdown": lambda: clone.edit("benchmark.md", f"Note {next(course.numbers)}\n"),
    }
    for name, event in events.items():
        medians = race(f"no work: {name}", clone, contenders, event, course.runs)
        ratio(medians, WARM, "python -c pass", 3)
        ratio(medians, HOOK, "python -c pass")
    (clone.root / "benchmark.md").unlink()


def whole_gate(course: Course) -> None:
    clone = course.clone
    course.restore()
    gate = (NARNESS, "check", "--all", "--skip", "test,coverage,audit", "--format", "json")
    own = Contender(WARM, [gate], 1, [*course.marks, '"verdict": "fail"'])
    checker = course.checker.command
    if "Missing target" in clone.run(checker.split()).stdout:
        checker += " ."
    tools = ["ruff format --check", "ruff check --no-fix", checker]
    peers = [runners.contender(clone, name, tools, None, course.marks) for name in PEERS]
    title = f"{course.name}: all files, unchanged, without the tests and the audit"
    medians = race(title, clone, [own, replace(own, name=UNWARMED, env=COLD), *peers], str, course.runs)
    fastest = min(PEERS, key=medians.__getitem__)
    ratio(medians, WARM, fastest, 0.2)
    ratio(medians, UNWARMED, fastest)


def memory(course: Course) -> None:
    print(f"\n{course.name}: the warm process's own memory", flush=True)
    sizes, processes = [], set()
    for done in range(1, course.edits + 1):
        Contender(WARM, [FAST]).run(course.clone, course.edit())
        if done % max(course.edits // 5, 1) == 0:
            pid = course.clone.warm_status()["pid"]
            processes.add(pid)
            sizes.append(int(course.clone.ask("ps", "-o", "rss=", "-p", str(pid))) / 1024)
            figure(f"MB after {done} edits", sizes[-1], 100)
    figure("last / first", sizes[-1] / sizes[0], 1.1)
    figure("restarts", len(processes) - 1, 0)


def _module(file: Path) -> str:
    top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    return ".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__")


def _most_imported(clone: Clone) -> str:
    paths = clone.git("ls-files", "-z", "*.py").split("\0")[:-1]
    texts = ((clone.root / path).read_text(errors="replace") for path in paths)
    imports = Counter(name for text in texts for name in set(re.findall(r"^from \.*([\w.]+)", text, re.M)))
    modules = [path for path in paths if (clone.root / path).with_name("__init__.py").exists()]
    plain = [path for path in modules if not path.endswith("__init__.py")] or paths
    return max(plain, key=lambda path: imports[_module(clone.root / path)])


ROWS: dict[str, Callable[[Course], None]] = {
    "body": partial(after_edit, kind="an edit to a body", edit=Course.edit),
    "attribute": partial(after_edit, kind="an added attribute", edit=Course.add_attribute),
    "function": partial(after_edit, kind="an added function", edit=Course.add_function),
    "signature": partial(
        after_edit, kind="an edit to a signature", edit=Course.change_signature, ty_target=1
    ),
    "idle": no_work,
    "gate": whole_gate,
    "memory": memory,
}
