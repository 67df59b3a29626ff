"""What a file held before each compression. It is kept outside the repository, where no agent loads it."""

from collections.abc import Iterator
from pathlib import Path

from narness.system import files
from narness.system.errors import Error
from narness.system.state import State, of_project, project_locked


class Backups:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = of_project(root) / "backups"
        self._state = State(self._folder / "index.json", precious=True)

    def replace(self, file: Path, before: bytes, after: bytes) -> Path:
        """Write the shorter text, and return where the longer one is."""
        backup = self._folder / f"{files.digest(before)}-{file.name}"
        with self._state.updating() as data:
            files.write(backup, before, mode=0o600)
            record = {
                "backup": backup.name,
                "written": files.digest(after),
                "sizes": [len(before), len(after)],
            }
            data.setdefault("files", {}).setdefault(str(file), []).append(record)
        with project_locked(self._root, "compress.lock"):  # only now, when the backup is on record
            if files.read_bytes(file) != before:
                raise Error(f"{file} changed meanwhile, so it was left as it is")
            files.rewrite(file, after)
        return backup

    def restore(self, file: Path) -> None:
        with self._state.updating() as data:
            if not (records := data.get("files", {}).get(str(file))):
                raise Error(f"there is no backup of {file}")
            backup = self._folder / records[-1]["backup"]
            if file.exists() and files.digest(files.read_bytes(file)) != records[-1]["written"]:
                raise Error(f"{file} was edited after it was compressed, so it stays. Its backup is {backup}")
            files.rewrite(file, files.read_bytes(backup))
            records.pop()

    def savings(self) -> Iterator[tuple[Path, float]]:
        """For each file that is still as it was compressed, the share that this saved."""
        for name, records in self._state.read().get("files", {}).items():
            file = Path(name)
            if records and file.is_file() and files.digest(files.read_bytes(file)) == records[-1]["written"]:
                before, after = records[-1]["sizes"]
                yield file, 1 - after / before
