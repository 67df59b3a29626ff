"""How narness's own cost grows with the repository: one edited file among 5,000, and among 50,000.

usage: python benchmarks/scale.py [--runs N]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (5_000, 50_000)
NARNESS = Path(sys.executable).with_name("narness")
FAST = [NARNESS, "check", "--fast", "app/p0/m0.py"]
# Each call, and whether its edit changes a signature, so that the callers must be searched for.
CALLS: dict[str, tuple[list[str | Path], bool]] = {
    "narness, no type checker": ([*FAST, "--skip", "compile"], False),
    "narness and ty": (FAST, False),
    "narness and ty, a new signature": (FAST, True),
    "git status": (["git", "status", "--porcelain"], False),
}


def module(value: int, parameter: str = "") -> str:
    return f"import os\n\n\ndef value({parameter}) -> int:\n    return {value}\n"  # with an old finding


def generate(root: Path, size: int) -> None:
    for number in range(size):
        file = root / f"app/p{number // 100}/m{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(module(number))
    (root / "pyproject.toml").write_text('[project]\nname = "app"\nversion = "1"\n\n[tool.ruff]\n')
    (root / "tests").mkdir()
    (root / "tests/test_m0.py").write_text(
        "from app.p0 import m0\n\n\ndef test_value():\n    assert m0.value()\n"
    )
    time.sleep(1)  # git rereads every file that is as young as its index
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "generated"]):
        subprocess.run(["git", *identity, *args], cwd=root, check=True)


def measure(command: list[str | Path], root: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB of the largest process."""
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command} failed in {root}")
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"XDG_CACHE_HOME": f"{folder}/cache", "NARNESS_WARM": "0"}
        roots = {size: Path(folder, str(size)) for size in SIZES}
        for size, root in roots.items():
            generate(root, size)
        for name, (command, reshapes) in CALLS.items():
            samples: dict[int, list[tuple[float, float]]] = {size: [] for size in SIZES}
            for run in range(runs + 1):
                for size, root in roots.items():
                    (root / "app/p0/m0.py").write_text(module(-1 - run, "extra: int = 0" * reshapes))
                    samples[size].append(measure(command, root))
            small, large = (statistics.median(seconds for seconds, _ in samples[size][1:]) for size in SIZES)
            memory = max(megabytes for _, megabytes in samples[SIZES[1]])
            first = samples[SIZES[1]][0][0]
            print(
                f"{name}: {small * 1000:.0f} ms, then {large * 1000:.0f} ms ({large / small:.2f} times);",
                end=" ",
            )
            print(f"{memory:.0f} MB; first call {first:.1f} s")


if __name__ == "__main__":
    main()
