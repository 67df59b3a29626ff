"""Which version of a tool a project asks for."""

import re
from typing import NamedTuple

from narness.api import (
    PRE_COMMIT_CONFIG,
    PreCommitHook,
    Project,
    folders_above,
    hook_environments,
    pre_commit_hooks,
)
from narness.languages.python import dependencies, tool_settings

HOOKS = {
    "ruff": ("ruff", "ruff-check", "ruff-format"),
    "black": ("black", "black-jupyter"),
    "flake8": ("flake8",),
    "mypy": ("mypy",),
    "pyright": ("pyright",),
    "basedpyright": ("basedpyright",),
    "ty": ("ty", "ty-check"),
}
# How each lock file gives the version of the package NAME.
LOCKED = {
    **dict.fromkeys(
        ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), r'\nname = "NAME"\nversion = "(.+)"'
    ),
    "Pipfile.lock": r'"NAME": \{[^{}]*"version": "==(.+?)"',
    "pixi.lock": r"/NAME-(\d[^-/]*)-[^/\n]*\n",
}
EXACT = re.compile(r"==([\w.!+]+)")


class Pin(NamedTuple):
    tool: str
    source: str  # the file that asks for it
    specifiers: tuple[str, ...]  # any one will do. None are known for a hook whose `rev` is a bare commit
    hook: PreCommitHook | None = None
    is_dependency: bool = False  # then the project's package manager installs it

    @property
    def requirement(self) -> str:
        return self.tool + "".join(self.specifiers[-1:])

    @property
    def is_exact(self) -> bool:
        return all(map(EXACT.fullmatch, self.specifiers))

    def allows(self, version: str) -> bool:
        if f"=={version}" in self.specifiers:
            return True
        from packaging.specifiers import SpecifierSet

        try:
            return any(SpecifierSet(each).contains(version, prereleases=True) for each in self.specifiers)
        except ValueError:
            return True  # what cannot be read rules nothing out


def find(project: Project, tool: str, *, is_installed: bool) -> Pin | None:
    """The most binding one. `is_installed` says that the project's own environment has the tool."""
    # A workspace lists its tools at its top.
    above = (Project(project.tree, folder) for folder in folders_above(project.path("_")))
    listed = next(filter(None, (dependencies.specifiers(each, tool) for each in above)), [])
    declared = _declared(project, tool, listed)
    if declared and declared.is_exact:
        return declared
    # A type checker that the project installs sees its packages, which a hook's copy does not.
    prefers_own = listed and is_installed and tool not in ("ruff", "black", "flake8")
    hooked = None if prefers_own else _hooked(project, tool)
    return hooked or _required(project, tool) or (None if is_installed else declared)


def _declared(project: Project, tool: str, listed: list[tuple[str, str]]) -> Pin | None:
    for path in project.nearest(LOCKED) if listed else ():
        pattern = LOCKED[path.rpartition("/")[2]].replace("NAME", tool)
        if versions := re.findall(pattern, project.tree.text(path)):
            return Pin(tool, path, tuple(f"=={each}" for each in dict.fromkeys(versions)), is_dependency=True)
    exact = [pair for pair in listed if EXACT.fullmatch(pair[1])]
    if bound := exact or [pair for pair in listed if pair[1]]:
        return Pin(tool, bound[-1][0], tuple(specifier for _, specifier in bound), is_dependency=True)
    return None


def _hooked(project: Project, tool: str) -> Pin | None:
    found = (hook for hook in pre_commit_hooks(project.tree, HOOKS[tool]) if hook.is_installed_apart)
    for hook in sorted(found, key=lambda each: not each.takes(project.path("_.py"))):
        added = (dependencies.split(each) for each in hook.dependencies)
        if specifier := next((specifier for name, specifier in added if name == tool), ""):
            return Pin(tool, PRE_COMMIT_CONFIG, (specifier,), hook)
        # The tags of a repository that gathers many hooks are not the tool's versions.
        if hook.rev and tool in hook.repo.rstrip("/").rpartition("/")[2].lower():
            return Pin(tool, PRE_COMMIT_CONFIG, (f"=={hook.version}",) if hook.version else (), hook)
        if any((each / "bin" / tool).exists() for each in hook_environments(hook)):
            return Pin(tool, PRE_COMMIT_CONFIG, (), hook)
    return None


def _required(project: Project, tool: str) -> Pin | None:
    """ruff and black refuse to run against their `required-version`."""
    names = {"ruff": tool_settings.RUFF_FILES, "black": ("pyproject.toml",)}.get(tool, ())
    found = tool_settings.find(project, tool, names)
    if not (found and (wanted := str(found.table.get("required-version", "")).replace(" ", ""))):
        return None
    if wanted[0].isdigit():  # black takes a major version alone
        wanted = f"=={wanted}.*" if wanted.isdigit() else f"=={wanted}"
    return Pin(tool, found.path, (wanted,))
