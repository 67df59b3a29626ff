"""The environments that package managers keep for a project.

Asking a manager takes up to a second, and some create the environment when asked. So each function here
works out the place as its manager does, and only reads files.
"""

import base64
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from glob import escape
from pathlib import Path

from narness.languages.python.dependencies import CONDA_FILES, canonical
from narness.languages.python.user_folders import expanded, given, native, setting, text, toml, xdg

CONDA_ROOTS = ("miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba", ".conda")


def managed(folder: Path, *, is_any_active: bool) -> list[Path]:
    """The existing environments of the first manager that has any for a folder, the usual one first.

    Poetry, PDM, Pipenv and conda use an environment that the person has activated, so they then have none.
    """
    for manager in (_pixi, _poetry, _pdm, _pipenv, _hatch, _conda):
        if found := [each for each in manager(folder, is_any_active) if os.path.isfile(each / "bin/python")]:
            return list(dict.fromkeys(found))
    return []


def _pixi(folder: Path, is_any_active: bool) -> Iterator[Path]:
    """With `detached-environments`, `envs` is a link."""
    yield from (folder / ".pixi/envs/default", *sorted(folder.glob(".pixi/envs/*")))


def _poetry(folder: Path, is_any_active: bool) -> Iterator[Path]:
    if not ((folder / "poetry.lock").exists() or "poetry" in text(folder / "pyproject.toml")):
        return
    personal = (given("POETRY_CONFIG_DIR") or native("config", "pypoetry")) / "config.toml"
    files = [toml(folder / "poetry.toml"), toml(personal)]

    def option(*keys: str) -> str:
        variable = "_".join(("poetry", *keys)).replace("-", "_").upper()
        values = (os.environ.get(variable), *(setting(each, *keys) for each in files))
        return next((str(value) for value in values if value is not None), "")

    if option("virtualenvs", "create").lower() in ("false", "0"):
        return
    cache = option("cache-dir") or str(native("cache", "pypoetry"))
    path = option("virtualenvs", "path") or "{cache-dir}/virtualenvs"
    store = folder / expanded(path.replace("{cache-dir}", cache))
    key = _key("sha256", folder.resolve())
    # `poetry env use` records its choice, which then holds even in another active environment.
    for name, entry in toml(store / "envs.toml").items():
        if name.endswith(key):
            yield store / f"{name}-py{setting(entry, 'minor')}"
    if not is_any_active:
        yield from _latest(store.glob(f"*-{key}-py*"))


def _pdm(folder: Path, is_any_active: bool) -> Iterator[Path]:
    chosen = text(folder / ".pdm-python").strip()
    if chosen and is_environment(prefix := (folder / chosen).parent.parent):
        yield prefix
    elif (folder / "pdm.lock").exists() and not is_any_active:
        settings = toml(given("PDM_CONFIG_FILE") or native("config", "pdm") / "config.toml")
        store = expanded(setting(settings, "venv", "location") or native("data", "pdm") / "venvs")
        yield from _latest([folder / "env", *store.glob(f"{escape(folder.name)}-{_key('md5', folder)}-*")])


def _pipenv(folder: Path, is_any_active: bool) -> Iterator[Path]:
    if not (folder / "Pipfile").exists():
        return
    if is_any_active and not os.environ.get("PIPENV_IGNORE_VIRTUALENVS"):
        return
    store = given("WORKON_HOME") or xdg("data") / "virtualenvs"
    # A `.venv` that is a file holds the environment's path or name.
    if name := text(folder / ".venv").strip() or os.environ.get("PIPENV_CUSTOM_VENV_NAME"):
        yield (folder if "/" in name else store) / name
    yield from _latest(store.glob(f"*-{_key('sha256', folder / 'Pipfile')}*"))


def _hatch(folder: Path, is_any_active: bool) -> Iterator[Path]:
    if not (manifest := text(folder / "pyproject.toml")) and not (folder / "hatch.toml").exists():
        return
    own = toml(folder / "hatch.toml").get("envs")
    if not own and "hatch.envs" in manifest:
        own = setting(toml(folder / "pyproject.toml"), "tool", "hatch", "envs")
    paths = {name: setting(own, name, "path") for name in own} if isinstance(own, dict) else {}
    if path := os.environ.get("HATCH_ENV_TYPE_VIRTUAL_PATH") or paths.get("default"):
        yield folder / str(path)
    settings = toml(given("HATCH_CONFIG") or native("config", "hatch") / "config.toml")
    data = given("HATCH_DATA_DIR") or expanded(setting(settings, "dirs", "data") or native("data", "hatch"))
    store = folder / expanded(setting(settings, "dirs", "env", "virtual") or data / "env/virtual")
    if store == expanded("~/.virtualenvs") or folder in store.parents:  # these have no folder for a project
        name = canonical(str(setting(toml(folder / "pyproject.toml"), "project", "name")))
        yield from (store / name, *(sorted(store.glob("*")) if folder in store.parents else ()))
    else:
        spellings = (str(folder), str(folder).casefold())  # the second on macOS
        stores = {store, *(data / "env").glob("*")}  # each plugin's kind of environment has its own
        keys = {_key("sha256", spelling) for spelling in spellings}
        found = {each for place in stores for key in keys for each in place.glob(f"*/{key}/*")}
        usable = (each for each in sorted(found) if not each.name.endswith("-build"))
        yield from sorted(usable, key=lambda each: each.name != each.parent.parent.name)
    yield from (folder / str(path) for path in paths.values() if path)


def _conda(folder: Path, is_any_active: bool) -> Iterator[Path]:
    described = "\n".join(text(folder / name) for name in CONDA_FILES).strip()
    if not described or is_any_active:
        return
    names = re.findall(r"""^name: *["']?([^\s"'#]+)""", described, re.MULTILINE)
    known = [Path(line) for line in text(expanded("~/.conda/environments.txt")).splitlines() if line]
    yield from (each for each in known if each.parent == folder)  # made with `--prefix ./env`
    listed = os.pathsep.join(os.environ.get(name, "") for name in ("CONDA_ENVS_PATH", "CONDA_ENVS_DIRS"))
    program = given("CONDA_EXE")
    roots = [given("MAMBA_ROOT_PREFIX"), program and program.parent.parent, xdg("data") / "mamba"]
    roots += [expanded(f"~/{name}") for name in CONDA_ROOTS]
    for name in names:
        yield from (expanded(each) / name for each in listed.split(os.pathsep) if each)
        yield from (each for each in reversed(known) if each.name == name)
        yield from (root / "envs" / name for root in roots if root)


def is_environment(prefix: Path) -> bool:
    return (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists()


def _latest(candidates: Iterable[Path]) -> list[Path]:
    """Of a project's environments for several Pythons, the one that last had a program installed."""
    found = [each for each in candidates if os.path.isfile(each / "bin/python")]
    return sorted(found, key=lambda each: (each / "bin").stat().st_mtime)[-1:]


def _key(algorithm: str, path: Path | str) -> str:
    digest = hashlib.new(algorithm, os.fsencode(path), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode()[:8]
