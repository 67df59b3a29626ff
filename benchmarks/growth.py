"""How test discipline's cost grows with the change: ten times the input may cost twelve times as much.

usage: python benchmarks/growth.py [--runs N] [WORD...]    # the words choose among the scenes
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

NARNESS = Path(sys.executable).with_name("narness")
FACTOR, TARGET = 10, 12

Files = dict[str, str]


class Language(NamedTuple):
    manifest: Files
    source: str  # the path and the text of a module, given its number and that of another
    module: str
    test_file: str
    header: str
    test: str  # given its name and its number


LANGUAGES = {
    "python": Language(
        {"pyproject.toml": '[project]\nname = "app"\nversion = "1"\n', "app/__init__.py": ""},
        "app/m{0}.py",
        "from app import m{1}\n\n\ndef value{0}():\n    return m{1}.value{1}() + 1\n",
        "tests/test_all.py",
        "from app import price\n",
        "\n\ndef test_{0}():\n    total = price({1}, 2)\n    assert total == {2}\n",
    ),
    "typescript": Language(
        {"package.json": '{"name": "app"}\n'},
        "src/m{0}.ts",
        'import {{ value{1} }} from "./m{1}";\n\n'
        "export function value{0}() {{\n  return value{1}() + 1;\n}}\n",
        "test/all.test.ts",
        'import { price } from "../src/price";\n',
        '\ntest("{0}", () => {{\n  const total = price({1}, 2);\n  expect(total).toBe({2});\n}});\n',
    ),
    "go": Language(
        {"go.mod": "module example.com/app\n\ngo 1.21\n"},
        "m{0}.go",
        "package app\n\nfunc Value{0}() int {{\n\treturn Value{1}() + 1\n}}\n",
        "all_test.go",
        'package app\n\nimport "testing"\n',
        "\nfunc Test_{0}(t *testing.T) {{\n"
        "\tif total := Price({1}, 2); total != {2} {{\n\t\tt.Fail()\n\t}}\n}}\n",
    ),
    "rust": Language(
        {"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n', "src/lib.rs": ""},
        "src/m{0}.rs",
        "pub fn value{0}() -> u32 {{\n    crate::m{1}::value{1}() + 1\n}}\n",
        "tests/all.rs",
        "use app::price;\n",
        "\n#[test]\nfn {0}() {{\n    let total = price({1}, 2);\n    assert_eq!(total, {2});\n}}\n",
    ),
}


def suite(language: Language, size: int, name: str, extra: int = 0) -> Files:
    tests = (language.test.format(f"{name}{n}", n, 2 * n + extra) for n in range(size))
    return {language.test_file: language.header + "".join(tests)}


def new_files(language: Language, size: int) -> tuple[Files, Files]:
    """Each imports another, and no test reaches any."""
    modules = {language.source.format(n): language.module.format(n, n // 2) for n in range(size)}
    return suite(language, 1, "old"), modules


def renamed_tests(language: Language, size: int) -> tuple[Files, Files]:
    return suite(language, size, "old"), suite(language, size, "new")


def rewritten_tests(language: Language, size: int) -> tuple[Files, Files]:
    """Each gets another name and expects another value, so none can be followed exactly."""
    return suite(language, size, "old"), suite(language, size, "new", extra=1)


SCENES: dict[str, tuple[Callable[[Language, int], tuple[Files, Files]], int]] = {
    "new files": (new_files, 500),
    "renamed tests": (renamed_tests, 250),
    "rewritten tests": (rewritten_tests, 250),
}


def write(root: Path, files: Files) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def measure(language: Language, base: Files, change: Files, runs: int) -> tuple[float, float]:
    """The median of the CPU seconds, and the peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "app")
        write(root, language.manifest | base)
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "generated"]):
            subprocess.run(["git", *identity, *args], cwd=root, check=True)
        write(root, change)
        command = [NARNESS, "check", "--fast", "--only", "test-discipline", "--no-cache"]
        env = {**os.environ, "XDG_CACHE_HOME": f"{folder}/cache", "NARNESS_WARM": "0"}
        samples = []
        for _ in range(runs):
            with tempfile.TemporaryFile("w+") as said:
                child = subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.DEVNULL, stderr=said)
                samples.append(os.wait4(child.pid, 0)[2])
                said.seek(0)
                if (
                    not (verdict := said.readlines()[-1]).startswith(("passed", "failed"))
                    or "could not" in verdict
                ):
                    raise SystemExit(f"nothing was measured: {verdict}")
    memory = max(each.ru_maxrss for each in samples) / (2**20 if sys.platform == "darwin" else 2**10)
    return statistics.median(each.ru_utime + each.ru_stime for each in samples), memory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("words", nargs="*")
    args = parser.parse_args()
    worst = 0.0
    for scene, (make, size) in SCENES.items():
        for name, language in LANGUAGES.items():
            if all(word in f"{scene} {name}" for word in args.words):
                small, large = (
                    measure(language, *make(language, n), args.runs) for n in (size, FACTOR * size)
                )
                time, memory = large[0] / small[0], large[1] / small[1]
                worst = max(worst, time, memory)
                print(f"{size:,} and {FACTOR * size:,} {scene}, {name}:", end=" ")
                print(f"{small[0]:.1f} s and {large[0]:.1f} s ({time:.1f} times);", end=" ")
                print(f"{small[1]:.0f} MB and {large[1]:.0f} MB ({memory:.1f} times)", flush=True)
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
