"""Finding the Python that a project runs on."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from narness.api import Error, Supervisor, run_program, stamp
from narness.languages.python import environments

NAMES = ("python3", "python")
# What pre-commit, prek, pipx and `uv tool` leave in an environment that they made for one program.
RECEIPTS = (
    ".install_state_v1",
    ".install_state_v2",
    ".prek-hook.json",
    "pipx_metadata.json",
    "uv-receipt.toml",
)
PROBE_SECONDS = 30


@dataclass(frozen=True)
class Installation:
    interpreter: Path  # not resolved: an environment's is a link to its base
    folder: Path  # where to start it, since a version manager's shim goes by that
    companions: tuple[Path, ...] = ()  # the project's other environments, such as Hatch's for linting

    @property
    def prefix(self) -> Path:
        return self.interpreter.parent.parent

    @property
    def is_virtual(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    @property
    def is_conda(self) -> bool:
        return (self.prefix / "conda-meta").is_dir()

    @cached_property
    def search_path(self) -> list[Path]:
        if not self._is_isolated:
            return _search_path.__wrapped__(self.interpreter, self.folder, None)
        additions = (file for each in self.package_folders for file in sorted(each.glob("*.pth")))
        places = [self.interpreter, self.prefix / "pyvenv.cfg", *self.package_folders, *additions]
        state = (*map(stamp, places), *map(Path.exists, self.added_folders), *os.environ.items())
        return _search_path(self.interpreter, self.folder, state)

    @property
    def _is_isolated(self) -> bool:
        return (
            self.is_virtual
            and b"system-site-packages = true" not in (self.prefix / "pyvenv.cfg").read_bytes()
        )

    @cached_property
    def package_folders(self) -> list[Path]:
        """Found without starting the interpreter, where that is possible."""
        if self._is_isolated:
            return sorted(self.prefix.glob("lib/*/site-packages"))
        return [entry for entry in self.search_path if entry.name in ("site-packages", "dist-packages")]

    @cached_property
    def added_folders(self) -> list[Path]:
        """Those that `.pth` files put on the search path, which is how most editable installs work."""
        return [
            (folder / line).resolve()
            for folder in self.package_folders
            for file in sorted(folder.glob("*.pth"))
            for line in os.fsdecode(file.read_bytes()).splitlines()
            if line.startswith(("/", "."))
        ]

    @cached_property
    def editable_projects(self) -> list[Path]:
        """The folders that were installed with `--editable`, by whatever means they are found."""
        found = []
        for record in (
            file for each in self.package_folders for file in each.glob("*.dist-info/direct_url.json")
        ):
            with suppress(ValueError, LookupError, TypeError):
                origin = json.loads(record.read_bytes())
                if origin["dir_info"]["editable"]:
                    found.append(Path(unquote(origin["url"].removeprefix("file://"))).resolve())
        return sorted(found)

    def has_module(self, name: str) -> bool:
        def is_in(folders: Iterable[Path]) -> bool:
            return any((folder / name / "__init__.py").is_file() for folder in folders)

        return is_in(self.package_folders) or is_in(self.search_path)


@lru_cache(maxsize=8)
def _search_path(interpreter: Path, folder: Path, state: object) -> list[Path]:
    """The answer holds while the `state` does, which spares a warm process an interpreter at each edit."""
    command = [str(interpreter), "-B", "-c", "import sys; print('\\0'.join([''] + sys.path))"]
    output = run_program(command, folder, supervisor=Supervisor(PROBE_SECONDS))
    return [Path(entry) for entry in output.stdout.removesuffix("\n").split("\0")[1:] if entry]


def find(folders: Sequence[Path], configured: str | None) -> Installation | None:
    """`folders` are the project's and those above it, nearest first, and then the main checkout's."""
    start = next(filter(Path.is_dir, folders))
    if configured:
        return Installation(_behind_shim(_configured(configured, folders, start), start), start)
    active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    if any(_is_narness_alone(prefix / "bin") for prefix in active):
        # A hook runner overwrote the variable, but the person's environment still leads PATH.
        active = []
        chosen = [each.parent for each in path_folders()[:1] if (each.parent / "pyvenv.cfg").exists()]
    else:
        in_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"  # as it is in most shells of conda's users
        chosen = [prefix for prefix in active if not (in_base and (prefix / "conda-meta").is_dir())]
    for folder in folders:
        managed = environments.managed(folder, is_any_active=bool(chosen))
        own = [folder / ".venv", folder / "venv", *_by_preference(managed, chosen)]
        if found := find_program(NAMES[::-1], (prefix / "bin" for prefix in own), start):
            return Installation(found, start, tuple(each for each in managed if each != found.parent.parent))
    scripts = [prefix / "bin" for prefix in active]
    found = find_program(NAMES[::-1], scripts, start) or find_program(NAMES, path_folders(), start)
    return Installation(_behind_shim(found, start), start) if found else None


def _by_preference(managed: list[Path], active: Sequence[Path]) -> list[Path]:
    """The active one, or else the first that can run the tests."""
    if len(managed) < 2:
        return managed
    real = [prefix.resolve() for prefix in active]
    return sorted(
        managed,
        key=lambda each: (each.resolve() not in real, not any(each.glob("lib/*/site-packages/pytest"))),
    )


def path_folders() -> list[Path]:
    """PATH, less an environment that holds narness alone."""
    return list(_path_folders(tuple(os.get_exec_path()), os.getcwd()))


@lru_cache(maxsize=1)
def _path_folders(path: tuple[str, ...], start: str) -> list[Path]:
    folders = (Path(start, folder) for folder in path if folder)
    return [folder for folder in folders if not _is_narness_alone(folder)]


def find_program(names: Sequence[str], folders: Iterable[Path], start: Path) -> Path | None:
    candidates = (folder / name for folder in folders for name in names)
    return next((program for program in candidates if _runs(program, start)), None)


def _runs(program: Path, start: Path) -> bool:
    if not (os.access(program, os.X_OK) and program.is_file()):
        return False
    # pyenv and its like keep a shim for a program that any of their versions has.
    is_shim = program.parent.name == "shims"
    return not is_shim or not run_program([program, "--version"], start, ok=None).code


def _behind_shim(python: Path, start: Path) -> Path:
    """ty looks for packages beside the interpreter that it is given, and a shim has none."""
    if python.parent.name != "shims":
        return python
    return Path(run_program([python, "-Sc", "import sys; print(sys.executable)"], start).stdout.strip())


def _configured(value: str, folders: Sequence[Path], start: Path) -> Path:
    places = folders if "/" in value else path_folders()
    if found := find_program([os.path.expanduser(value)], places, start):
        return found
    raise Error(
        f"`languages.python.interpreter` is {value}, which is not a program: create it, or correct the path"
    )


def _is_narness_alone(scripts: Path) -> bool:
    if os.path.dirname(scripts) != sys.prefix:
        return False
    own = Path(sys.prefix)
    made_by_uvx = own.parent.name.startswith("archive-v")
    return made_by_uvx or any((own / receipt).exists() for receipt in RECEIPTS)
