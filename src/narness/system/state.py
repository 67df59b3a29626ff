"""A person's own state: small JSON files outside the repository, for their owner alone."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from narness.system import checkouts, files, places, sessions
from narness.system.errors import Error
from narness.system.limits import MB, STATE_BYTES

ANCHOR = "narness-state"  # in git's folder: the name of the clone's state

Data = dict[str, Any]


def of_session(session: str) -> Path:
    """A folder that goes when the session has long been unused."""
    return Path(sessions.folder(session))


def of_project(root: Path) -> Path:
    """A folder that all the work trees of one clone share."""
    git_dir = Path(checkouts.common_dir(str(root)))
    name = (git_dir / ANCHOR).read_text().strip() if (git_dir / ANCHOR).is_file() else ""
    return Path(places.state_home(), "projects", name if name.isalnum() else files.digest(str(git_dir)))


@contextmanager
def project_locked(root: Path, lock: str, *, wait: bool = True) -> Iterator[None]:
    """For work on state that cannot be made again. From now on the clone keeps that state if it is moved."""
    folder, git_dir = of_project(root), Path(checkouts.common_dir(str(root)))
    with files.writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if git_dir.is_dir() and not (git_dir / ANCHOR).exists():
        with suppress(OSError):  # an agent's sandbox may keep it out of git's folder
            files.write(git_dir / ANCHOR, folder.name.encode())
    with files.locked(folder / lock, wait=wait):
        yield


class State:
    """A damaged file counts as empty, unless it is `precious`: then it is an Error, and is left as it is."""

    def __init__(self, file: Path, *, version: int = 1, precious: bool = False) -> None:
        self.file = file
        self.version = version
        self.precious = precious

    def read(self) -> Data:
        try:
            return self._load()
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            if self.precious:
                raise Error(f"cannot read {self.file}: {getattr(error, 'strerror', error)}") from None
            return {}

    @contextmanager
    def updating(self) -> Iterator[Data]:
        """Change the data in place. Other processes wait meanwhile, so be brief."""
        with files.writing(self.file):
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with files.locked(self.file.with_suffix(".lock")):
                data = self.read()
                before = json.dumps(data)
                yield data
                if json.dumps(data) != before:
                    self._save(data)

    def _load(self) -> Data:
        with open(os.open(self.file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            data = json.loads(self._within_limit(stream.read(STATE_BYTES + 1) or b""))
        if not isinstance(data, dict) or data.pop("version", None) != self.version:
            raise ValueError(f"it is not in version {self.version} of its format: upgrade narness")
        return data

    def _save(self, data: Data) -> None:
        try:
            content = self._within_limit(json.dumps({"version": self.version, **data}).encode())
        except ValueError as error:
            raise Error(f"cannot write {self.file}: {error}") from None
        files.write(self.file, content, mode=0o600)

    @staticmethod
    def _within_limit(content: bytes) -> bytes:
        if len(content) > STATE_BYTES:
            raise ValueError(f"it is over the limit of {STATE_BYTES // MB} MB")
        return content
