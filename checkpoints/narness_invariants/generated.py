"""Edits by hand to files that a program writes."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from narness.api import (
    PROSE,
    Edit,
    Error,
    Finding,
    Job,
    Project,
    Scan,
    installed_languages,
    is_generated,
    matches,
    within,
)

RULE = "generated-file"
# A scaffold or a migration says that it was generated too, and is then meant to be edited.
FORBIDS = r"(?i)@generated|(do not|don't|never|not be) (\w+ )?(edit|modif|chang)|will be (overwritten|lost)"
COMMENT = r"(?m)^\s*(?:#|//|/?\*|<!--|--|;|%|\.\. |\"\"\").*"
CHECKSUM = r"[A-Za-z0-9+/]{32}"
LOCK_FORMAT = r"(?im)lock(?:file)?[_-]?version.*|^(?:version|revision) = \d+$"
HEAD_LINES = 12
MOST_BY_HAND = 20  # lines


class GeneratedFiles(Scan[Project]):
    checkpoint = "invariants"
    tool = "generated"

    def search(self, job: Job[Project]) -> Iterator[Finding]:
        edits = {} if RULE in job.options.off else job.change or {}
        for path, text in self.texts(job, (path for path in job.files if path in edits)):
            with suppress(Error):  # the base's version is too large to read
                edit = edits[path]
                if edit.old_path == path and (fix := _advice(job, edit, text)) and edit.hunks:
                    line = max(min(edit.hunks[0].new.start, text.count("\n")), 1)
                    why = "a program writes this file, and its next run will undo an edit by hand"
                    yield Finding(path, line, RULE, why, fix, severity="warning")


def _advice(job: Job[Project], edit: Edit, text: str) -> str | None:
    """None unless the file is generated, and nothing else in the change explains the edit."""
    name = posixpath.basename(edit.path)
    for language in installed_languages().values():
        if name in language.lock_files:
            is_explained = _is_relocked(
                job, edit, (*language.manifests, *language.workspace_files, "Pipfile")
            )
            return None if is_explained else "undo the edit, and let the package manager change the file"
    if not _is_written_by_a_program(job, edit.path, text) or _head(edit.before) != _head(text):
        return None  # a new header means a new generator
    if not job.mid_edit and _is_long(edit):
        return None
    return None if _input_changed(job, edit, text) else "change what it is made from, and generate it again"


def _is_written_by_a_program(job: Job[Project], path: str, text: str) -> bool:
    return (is_generated(text) and bool(re.search(FORBIDS, _head(text)))) or job.tree.is_foreign(path)


def _head(text: str) -> str:
    return "\n".join(re.findall(COMMENT, "\n".join(text[:2000].split("\n")[:HEAD_LINES])))


def _is_relocked(job: Job[Project], edit: Edit, manifests: tuple[str, ...]) -> bool:
    folder = posixpath.dirname(edit.path) or "."
    if any(posixpath.basename(path) in manifests and within(path, folder) for path in job.whole_change):
        return True
    if job.mid_edit:  # the agent has just written it
        return False
    # An upgrade needs no change to the manifest, and brings checksums that nobody types.
    before, after = (set(re.findall(CHECKSUM, each)) for each in (edit.before, edit.after))
    formats = [re.findall(LOCK_FORMAT, each) for each in (edit.before, edit.after)]
    return before != after or not after or formats[0] != formats[1] or _is_long(edit)


def _is_long(edit: Edit) -> bool:
    return sum(len(hunk.old) + len(hunk.new) for hunk in edit.hunks) > MOST_BY_HAND


def _input_changed(job: Job[Project], edit: Edit, text: str) -> bool:
    others = [path for path in job.whole_change if path != edit.path]
    named = {posixpath.basename(each) for each in re.findall(r"[\w./-]*\w\.[A-Za-z]\w*", _head(text))}
    stem = _stem(edit.path)
    if any(posixpath.basename(path) in named or _stem(path) == stem for path in others):
        return True
    named.discard(posixpath.basename(edit.path))
    if job.mid_edit or (named and any(posixpath.basename(path) in named for path in job.tree.files)):
        return False
    return any(not matches(PROSE, path) for path in others)  # any of them may be the input


def _stem(path: str) -> str:
    """The same for `price.proto`, `price_pb2.py` and `price.pb.go`."""
    name = posixpath.basename(path).partition(".")[0]
    return re.sub(r"^mock_|_(pb2?|grpc|gen|generated|string|mock)(?=_|$)", "", name)
