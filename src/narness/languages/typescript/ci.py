"""What a workflow needs to install TypeScript and JavaScript projects."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from narness.api import (
    AUXILIARY_FOLDERS,
    AnyCheck,
    CiSteps,
    Error,
    Project,
    ci_action,
    folders_above,
    join,
    matches,
    version_file,
)
from narness.languages.typescript import MANIFEST, managers, manifests

# Read when the job runs, so that it follows the manifest.
DECLARED_MANAGER = """"$(node -p "require('./package.json').packageManager.split('+')[0]")\""""
PNPM_FOR_LOCK = {"5": "pnpm@7", "6": "pnpm@8", "9": "pnpm@10"}


def installation(projects: Mapping[Project, Sequence[AnyCheck]]) -> Iterator[CiSteps]:
    tree = next(iter(projects)).tree
    tops = [Project(tree, root) for root in sorted(set(filter(None, map(_installed_from, projects))))]
    versions = {top: _version_file(top) for top in tops}
    shared = next(filter(None, versions.values()), None)
    for top in tops:
        file = versions[top] or shared
        version = {"node-version-file": file} if file else {"node-version": "lts/*"}
        setup = ci_action("actions/setup-node@v6", {**version, "package-manager-cache": False})
        yield CiSteps(list(_commands(top)), setup, top.root)
    # The linters and formatters that a project has settings for, and leaves to a global copy or to npx.
    unlisted = {
        package
        for project, checks in projects.items()
        for check in checks
        if check.checkpoint != "coverage" and not any(map(project.declares, (*check.packages, check.tool)))
        for package in check.packages[:1]
    }
    if names := sorted(unlisted):
        yield CiSteps([f"npm install --global {shlex.join(names)}"], name=", ".join(names))


def _installed_from(project: Project) -> str | None:
    """The top of its workspace, or its own folder. None for an example that has no lock file."""
    if _lock_files(project):
        return project.root
    for above in folders_above(project.root) if project.root != "." else ():
        globs = [re.sub(r"^(!?)(\./)?", r"\1/", each) for each in _members(Project(project.tree, above))]
        if matches(globs, project.root.removeprefix(f"{above}/")):
            return above
    return project.root if AUXILIARY_FOLDERS.isdisjoint(project.root.split("/")) else None


def _members(top: Project) -> list[str]:
    import yaml

    listed = manifests.read(top.tree, top.path(MANIFEST)).get("workspaces")
    try:
        listed = yaml.safe_load(top.tree.text(top.path(managers.PNPM_WORKSPACE))) or listed
    except yaml.YAMLError as error:
        raise Error(f"{top.path(managers.PNPM_WORKSPACE)} is not valid YAML: {error}") from None
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return list(map(str, listed)) if isinstance(listed, list) else []


def _lock_files(top: Project) -> list[str]:
    names = (name for name in managers.SIGNS if "lock" in name or "shrinkwrap" in name)
    return [name for name in names if top.path(name) in top.tree.files]


def _version_file(top: Project) -> str | None:
    if file := version_file(top, [".nvmrc", ".node-version"], "nodejs", "node"):
        return file
    for path in top.nearest([MANIFEST]):
        manifest = manifests.read(top.tree, path)
        if any(
            isinstance(table := manifest.get(key), dict) and "node" in table for key in ("volta", "engines")
        ):
            return path
    return None


def _commands(top: Project) -> Iterator[str]:
    manager, tree = managers.used_by(top), top.tree
    is_locked = any(managers.SIGNS[name] == manager for name in _lock_files(top))
    declared = str(manifests.read(tree, join(top.root, MANIFEST)).get("packageManager", ""))
    wanted = DECLARED_MANAGER if declared.startswith(f"{manager}@") else manager
    if manager == "npm":
        yield "npm ci" if is_locked else "npm install --no-package-lock"
        return
    is_berry = "__metadata:" in tree.text(top.path("yarn.lock")) or re.match(r"yarn@(?!1\.)", declared)
    if manager == "yarn" and is_berry:
        yield "npm install --global --force corepack"  # Node 25 comes without it
        yarn = "yarn" if declared else "corepack yarn@stable"
        yield f"{yarn} install --{'immutable' if is_locked else 'no-immutable'}"
        return
    if wanted == "pnpm" and (
        lock := re.search(r"lockfileVersion: '?(\d+)", tree.text(top.path("pnpm-lock.yaml")))
    ):
        wanted = PNPM_FOR_LOCK.get(lock[1], wanted)
    yield f"npm install --global --force {wanted}"
    unlocked = "--no-save" if manager == "bun" else "--no-lockfile"
    yield f"{manager} install {'--frozen-lockfile' if is_locked else unlocked}"
