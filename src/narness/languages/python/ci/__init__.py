"""What a workflow needs to install Python projects: an environment for each, made by its own manager."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from narness.api import AUXILIARY_FOLDERS, MICROMAMBA, AnyCheck, CiSteps, ci_programs, folders_above, within
from narness.languages.python import pins, tool_settings
from narness.languages.python.ci import interpreter
from narness.languages.python.ci.contents import Contents, is_package
from narness.languages.python.dependencies import CONDA_FILES
from narness.languages.python.package import PythonPackage
from narness.languages.python.toolbox import BUNDLED

UV = "pipx run uv"
# The extra pins PDM's own dependencies, whose new releases can break it. The variable spares a `.pdm-python`.
PDM = """PDM_PYTHON="$VIRTUAL_ENV/bin/python" pipx run --spec 'pdm[locked]' pdm"""
CONDA_LOCKS = ("conda-lock.yml", "conda-linux-64.lock")


def installation(projects: Mapping[PythonPackage, Sequence[AnyCheck]]) -> Iterator[CiSteps]:
    tools: dict[PythonPackage, list[str]] = {}
    for project, checks in projects.items():
        top = _top(project, list(projects))
        wanted = tools.setdefault(top, ["pytest", "coverage"])
        wanted += filter(None, (_requirement(project, check) for check in checks))
    for top, wanted in tools.items():
        yield from _steps(Contents(top, list(dict.fromkeys(wanted))), list(tools))


def _top(project: PythonPackage, others: Sequence[PythonPackage]) -> PythonPackage:
    """The project whose environment serves it: its workspace's, or for an example the one around it."""
    for root in folders_above(project.root) if project.root != "." else ():
        above = next((each for each in others if each.root == root), None)
        above = above or type(project)(project.tree, root, project.settings)
        inner = project.root.removeprefix(f"{root}/")
        workspace = tool_settings.table(above.pyproject, "tool", "uv", "workspace") or {}
        listed, excluded = (
            any(fnmatchcase(inner, posixpath.normpath(str(glob))) for glob in workspace.get(key, ()))
            for key in ("members", "exclude")
        )
        is_example = above in others and not AUXILIARY_FOLDERS.isdisjoint(inner.split("/"))
        if (listed and not excluded) or (is_example and not project.has_tests()):
            return above if above in others else project
    return project


def _requirement(project: PythonPackage, check: AnyCheck) -> str | None:
    """No version that the project's own files hold is repeated here, where it would go stale."""
    if check.tool not in pins.HOOKS:
        names = (*check.packages, check.tool)
        return next(filter(project.declares, names), None) or next(iter(check.packages), None)
    pin = pins.find(project, check.tool, is_installed=False)
    if pin and not (pin.hook or pin.is_dependency):
        return pin.requirement
    is_supplied = pin.hook if pin else check.tool in BUNDLED
    return None if is_supplied and not project.declares(check.tool) else check.tool


def _steps(contents: Contents, tops: Sequence[PythonPackage]) -> Iterator[CiSteps]:
    project, has = contents.project, contents.has
    folder = _environment_folder(project)
    place, add_tools = shlex.quote(folder), f"{UV} pip install {shlex.join(contents.tools)}"
    is_locked = any(map(has, ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock")))
    if has("pixi.toml") or project.settings_of("pixi") is not None:
        yield from ci_programs(["conda install -c conda-forge pixi"])
        yield CiSteps(list(_pixi(contents)), folder=project.root)
    elif not is_locked and (file := next(filter(has, (*CONDA_LOCKS, *reversed(CONDA_FILES))), None)):
        categories = " --category main dev" if file == "conda-lock.yml" else ""
        commands = [
            f'micromamba create --quiet --yes --prefix "$PWD"/{place} --file {file}{categories}',
            f'export CONDA_PREFIX="$PWD"/{place} UV_PYTHON="$PWD"/{place}/bin/python',
            *_pip(contents, contents.itself),
        ]
        yield CiSteps([*commands, add_tools], MICROMAMBA, project.root)
    else:
        make = f"python -I -m venv --without-pip {place}"
        manager = list(_manager(contents))
        if not manager and contents.has_hatch_environment:
            make = f"HATCH_ENV_TYPE_VIRTUAL_PATH={place} HATCH_PYTHON=python pipx run hatch run python -V"
        elif not manager:
            listed = [*contents.requirement_files, *contents.groups("--group"), *contents.of_tox]
            manager = list(_pip(contents, [*listed, *contents.itself, *_siblings(project, tops)]))
        commands = [make, f"source {place}/bin/activate", *manager, add_tools]
        yield CiSteps(commands, interpreter.action(project), project.root)


def _environment_folder(project: PythonPackage) -> str:
    configured = re.fullmatch(r"([^/~].*)/bin/python[\d.]*", project.settings.interpreter or "")
    return configured[1] if configured else ".venv"


def _manager(contents: Contents) -> Iterator[str]:
    """Each of them installs into the active environment."""
    project, has = contents.project, contents.has
    uv = project.settings_of("uv") or {}
    if has("uv.lock") or {"workspace", "dev-dependencies"} & uv.keys():
        # Without a lock file in git, the new one must not count as part of the change.
        options = ["--locked"] if has("uv.lock") else []
        options += ["--all-packages"] if "workspace" in uv else []
        if "conflicts" not in uv:
            options += [*contents.extras("--extra"), *contents.groups("--group")]
        yield f"{UV} sync --active {shlex.join(options)}".rstrip()
        yield from () if has("uv.lock") else ["rm uv.lock"]
    elif has("poetry.lock") or project.settings_of("poetry") is not None:
        options = [*contents.extras("--extras"), *contents.groups("--with"), *contents.poetry_groups]
        yield shlex.join(["pipx", "run", "poetry", "install", *options])
        yield from () if has("poetry.lock") else ["rm poetry.lock"]
    elif has("pdm.lock"):
        yield f"{PDM} sync"  # all the groups that are locked
    elif "dev-dependencies" in (project.settings_of("pdm") or {}):
        yield f"{PDM} install --frozen-lockfile"
    elif pipfile := contents.pipfile:
        command = "sync --dev" if has(f"{pipfile}.lock") else "install --dev --skip-lock"
        yield f"PIPENV_PIPFILE={shlex.quote(pipfile)} pipx run pipenv {command}"
    elif has("pylock.toml"):
        yield f"{UV} pip install -r pylock.toml"
        yield from _pip(contents, contents.itself)


def _pip(contents: Contents, arguments: Sequence[str]) -> Iterator[str]:
    """Installers refuse a folder that has only setup.cfg."""
    lacks_script = contents.itself and not any(map(contents.has, ("setup.py", "pyproject.toml")))
    yield from ["echo 'import setuptools; setuptools.setup()' > setup.py"] if lacks_script else ()
    yield from [f"{UV} pip install {shlex.join(arguments)}"] if arguments else ()
    yield from ["rm setup.py"] if lacks_script else ()


def _pixi(contents: Contents) -> Iterator[str]:
    """narness takes the first environment that has pytest."""
    project = contents.project
    settings = project.tree.toml(project.path("pixi.toml")) or project.settings_of("pixi") or {}
    name = next(
        (each for each in ("test", "tests", "dev") if each in settings.get("environments", ())), "default"
    )
    is_locked = contents.has("pixi.lock")
    yield f"pixi install {'--locked ' if is_locked else ''}--all"
    yield from () if is_locked else ["rm pixi.lock"]
    if unlisted := [each for each in contents.tools if not project.declares(each)]:
        yield f"{UV} pip install --python .pixi/envs/{name}/bin/python {shlex.join(unlisted)}"


def _siblings(project: PythonPackage, tops: Sequence[PythonPackage]) -> Iterator[str]:
    """The repository's own packages that it needs, which no index may have."""
    found = [project]
    for each in found:
        roots = set(each.upstream(tops))
        found += (other for other in tops if other.root in roots and other not in found and is_package(other))
    for other in found[1:]:
        relative = posixpath.relpath(f"/{other.root}", f"/{project.root}")
        yield from ("-e", f"./{relative}" if within(other.root, project.root) else relative)
