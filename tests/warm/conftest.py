import os
import random
import re
import tempfile

import pytest

from warm_support import WarmRepo


class Chance(random.Random):
    """The random edits that the walks share."""

    def encoded(self, text):
        """With the line ends and the byte-order mark of some editor."""
        text = text.replace("\n", self.choice(["\n", "\n", "\r\n"]))
        return text.encode(self.choice(["utf-8", "utf-8", "utf-8-sig"]))

    def swap_a_type(self, file, types):
        """The two types are of one length, so neither the size nor the time of the file shows it."""
        one, other = map(str.encode, types)
        before, data = file.stat(), bytearray(file.read_bytes())
        word = self.choice(list(re.finditer(b"%b|%b" % (one, other), bytes(data))))
        data[word.start() : word.end()] = other if word[0] == one else one
        file.write_bytes(data)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def chance():
    return Chance(int(os.environ.get("WARM_TEST_SEED", 1)))


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """Its socket is in a folder of its own, with a path short enough for one."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        repo = WarmRepo.create(tmp_path / "repo")
        yield repo
        if repo.root.exists():
            repo.narness("warm", "stop")
