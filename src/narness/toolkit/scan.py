"""Built-in checks that search the files of a change, and stay out of the report when they find nothing."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from weakref import WeakKeyDictionary

from narness.model.check import BuiltIn, P
from narness.model.code import looks_like_test
from narness.model.finding import Finding
from narness.model.job import Job
from narness.model.project import DATA_FOLDERS, Project
from narness.system.display import count
from narness.system.errors import Error, Skip

Sightings = Iterable[tuple[Hashable, Finding]]
"""Findings, each with what identifies it in another version of its file."""

_found: WeakKeyDictionary[Job[Project], list[Finding]] = WeakKeyDictionary()


class Scan(BuiltIn[P]):
    """It compares with the base by itself, from the edits, which is far quicker than a snapshot."""

    additional = True
    incidental = True
    lifetime = 0  # the search is over by the time that the cache is asked

    def search(self, job: Job[P]) -> Iterable[Finding]:
        """What the change brought in, or without a base all that there is."""
        raise NotImplementedError

    def reads(self, job: Job[P]) -> list[str]:
        return []  # it does not vouch for the code

    def needs_setting(self, finding: Finding) -> bool:
        return True

    def plan(self, job: Job[P]) -> str:
        if not (self.run(job) or job.gaps):
            raise Skip("nothing was found")
        return count(len({*job.gaps, *(each.path for each in self.run(job))}), "file")

    def run(self, job: Job[P]) -> list[Finding]:
        if job not in _found:
            _found[job] = [replace(each, about="change") for each in self.search(job)]
        return _found[job]

    @staticmethod
    def texts(job: Job[P], paths: Iterable[str], *, names_gaps: bool = False) -> Iterator[tuple[str, str]]:
        """Those of the files that are text. One check that `names_gaps` is enough for the unreadable."""
        for path in paths:
            try:
                if not job.tree.is_binary(path):
                    yield path, job.tree.text(path)
            except Error as error:
                if names_gaps:
                    job.pass_over([path], str(error))

    @staticmethod
    def earlier(job: Job[P], path: str) -> list[str]:
        """A file's text in each base that has it."""
        edit, found = (job.change or {}).get(path), []
        for each in (edit, *edit.incoming) if edit else ():
            with suppress(Error):
                found += [each.before] if each.old_path else []
        return found

    def new(self, job: Job[P], path: str, text: str, find: Callable[[str], Sightings]) -> Iterator[Finding]:
        """What `find` sees in a file's text and not in its earlier versions, which are read only then."""
        sightings = list(find(text))
        old: Counter[Hashable] = Counter()
        for before in self.earlier(job, path) if sightings else ():
            old |= Counter(key for key, _ in find(before))
        written = job.change[path].lines if old and job.change else frozenset()
        for key, finding in sorted(sightings, key=lambda each: each[1].line in written):
            old[key] -= 1
            if old[key] < 0:
                yield finding

    @staticmethod
    def is_for_tests(path: str) -> bool:
        """Whether a file is a test or a test's data, which may be wrong on purpose."""
        names = path.split("/")
        is_data = re.search(r"(?i)(^|/)_*(test_?(data|cases|files|suite)|snapshots|corpus|golden)_*/", path)
        return looks_like_test(path) or not DATA_FOLDERS.isdisjoint(names[:-1]) or bool(is_data)
