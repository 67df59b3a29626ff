"""Which package manager a project uses."""

from narness.api import Project, folders_above, join
from narness.languages.typescript import MANIFEST, manifests

PNPM_WORKSPACE = "pnpm-workspace.yaml"
# npm's come last: beside another manager's files, its lock file is usually a stray.
SIGNS = {
    "pnpm-lock.yaml": "pnpm",
    PNPM_WORKSPACE: "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "yarn.lock": "yarn",
    ".yarnrc.yml": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
ADD = {
    "npm": "npm install --save-dev",
    "pnpm": "pnpm add --save-dev",
    "yarn": "yarn add --dev",
    "bun": "bun add --dev",
}


def add_command(project: Project) -> str:
    """The start of the command that adds development dependencies in the project's folder."""
    manager, tree = used_by(project), project.tree
    # At a workspace's root, pnpm and Yarn 1 refuse unless they are told that it is meant.
    if manager == "pnpm" and "packages:" in tree.text(project.path(PNPM_WORKSPACE)):
        return f"{ADD[manager]} --workspace-root"
    is_yarn_1 = manager == "yarn" and "yarn lockfile v1" in tree.text(project.path("yarn.lock"))[:200]
    if is_yarn_1 and "workspaces" in manifests.read(tree, project.path(MANIFEST)):
        return f"{ADD[manager]} -W"
    return ADD[manager]


def used_by(project: Project) -> str:
    for folder in folders_above(project.path("_")):
        declared = str(manifests.read(project.tree, join(folder, MANIFEST)).get("packageManager"))
        found = (name for sign, name in SIGNS.items() if project.tree.exists(join(folder, sign)))
        if manager := next(filter(ADD.__contains__, (declared.partition("@")[0], *found)), None):
            return manager
    return "npm"
