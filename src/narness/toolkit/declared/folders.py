"""The folder that a declared tool runs in."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from narness.model.config import Command
from narness.model.job import Job
from narness.model.project import Project, folders_above, join
from narness.toolkit.declared.use import Use


@contextmanager
def to_run_in(command: Command, job: Job[Project], paths: Sequence[str], use: Use) -> Iterator[Path]:
    """The project's own folder, or the one that stands for it."""
    if command.runs_in == "excerpt":
        yield _excerpt(command, job, paths or job.files, use) / job.project.root
    elif command.runs_in == "copy" and (paths or not job.tree.is_snapshot):
        with job.copy() as tree:
            fill(tree.root, {path: job.tree.read(path) for path in paths})
            yield tree.root / job.project.root
    else:
        yield job.project.folder


def fill(root: Path, contents: Mapping[str, bytes]) -> None:
    """A copy is of the changed version, so a job about the base must put its own files in."""
    for path, content in contents.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        if (root / path).is_symlink():
            (root / path).unlink()
        (root / path).write_bytes(content)


def _excerpt(command: Command, job: Job[Project], paths: Sequence[str], use: Use) -> Path:
    """These files alone, for a tool that applies its exclusions only while it walks a folder.

    Its settings come along, and what they name: files as copies, folders as links that no walk follows.
    """
    tree, root = job.tree, Path(tempfile.mkdtemp(dir=job.temp)).resolve()
    for path in paths:
        fill(root, {path: tree.read(path)})
    names = (*command.settings, *command.also_reads, *command.tables)
    mentioned = " ".join([*names, *use.options, *map(tree.text, job.project.nearest(names))])
    for folder in {above for path in paths for above in folders_above(path)}:
        for entry in (tree.root / folder).iterdir():
            link = root / join(folder, entry.name)
            if entry.name in mentioned and entry.name != ".git" and not link.exists():
                if entry.is_file():
                    shutil.copyfile(entry, link)
                elif entry.is_dir():
                    link.symlink_to(entry)
    return root
