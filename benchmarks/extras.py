"""What rules and trimming add to a hook's call, and how trimming copes with 100 MB.

usage: python benchmarks/extras.py PROJECT [--runs N]

PROJECT is any git repository. It is left alone: the work is done in a temporary clone.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from uuid import uuid4

from race.clone import COLD, NARNESS, Clone
from race.timing import Contender, figure, race, ratio

HOOK = (NARNESS, "hook", "--host", "claude")
BARE = Contender("python -c pass", [(sys.executable, "-c", "pass")])
WORDS = ["".join(letters) for letters in product("bdkmpt", "aeiou", "lnr", "aiou", "kmt")]


def log(lines: int) -> str:
    """Not so regular that it folds, with a traceback in every 500 lines."""
    chance = random.Random(0)
    failure = 'Traceback (most recent call last):\n  File "a.py", line 3, in load\nKeyError: {}\n'
    return "".join(
        f"2026-01-01 10:00:{at % 60:02} INFO worker stored {chance.choice(WORDS)} as order {at} in the "
        "ledger\n" + failure.format(at) * (at % 500 == 250)
        for at in range(lines)
    )


def trimming(clone: Clone, runs: int) -> None:
    def event() -> str:
        sent = json.loads(clone.payload("Bash", command=f"./import {uuid4()}"))
        return json.dumps(sent | {"tool_response": {"stdout": log(830)}})

    hook = Contender("hook", [HOOK], marks=["left out"], env={**COLD, "NARNESS_TRIM": "on"})
    ratio(
        race(f"Trimming {len(log(830)):,} characters", clone, [hook, BARE], event, runs), "hook", BARE.name, 5
    )
    for megabytes in (10, 100):
        with open(clone.root.parent / "output", "w+") as stream:
            stream.writelines([log(13_500)] * megabytes)
            size = stream.tell()
            stream.seek(0)
            started = time.perf_counter()
            child = subprocess.Popen(
                [NARNESS, "trim"], stdin=stream, stdout=subprocess.DEVNULL, cwd=clone.root, env=clone.env
            )
            usage = os.wait4(child.pid, 0)[2]
        figure(f"{size / 1e6:.0f} MB: seconds", time.perf_counter() - started)
        figure("  peak MB", usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), 100)


def rules(clone: Clone, runs: int) -> None:
    chance, events = random.Random(0), {}
    for name, fields in {
        "a session's start": {"hook_event_name": "SubagentStart"},
        "a prompt": {"hook_event_name": "UserPromptSubmit", "prompt": " ".join(WORDS[:30])},
        "a read": json.loads(clone.payload("Read", file_path=f"{WORDS[1]}/a.py")),
        "a shell command": json.loads(clone.payload("Bash", "PreToolUse", command="ls")),
    }.items():
        events[name] = {**fields, "cwd": str(clone.root)}

    def medians(title: str) -> dict[str, float]:
        found = {}
        for name, event in events.items():
            marks = ["team's rules"] * (title != "No rules" and "shell" not in name)
            hook = Contender("hook", [HOOK], marks=marks, env=COLD)
            fresh = lambda event=event: json.dumps(event | {"session_id": uuid4().hex})  # noqa: E731
            found[name] = race(f"{title}: {name}", clone, [hook, BARE], fresh, runs)["hook"]
        return found

    without = medians("No rules")
    for number in range(1000):
        scope = f'applies_to = ["{WORDS[number]}/**/*.py"]\n' * (number % 2)
        text = "Keep {} apart from {} in each {}".format(*chance.sample(WORDS, 3))
        clone.write(f".narness/rules/r{number}.toml", f'status = "approved"\ntext = "{text}"\n{scope}')
    time.sleep(0.1)
    for name, median in medians("1,000 rules").items():
        figure(f"ms added to {name}", median - without[name], 30)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--only", choices=("rules", "trimming"))
    args = parser.parse_args()
    for part in (rules, trimming):
        if args.only in (None, part.__name__):
            with Clone.of(args.project.resolve()) as each:
                part(each, args.runs)
