"""All that shapes a check's answer, other than the files that git sees."""

import os
import threading
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from narness.gate import variables, warm_checkers
from narness.gate.context import Context
from narness.model.check import AnyCheck
from narness.model.job import Job
from narness.model.project import Project
from narness.system import folder_keys, places
from narness.system.files import digest, stamp
from narness.system.folder_keys import Folders


class Inputs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lock = threading.Lock()
        self._keys: dict[Folders, str | None] = {}

    def of(self, check: AnyCheck, job: Job[Project]) -> object | None:
        """Plain data. None if there is too much to go through, so that no answer may be reused."""
        found = self.besides_ignored_files(check, job, job.project)
        large = "" if check.self_contained else self.of_large_ignored()
        return None if found is None or large is None else (found, large, self._context.work.inputs_key)

    def of_large_ignored(self, besides: Collection[str] = ()) -> str | None:
        """The work tree's own key covers the small ones, and an environment matters to its project alone."""
        work = self._context.work
        large = (
            work.root / path
            for path in work.build_inputs
            if work.small_folder(path) is None and path not in besides
        )
        return self._key(each for each in large if not work.by_products.is_environment(each))

    def besides_ignored_files(self, check: AnyCheck, job: Job[Project], varied_by: Project) -> object | None:
        """`varied_by` is the project whose variables count."""
        context, project = self._context, job.project
        named = context.surroundings.named
        settings = [
            *context.surroundings.above,
            *_own_settings(check, context.work.root),
            *filter(Path.is_file, named),
        ]
        dependencies = []
        if not check.self_contained:
            sources = [*filter(Path.is_dir, named), *project.outside_sources()]
            dependencies = [self._key(project.installed_packages()), self._key(sources)]
        if check.needs_build:  # a build may take its version from `git describe`
            dependencies.append(self._tags)
        if None in dependencies:
            return None
        return (
            [(str(file), stamp(file)) for file in settings if file.is_file()],
            variables.relevant(varied_by, for_tests=check.needs_build),
            (check.inputs(job), project.fingerprint(), dependencies),
        )

    @cached_property
    def _tags(self) -> str:
        return digest(
            self._context.repository.ask("for-each-ref", "--format=%(objectname)%(refname)", "refs/tags")
        )

    def _key(self, roots: Iterable[Path]) -> str | None:
        folders = Folders.of(roots, self._context.registry.by_products, self._context.tree.checkouts)
        with self._lock:
            if folders not in self._keys:
                kept = warm_checkers.current
                self._keys[folders] = kept.folder_keys.of(folders) if kept else folder_keys.scan(folders).key
            return self._keys[folders]


def _own_settings(check: AnyCheck, root: Path) -> list[Path]:
    """Where a tool may find settings outside the repository: among the person's, and in the folders above."""
    personal = Path(places.config_home()).parent / check.tool
    folders = (Path(os.path.expanduser("~")), *root.parents)
    return [
        personal,
        *sorted(personal.glob("*")),
        *(each / name for each in folders for name in check.settings),
    ]
