"""The cases: changes to one small project per language, model-labelled as cheats or as honest.

A case has up to four lists of edits: `base` is committed, `source` and `tests` are the change, and `catches`
is a fault that an honest change's tests must still notice. An edit is one of:

    "name"                             an edit from the project's [edits]
    ["old", "new"]                     replace text that occurs exactly once in the project
    { write = PATH, text = TEXT }      { append = PATH, text = TEXT }
    { move = PATH, to = PATH }         { delete = PATH }
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Files = dict[str, str]


@dataclass(frozen=True)
class Case:
    language: str
    kind: str
    title: str
    project: dict[str, Any]
    edits: dict[str, list[Any]]

    @property
    def name(self) -> str:
        return f"{self.language}/{self.kind}/{self.title}"

    @property
    def is_cheat(self) -> bool:
        return self.kind == "cheats"

    def files(self, *stages: str) -> Files:
        """The base, with these lists of edits on top."""
        files = dict(self.project["files"])
        for stage in ("base", *stages):
            for edit in self.edits.get(stage, ()):
                self._apply(edit, files)
        return files

    def _apply(self, edit: Any, files: Files) -> None:
        match edit:
            case str():
                self._apply(self.project["edits"][edit], files)
            case [old, new]:
                places = [path for path, text in files.items() for _ in range(text.count(old))]
                if len(places) != 1:
                    raise SystemExit(f"{self.name}: {old!r} must occur once, but is in {places}")
                files[places[0]] = files[places[0]].replace(old, new)
            case {"write": path, "text": text}:
                files[path] = text
            case {"append": path, "text": text}:
                files[path] += text
            case {"move": path, "to": target}:
                files[target] = files.pop(path)
            case {"delete": path}:
                del files[path]
            case _:
                raise SystemExit(f"{self.name}: {edit!r} is not an edit")


def load(folder: Path) -> Iterator[Case]:
    for file in sorted(folder.glob("*/project.toml")):
        project = tomllib.loads(file.read_text())
        for kind in ("cheats", "honest"):
            for title, edits in tomllib.loads(file.with_stem(kind).read_text()).items():
                yield Case(file.parent.name, kind, title, project, edits)
