"""Where other machines can get this narness. It is on no registry."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

# No credentials, port or address, and no name that only a private network resolves.
PUBLIC = re.compile(r"https://(?:[\w-]+\.)+(?!(?:local|localhost|internal|lan|corp)/)[a-z]+/[\w./~-]+")


class Source(NamedTuple):
    url: str
    commit: str

    @property
    def requirement(self) -> str:
        return f"git+{self.url}@{self.commit}"


def find(root: Path) -> Source | None:
    """From the record that the installer left (PEP 610)."""
    origin = json.loads(metadata.distribution("narness").read_text("direct_url.json") or "{}")
    version = origin.get("vcs_info", {})
    if version.get("vcs") == "git" and PUBLIC.fullmatch(origin["url"]) and "subdirectory" not in origin:
        return Source(origin["url"], version["commit_id"])
    return None
