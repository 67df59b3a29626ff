"""Rules and skills, written into the files of agents that have no hooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from narness import skills
from narness.rules import catalogue, folders
from narness.rules.export.targets import BEGIN, END, MARK, TARGETS, Target
from narness.system import files, schema
from narness.system.errors import Error

Changes = dict[str, bytes | None]  # by path; None deletes


def chosen(root: Path, names: Sequence[str]) -> list[Target]:
    """With no names, those that have been exported to; the first time, all."""
    for name in names:
        schema.expect_known(name, TARGETS, "agent")
    used = [target for target in TARGETS.values() if MARK in _text(root / target.main(root))]
    return [TARGETS[name] for name in names] or used or list(TARGETS.values())


def changes(root: Path, targets: Sequence[Target]) -> tuple[Changes, list[str]]:
    """What would bring the files up to date, and notes for the person. Nothing is written."""
    found = catalogue.of_folder(root / folders.SHARED)
    # The gate enforces an invariant at commit. A guard needs a hook, so here it is words again.
    entries = sorted((each for each in found.entries if not each.invariant), key=lambda each: not each.pinned)
    notes = [f"a rule is skipped: {trouble}" for trouble in found.troubles]
    wanted: Changes = {}
    for target in targets:
        pages = target.pages(root, entries, notes)
        pages |= {
            f"{target.skills}/{name}/SKILL.md": f"{skills.source(name)}\n{MARK}\n" for name in skills.names()
        }
        wanted |= dict.fromkeys(_generated(root, target))
        wanted |= {path: _merged(root, path, text) for path, text in pages.items()}
    return {path: new for path, new in sorted(wanted.items()) if new != _content(root / path)}, notes


def apply(root: Path, changes: Changes) -> None:
    for path, content in changes.items():
        with files.writing(path):
            if content is None:
                (root / path).unlink()
            else:
                files.rewrite(root / path, content)


def _generated(root: Path, target: Target) -> Iterator[str]:
    patterns = [
        f"{target.skills}/narness*/SKILL.md",
        *([f"{target.folder}/narness*"] if target.folder else []),
    ]
    for pattern in patterns:
        yield from (str(file.relative_to(root)) for file in root.glob(pattern) if MARK in _text(file))


def _merged(root: Path, path: str, page: str) -> bytes:
    """A page that is one block goes among the person's own text. Any other must be narness's alone."""
    if not (root / path).resolve().is_relative_to(root):
        raise Error(f"{path} leads out of the repository, so nothing was written")
    old = _content(root / path) or b""
    new = page.encode().replace(b"\n", b"\r\n" if b"\r\n" in old else b"\n")
    if not page.startswith(BEGIN):
        if old and MARK.encode() not in old:
            raise Error(f"{path} is not narness's, so nothing was written: move it away")
        return new
    if b"\0" in old:
        raise Error(f"{path} is not UTF-8, so nothing was written: save it as UTF-8")
    begin, end = BEGIN.encode(), END.encode()
    if begin not in old and end not in old:
        newline = new[len(new.rstrip()) :]
        return old + newline * (1 if old.endswith(b"\n") else 2 * bool(old)) + new
    if old.count(begin) != 1 or old.count(end) != 1 or old.index(begin) > old.index(end):
        raise Error(f"{path} must have `{BEGIN}` once and then `{END}` once, so nothing was written")
    return old[: old.index(begin)] + new.rstrip() + old[old.index(end) + len(end) :]


def _content(file: Path) -> bytes | None:
    return files.read_bytes(file) if file.is_file() else None


def _text(file: Path) -> str:
    return files.decode(_content(file) or b"")
