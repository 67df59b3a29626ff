"""The tutorial's commands print what it shows, where `...` stands for any text."""

import re

import pytest

from support import CHECKOUT

TUTORIAL = (CHECKOUT / "docs/start/tutorial.md").read_text("utf-8")
STEP_ENDED = "-- step ended --\n"


@pytest.mark.slow
def test_the_bad_change_is_stopped_and_mended_as_shown(repo):
    # The first step makes a repository and installs pytest, and the tests have both.
    _, *steps = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", TUTORIAL, re.M | re.S)
    script = "".join(f"{commands}echo {STEP_ENDED}" for commands, _ in steps)
    # These two take much of the time, and the tutorial shows nothing of theirs.
    repo.write(
        {"narness.toml": "[checkpoints]\ncoverage.enabled = false\ntest-discipline.mutation = false\n"}
    )
    done = repo.run("bash", "-c", f"exec 2>&1\ntrap exit ERR\n{script}")
    assert done.returncode == 0, done.stdout
    for (_, shown), printed in zip(steps, done.stdout.split(STEP_ENDED)[:-1], strict=True):
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.{3}\n|\.{3}", shown or "...")))
        assert re.fullmatch(pattern, printed, re.S), printed
