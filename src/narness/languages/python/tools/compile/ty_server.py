"""`ty server`, kept running, and held to what `ty check` would say."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from narness.api import Error, Watch, stamp
from narness.languages.python.project import PythonJob
from narness.languages.python.tools.compile import importable
from narness.languages.python.tools.compile.language_server import Json, LanguageServer

OLDEST = (1, 5)  # whose server is known to agree with its command
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-32"]},  # columns count characters
    "textDocument": {"diagnostic": {}},
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True}},
}
INSTALLED = ("site-packages", "dist-packages")  # the project's fingerprint covers these
FEW_FILES = 3  # more than an edit changes
SCRIPT = "# /// script"  # such a file has settings and an environment of its own


def up_to_date(job: PythonJob) -> "TyServer | None":
    """A server that knows the files as they are now. None where none can be kept."""
    if not job.project.interpreter or "TY_CONFIG_FILE" in os.environ:
        return None

    def borrow() -> TyServer | None:
        return job.warm(lambda: TyServer(job), key=list(_settings(job.project.folder)))

    server = borrow()
    if server and not server.catch_up():
        server.close()
        return borrow()
    return server


class TyServer:
    def __init__(self, job: PythonJob) -> None:
        self._folder = job.project.folder
        self._by_products = job.project.by_products
        self._server = LanguageServer(job.start(job.tool, "server"))
        self._initialize(str(job.project.interpreter))
        self._roots = {str(self._folder), *self._search_paths(job)}
        self._modules = importable.find(self._roots, self._by_products)
        self._watch = Watch()
        self._watch.changes(self._modules.files)
        self._included: dict[str, bool] = {}
        self._places: object = None
        self._can_follow = True
        self._must_look = True  # until the folders are followed
        self._server.child.head_start = self._prepare_changed

    def catch_up(self) -> bool:
        """False if it takes a new server: ty derives its search paths from the files it starts with."""
        changed = self._reported()
        if changed is None:
            self._can_follow = self._can_follow and self._watch.follow(
                [*self._modules.folders, *self._modules.files]
            )
            if importable.find(self._roots, self._by_products) != self._modules:
                return False
            changed, self._must_look = self._watch.changes(self._modules.files), False
        return self._show_all(changed)

    def _reported(self) -> set[str] | None:
        """The modules that the system says were rewritten. None if more may have happened."""
        paths = self._watch.reported()
        if paths is None or not all(map(self._modules.still_holds, paths)):
            self._must_look = True
        # Nothing tells of a search path that is made, or of a folder above one that is replaced.
        was, self._places = self._places, [stamp(root)[-1:] for root in sorted(self._roots)]
        self._must_look |= was != self._places
        return None if self._must_look else self._modules.files.intersection(paths or ())

    def _prepare_changed(self) -> None:
        changed = self._reported() or set()
        if not self._show_all(changed):
            raise Error("it takes a new server")
        for file in changed if len(changed) <= FEW_FILES else ():
            self._server.prepare(Path(file).as_uri())

    def _show_all(self, files: Iterable[str]) -> bool:
        """Each is sent whole. Merely told of a change, ty would overlook one that kept the file's time."""
        return all(file.is_relative_to(self._folder) and self._show(file) for file in map(Path, files))

    def diagnostics(self, files: Sequence[Path]) -> list[list[Json]] | None:
        """For each file. None if only the command can tell, or if the settings exclude them all."""
        if not self._modules.files.issuperset(map(str, files)):
            return None
        uris = {file: file.as_uri() for file in files}
        if not any(self._is_included(file, uri) for file, uri in uris.items()):
            return None
        if not all(self._server.is_open(uri) or self._show(file) for file, uri in uris.items()):
            return None
        return self._server.diagnostics(uris.values())

    def close(self) -> None:
        self._server.child.close()

    def _initialize(self, interpreter: str) -> None:
        params = {
            "capabilities": CAPABILITIES,
            "workspaceFolders": [{"uri": self._folder.as_uri(), "name": self._folder.name}],
            "initializationOptions": {"configuration": {"environment": {"python": interpreter}}},
        }
        (answer,) = self._server.ask("initialize", [params])
        version = answer["serverInfo"]["version"]
        if tuple(map(int, re.findall(r"\d+", version))) < OLDEST:
            raise Error(f"ty {version} is too old to keep running")
        self._server.notify("initialized", {})
        # By the time it answers, it has read its settings and said what to watch.
        self._server.diagnostics([(self._folder / "__init__.py").as_uri()])

    def _search_paths(self, job: PythonJob) -> Iterator[str]:
        """Editable dependencies among them."""
        if not self._server.watchers:
            raise Error("ty did not say where it looks for modules")
        for watcher in self._server.watchers:
            folder = Path(unquote(watcher["globPattern"]["baseUri"].removeprefix("file://")))
            is_prefix = job.project.interpreter and folder == job.project.interpreter.parent.parent
            if folder.name not in INSTALLED and not is_prefix:
                yield str(folder)

    def _is_included(self, file: Path, uri: str) -> bool:
        """Of an excluded file the server says what it says of a faultless one, so it is shown a fault."""
        if uri not in self._included and (text := _text(file)) is not None:
            self._server.show(uri, "(")
            self._included[uri] = any(self._server.diagnostics([uri]))
            self._server.show(uri, text)
        return self._included.get(uri, False)

    def _show(self, file: Path) -> bool:
        if (text := _text(file)) is not None:
            self._server.show(file.as_uri(), text)
        return text is not None


def _text(file: Path) -> str | None:
    """None for anything but an ordinary module."""
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except (OSError, UnicodeDecodeError):
        return None
    return text if file.suffix in (".py", ".pyi") and SCRIPT not in text else None


def _settings(project: Path) -> Iterator[tuple[str, bytes]]:
    user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    for folder in (project, *project.parents, f"{user}/ty"):
        for file in (f"{folder}/ty.toml", f"{folder}/pyproject.toml"):
            if os.path.isfile(file):
                yield file, Path(file).read_bytes()
