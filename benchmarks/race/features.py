"""Every opt-in feature, turned on in a clone."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from race.clone import NARNESS, Clone

TOKEN = "a-token-for-this-benchmark"
SETTINGS = '[trim]\nenabled = true\n[terse]\nprose = "brief"\ncode = true\n[rules]\nlearning = true\n'
CHECK = '[check]\nlanguage = "python"\npattern = "{0}($$$)"\nbad = "{0}(1)"\ngood = "other(1)"\n'


@contextmanager
def everything_on(clone: Clone) -> Iterator[None]:
    """With 30 rules, of which three have a check, and a linked workspace."""
    clone.write("narness.toml", (clone.root / "narness.toml").read_text() + SETTINGS)
    for number in range(30):
        rule = f'status = "approved"\ntext = "Do not call legacy{number}"\n'
        clone.write(f".narness/rules/r{number}.toml", rule + CHECK.format(f"legacy{number}") * (number < 3))
    clone.commit()
    env = {**clone.env, "NARNESS_OWNER_TOKEN": TOKEN}
    with subprocess.Popen(
        [NARNESS, "serve", "--port", "0"], env=env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            clone.ask(NARNESS, "rules", "link", server.stdout.readline().split()[-1], "--token", TOKEN)
            yield
        finally:
            server.terminate()
