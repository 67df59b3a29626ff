"""TypeScript repositories, with the pinned tools in their node_modules."""

import json
import os

import pytest

from support import CHECKOUT

INSTALLED = CHECKOUT / ".tools/node/node_modules"
needs_node = pytest.mark.needs("node", "pnpm")  # pnpm is on the tests' PATH once all the tools are installed

TSCONFIG = {
    "target": "es2022",
    "module": "esnext",
    "moduleResolution": "bundler",
    "strict": True,
    "types": [],
}


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


def manifest(*tools, name="shop", **fields):
    """A package.json that declares these packages."""
    return as_json({"name": name, "type": "module", "devDependencies": dict.fromkeys(tools, "*"), **fields})


def install(repo, folder=".", *, workspaces=None):
    """Give a folder a node_modules with every tool. `workspaces` maps packages' names to their folders."""
    modules = repo.root / folder / "node_modules"
    modules.mkdir(parents=True)
    for entry in INSTALLED.iterdir():
        if entry.name == ".bin" or not entry.name.startswith("."):
            (modules / entry.name).symlink_to(entry)
    for name, member in (workspaces or {}).items():
        link = modules / name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath(repo.root / member, link.parent))
    return repo
