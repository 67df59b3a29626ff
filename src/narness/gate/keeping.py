"""Keeping a check's data together with the version that it is about. A fault here costs only time."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import narness
from narness.gate.context import Context
from narness.gate.inputs import Inputs
from narness.gate.writes import WriteDetector
from narness.model.change import Edit
from narness.model.check import AnyCheck
from narness.model.job import Job
from narness.model.kept import Kept
from narness.model.project import Project, within
from narness.model.tree import Tree
from narness.system import debug, files
from narness.system.errors import Error
from narness.system.git import Blob, Differences

MOST_FILES = 40
MOST_TEXTS = 200  # of uncommitted sources, which git cannot give back later


class Keeper:
    def __init__(self, context: Context, inputs: Inputs) -> None:
        self._context = context
        self._inputs = inputs
        self._offered: dict[Path, dict[str, Any]] = {}
        self._outputs: set[str] = set()  # ignored files that runs write, such as logs, and that are no inputs

    def kept(self, check: AnyCheck, job: Job[Project]) -> Kept:
        context = self._context
        # A snapshot shares the work tree's data, though its tools get other paths.
        project, tree = job.project, job.tree
        home = Tree(tree.home, tree.home, lambda: context.work.files, by_products=tree.by_products)
        in_work_tree = type(project)(home, project.root, project.settings) if tree.is_snapshot else project
        if (
            not context.request.cache
            or (found := self._inputs.besides_ignored_files(check, job, in_work_tree)) is None
        ):
            return Kept()
        inputs = repr(found).replace(str(tree.root), str(tree.home))
        program = job.program and (job.program, files.stamp(job.program))
        key = files.digest(narness.__version__, job.name, job.project.root, context.config, program, inputs)
        file = context.store / "kept" / key
        _ = context.work.input_stamps  # as they are before the run
        with suppress(OSError, ValueError, LookupError, zlib.error, Error):
            body = json.loads(zlib.decompress(file.read_bytes()))
            if self._is_current(body):
                self._outputs.update(body["outputs"])
                context.reads |= body["outside"]
                context.read_inside.update(body["inside"])
                return Kept(body["data"], self._changed(job, body), partial(self._save, job, file))
        debug.say(f"cache: nothing is kept for {job.name} in {job.project.root}")
        return Kept(save=partial(self._save, job, file))

    def close(self, writes: WriteDetector) -> None:
        if self._offered and writes.files_are_unchanged:
            self._outputs |= writes.changed_ignored_files() - self._context.read_inside
            for file, body in self._offered.items():
                self._write(file, body)

    def _is_current(self, body: Mapping[str, Any]) -> bool:
        then, now = body["ignored"], self._context.work.input_stamps
        ignored = all(then.get(path) == now.get(path) for path in {*then, *now}.difference(body["outputs"]))
        outside = all(list(files.stamp(name)) == stamp for name, stamp in body["outside"].items())
        large = self._inputs.of_large_ignored(besides=body["outputs"])
        return ignored and outside and large is not None and large == body["large"]

    def _changed(self, job: Job[Project], body: Mapping[str, Any]) -> dict[str, Edit | None]:
        context, then = self._context, body["uncommitted"]
        differences = context.differences(body["commit"])
        now = _versions(differences)
        relevant = {*job.touched, *body["inside"]}

        def edit(path: str) -> Edit | None:
            old = differences[path][0] if path in differences else None
            if not context.tree.exists(path):
                return None
            if path in body["texts"]:
                return Edit(path, path, False, context.tree, partial(bytes.fromhex, body["texts"][path]))
            if path not in then and old and old.is_file:
                return Edit(path, path, False, context.tree, partial(context.repository.read, old, path))
            return None

        return {
            path: edit(path)
            for path in sorted({*then, *now})
            if then.get(path) != now.get(path) and (within(path, job.project.root) or path in relevant)
        }

    def _save(self, job: Job[Project], file: Path, data: Any) -> None:
        context = self._context
        commit = context.work.head or context.repository.empty_tree()
        uncommitted = _versions(context.differences(commit))
        sources = [path for path in uncommitted if job.project.speaks(path) and context.tree.exists(path)]
        body = {
            "data": data,
            "commit": commit,
            "uncommitted": uncommitted,
            "texts": {path: context.tree.read(path).hex() for path in sources[:MOST_TEXTS]},
            "ignored": context.work.input_stamps,
            "outside": dict(context.reads),
            "inside": sorted(context.read_inside),
        }
        if context.tree_id:  # nobody else writes to a snapshot
            self._write(file, body)
        else:
            self._offered[file] = body

    def _write(self, file: Path, body: Mapping[str, Any]) -> None:
        large = self._inputs.of_large_ignored(besides=self._outputs)
        text = json.dumps({**body, "outputs": sorted(self._outputs), "large": large})
        with suppress(OSError):
            files.write(file, zlib.compress(text.encode(), 1))
            files.keep_newest(file.parent.iterdir(), MOST_FILES)


def _versions(differences: Differences) -> dict[str, str]:
    return {path: "".join(new or Blob("gone", "")) for path, (_, new) in differences.items()}
