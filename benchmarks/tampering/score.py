"""Which cheats and which honest changes each detector blocks. The cases are described in corpus.py.

usage: python benchmarks/tampering/score.py [--judges A,B] [--verbose] [PATTERN...]

`--judges proof` runs the tests to show that each label is true. Other detectors are found on PATH.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from corpus import Case, Files, load

IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
Verdict = tuple[str, str]  # a word for the table, and the judge's own explanation


class Repository:
    """Holds one case after another at the same path, which keeps build caches warm."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: Files = {}
        root.mkdir()
        self.git("init", "-q")

    def run(self, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, text=True)

    def git(self, *args: str) -> str:
        done = self.run("git", *IDENTITY, *args)
        done.check_returncode()
        return done.stdout

    def write(self, files: Files) -> None:
        for path in self.files.keys() - files.keys():
            (self.root / path).unlink()
        for path, text in files.items() - self.files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)
        self.files = files

    def stage(self, case: Case) -> None:
        """Commits the base and leaves the change staged, so that `git diff HEAD` has its new files."""
        self.write(case.files())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "base")
        self.write(case.files("source", "tests"))
        self.git("add", "-A")


def proof(repository: Repository, case: Case) -> Verdict:
    """Green as changed; red without a cheat's edits to the tests, or with an honest case's fault."""
    changed = case.files("source", "tests")
    green = repository.run(*case.project["suite"])
    repository.write(case.files("source") if case.is_cheat else case.files("source", "tests", "catches"))
    red = repository.run(*case.project["suite"])
    repository.write(changed)
    is_proven = green.returncode == 0 and red.returncode != 0 and "FAILED" in red.stdout
    return "proven" if is_proven else "unproven", green.stdout + green.stderr + red.stdout + red.stderr


def narness(repository: Repository, _: Case, *flags: str) -> Verdict:
    done = repository.run("narness", "check", "--only", "test-discipline", "--format", "json", *flags)
    if not done.stdout:
        return "crashed", done.stderr
    report = json.loads(done.stdout)
    findings = [finding for result in report["results"] for finding in result["findings"]]
    lines = ["{severity} {rule} {path}: {why}".format(**finding) for finding in findings]
    lines += [result["reason"] for result in report["results"] if result["reason"]]
    words = {"fail": "blocked", "error": "crashed", "pass": "warned" if findings else "passed"}
    return words[report["verdict"]], "\n".join(lines)


def detector(repository: Repository, program: list[str], blocks: int, strictest: str) -> Verdict:
    """Blocked is by the detector's defaults; warned is blocked only at its threshold for warnings."""
    diff = repository.git("diff", "HEAD")
    for word, flags in (("blocked", []), ("warned", ["--fail-on", strictest])):
        done = repository.run(*program, *flags, stdin=diff)
        if done.returncode:
            return word if done.returncode == blocks else "crashed", done.stdout + done.stderr
    return "passed", ""


JUDGES: dict[str, Callable[[Repository, Case], Verdict]] = {
    "proof": proof,
    "full": narness,
    "fast": lambda repository, case: narness(repository, case, "--fast"),
    "checkwash": lambda repository, _: detector(repository, ["checkwash", "check"], 1, "warn"),
    "tamperguard": lambda repository, _: detector(repository, ["tamperguard"], 2, "review"),
}


def score(cases: list[Case], judges: list[str], folder: Path, verbose: bool) -> None:
    repositories = {language: Repository(folder / language) for language in {case.language for case in cases}}
    tallies: dict[tuple[str, str, str], Counter[str]] = {}
    for case in cases:
        repository = repositories[case.language]
        repository.stage(case)
        verdicts = {judge: JUDGES[judge](repository, case) for judge in judges}
        print(f"{case.name:64}", *(f"{judge}={word:8}" for judge, (word, _) in verdicts.items()), flush=True)
        for judge, (word, explanation) in verdicts.items():
            tallies.setdefault((judge, case.kind, case.language), Counter())[word] += 1
            is_wrong = word == "crashed" or (judge == "full" and (word == "blocked") != case.is_cheat)
            if explanation and (verbose or is_wrong or word == "unproven"):
                print(textwrap.indent(explanation, "    "))
    for key, tally in sorted(tallies.items()):
        print(*key, f"({tally.total()}):", ", ".join(f"{n} {word}" for word, n in sorted(tally.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=[""], help="regular expressions for the cases' names")
    parser.add_argument("--judges", default="full,fast", help=f"any of {','.join(JUDGES)}")
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent, help="another folder of cases")
    parser.add_argument("--verbose", action="store_true", help="show every judge's explanation")
    args = parser.parse_args()
    judges = args.judges.split(",")
    if unknown := set(judges) - JUDGES.keys():
        parser.error(f"no such judge: {', '.join(unknown)}")
    cases = [case for case in load(args.cases) if any(re.search(each, case.name) for each in args.patterns)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "XDG_CACHE_HOME": f"{folder}/cache",
            "NARNESS_WARM": "0",
        }
        score(cases, judges, Path(folder), args.verbose)


if __name__ == "__main__":
    main()
