"""New files that would trouble every clone: very large ones, and names that differ only in case."""

import os
import posixpath
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from narness.api import Finding, Job, Project, Scan, installed_languages, matches, within

LARGE_FILE = "large-file"
CASE_CONFLICT = "case-conflict"
MB = 1024 * 1024
MOST_BYTES = 5 * MB


class NewFiles(Scan[Project]):
    checkpoint = "invariants"
    tool = "new-files"

    def search(self, job: Job[Project]) -> Iterator[Finding]:
        if LARGE_FILE not in job.options.off:
            yield from _large_files(job)
        if CASE_CONFLICT not in job.options.off:
            yield from _case_conflicts(job)


def _large_files(job: Job[Project]) -> Iterator[Finding]:
    for path, edit in (job.change or {}).items():
        if edit.old_path or (size := (job.tree.root / path).stat().st_size) <= MOST_BYTES:
            continue
        is_lock = any(matches(each.lock_files, path) for each in installed_languages().values())
        attribute = job.run("git", "check-attr", "-z", "filter", "--", path, cwd=job.tree.home).stdout
        if not (is_lock or attribute.endswith("\0lfs\0")):
            yield Finding(
                path,
                1,
                LARGE_FILE,
                f"this new file has {size / MB:.1f} MB, and once committed stays in every clone for good",
                "delete it, list it in .gitignore or track it with Git LFS; if it belongs here, add "
                f'`[[allow]]` to narness.toml with rule = "{LARGE_FILE}", path = "{path}" and a reason',
            )


def _case_conflicts(job: Job[Project]) -> Iterator[Finding]:
    @cache
    def names_in(folder: str) -> dict[str, list[str]]:
        """Listing a few folders is quick where listing the repository is not."""
        found: dict[str, list[str]] = {}
        for name in sorted(os.listdir(job.tree.root / folder)):
            found.setdefault(name.lower(), []).append(posixpath.join(folder, name))
        return found

    def files_at(place: str) -> list[str]:
        return [path for path in job.tree.files if within(path, place)]

    def is_new(path: str) -> bool:
        edit = job.whole_change.get(path)
        return job.change is None or bool(edit and edit.old_path != path)

    def was_there(place: str) -> bool:
        old = (edit.old_path for edit in job.whole_change.values() if edit.old_path)
        return not all(map(is_new, files_at(place))) or any(within(path, place) for path in old)

    seen = set()
    for path in filter(is_new, job.files):
        for place in accumulate(path.split("/"), posixpath.join):
            folder, name = posixpath.split(place)
            twins = [each for each in names_in(folder).get(name.lower(), ()) if each != place]
            if not twins or place.lower() in seen or was_there(place):
                continue
            seen.add(place.lower())
            if twin := next(filter(files_at, twins), None):
                why = f"`{place}` and `{twin}` differ only in case, so macOS and Windows take them for one"
                yield Finding(path, 1, CASE_CONFLICT, why, f"use `{twin}`, or choose another name")
