"""Which of a project's lists of requirements a job installs."""

import configparser
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from narness.api import AUXILIARY_FOLDERS, DATA_FOLDERS, Error, matches
from narness.languages.python import dependencies, tool_settings
from narness.languages.python.package import PythonPackage

FOR_CHECKS = re.compile(r"dev(elop(ment)?)?|test(s|ing)?|lint(ing)?|typ(es|ing)|ci")
ALWAYS_NEEDED = re.compile(r"requirements|base|common|main|local")


@dataclass(frozen=True)
class Contents:
    """A list counts if its name says that it is for development, or if it holds one of the `tools`."""

    project: PythonPackage
    tools: Sequence[str]

    def has(self, name: str) -> bool:
        """Whether a fresh clone has the file."""
        return self.project.path(name) in self.project.tree.files

    def extras(self, flag: str) -> list[str]:
        return [word for name in self._extras for word in (flag, name)]

    def groups(self, flag: str) -> list[str]:
        names = self._chosen(self._table("dependency-groups"))
        return [word for name in names for word in (flag, name)]

    @property
    def poetry_groups(self) -> list[str]:
        """Poetry installs the others anyway."""
        groups = self._table("tool", "poetry", "group")
        optional = {
            name: each.get("dependencies", ()) for name, each in groups.items() if each.get("optional")
        }
        return [word for name in self._chosen(optional) for word in ("--with", name)]

    @property
    def itself(self) -> list[str]:
        if not is_package(self.project):
            return []
        return ["-e", f".[{','.join(self._extras)}]" if self._extras else "."]

    @property
    def has_hatch_environment(self) -> bool:
        own = self.project.tree.toml(self.project.path("hatch.toml")) or self._table("tool", "hatch")
        default = tool_settings.table(own, "envs", "default") or {}
        return not {"dependencies", "extra-dependencies", "features"}.isdisjoint(default)

    @property
    def pipfile(self) -> str | None:
        return next(iter(self._nearest(["Pipfile"])), None)

    @property
    def requirement_files(self) -> list[str]:
        found = self._nearest([f"**/{glob}" for glob in dependencies.REQUIREMENTS])
        found = [path for path in found if path.endswith(".txt") or f"{path[:-3]}.txt" not in found]
        return [word for path in filter(self._is_needed, found) for word in ("-r", path)]

    @property
    def of_tox(self) -> list[str]:
        """The plain requirements of tox's test environment, which many projects list nowhere else."""
        lines = _ini(self.project, "tox.ini").get("testenv", "deps", fallback="").split("\n")
        bare = (line.partition("#")[0].strip() for line in lines)
        return [line for line in bare if line and dependencies.REQUIREMENT.fullmatch(line)]

    @property
    def _extras(self) -> list[str]:
        settings, section = _ini(self.project, "setup.cfg"), "options.extras_require"
        listed = (
            {name: text.split() for name, text in settings[section].items()} if section in settings else {}
        )
        script = self.project.tree.text(self.project.path("setup.py"))
        if "extras_require" in script:  # an installer only warns of an extra that does not exist
            keys = re.findall(r"""["']([\w-]+)["']\s*\]?\s*[:=]|\b(\w+)=\[""", script)
            listed |= {"".join(key): [] for key in keys if FOR_CHECKS.fullmatch("".join(key))}
        tables = self._table("tool", "poetry", "extras") | self._table("project", "optional-dependencies")
        return self._chosen(listed | tables)

    def _table(self, *keys: str) -> dict[str, Any]:
        return tool_settings.table(self.project.pyproject, *keys) or {}

    def _chosen(self, lists: Mapping[str, Any]) -> list[str]:
        usual = [name for name in lists if FOR_CHECKS.fullmatch(name)]
        missing = self._tool_names.difference(*(_names(lists[name]) for name in usual))
        holders = (
            next((name for name in lists if tool in _names(lists[name])), None) for tool in sorted(missing)
        )
        return list(dict.fromkeys([*usual, *filter(None, holders)]))

    @property
    def _tool_names(self) -> set[str]:
        return _names(self.tools)

    def _is_needed(self, path: str) -> bool:
        stem = posixpath.splitext(posixpath.basename(path))[0]
        words = [word for word in re.split(r"[-_.]", stem) if word != "requirements"]
        if all(FOR_CHECKS.fullmatch(word) or ALWAYS_NEEDED.fullmatch(word) for word in words):
            return True
        return self.project.path(path) in map(self.project.declares, self._tool_names)

    def _nearest(self, globs: Sequence[str]) -> list[str]:
        """Its files of these kinds. Without a manifest, a project's code may well be in a folder."""
        project = self.project
        has_manifest = any(map(self.has, project.manifests))

        def paths() -> Iterator[str]:
            for path in (each for each in project.files if matches(globs, each)):
                folders = [name for name in project.folders_of(path) if not name.endswith("requirements")]
                is_aside = not (AUXILIARY_FOLDERS | DATA_FOLDERS).isdisjoint(folders)
                if folders in ([], ["tests"], ["test"]) or not (has_manifest or is_aside or folders[2:]):
                    yield path.removeprefix(f"{project.root}/")

        return sorted(paths(), key=lambda path: (path.count("/"), path))


def is_package(project: PythonPackage) -> bool:
    """Whether it can be installed. Many a pyproject.toml or setup.cfg holds only tools' settings."""
    settings = _ini(project, "setup.cfg")
    return (
        not {"project", "build-system"}.isdisjoint(project.pyproject)
        or project.tree.exists(project.path("setup.py"))
        or settings.has_option("metadata", "name")
    )


def supported_by_setup(project: PythonPackage) -> str:
    """The `python_requires` of setup.cfg or setup.py."""
    script = project.tree.text(project.path("setup.py"))
    found = re.search(r"""python_requires\s*=\s*["']([^"']+)""", script)
    return _ini(project, "setup.cfg").get("options", "python_requires", fallback=found[1] if found else "")


def _names(requirements: Any) -> set[str]:
    return {dependencies.split(each)[0] for each in requirements if isinstance(each, str)}


def _ini(project: PythonPackage, name: str) -> configparser.ConfigParser:
    parser, path = configparser.ConfigParser(interpolation=None, strict=False), project.path(name)
    try:
        parser.read_string(project.tree.text(path), path)
    except configparser.Error as error:
        raise Error(f"cannot read {path}: {error}") from None
    return parser
