"""What a workflow needs to install a project."""

from collections.abc import Iterator

from narness.api import Tree


def commands(tree: Tree) -> Iterator[str]:
    if tree.exists("uv.lock"):
        yield from ("pipx run uv sync --locked", "pipx run uv pip install pytest coverage")
        return
    yield "python -I -m venv .venv"
    if tree.exists("poetry.lock"):
        yield "pipx run poetry install"
    table = tree.toml("pyproject.toml")
    usual = ("dev", "test", "tests", "lint", "typing")
    wanted = [
        f"-r {file.name}" for file in sorted(tree.root.glob("requirements*.txt")) if " " not in file.name
    ]
    wanted += [f"--group {name}" for name in usual if name in table.get("dependency-groups", {})]
    if "project" in table or tree.exists("setup.py"):
        extras = [name for name in usual if name in table.get("project", {}).get("optional-dependencies", {})]
        wanted.append(f"-e '.[{','.join(extras)}]'" if extras else "-e .")
    yield " ".join([".venv/bin/pip install", *wanted, "pytest coverage"])
