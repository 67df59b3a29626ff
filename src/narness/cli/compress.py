"""`narness compress`."""

import difflib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from narness.brevity.compress import advice, cuts, enforced, enforcement, facts, repeats, shortening
from narness.brevity.compress.advice import Saving
from narness.brevity.compress.backups import Backups
from narness.brevity.compress.cuts import Cut
from narness.brevity.compress.document import Document
from narness.brevity.compress.enforcement import Enforcement
from narness.brevity.compress.loaded import Loaded
from narness.cli import terminal
from narness.cli.parser import Parser, Said, add_format
from narness.system import places
from narness.system.display import clipped, count, table
from narness.system.errors import Error

SHOWN_SAVINGS = 15
SHOWN_CHARACTERS = 160

Confirm = Callable[[str, Cut], bool]  # it gets the file's name


def main(argv: list[str]) -> int:
    parser = Parser(prog="narness compress", description="Shorten instruction files, and keep their meaning.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="an instruction file")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="show a diff, and write nothing")
    add("--check", action="store_true", help="exit 1 if it could be shorter")
    add("--restore", action="store_true", help="undo the last compression, unless the file was edited since")
    add("--list", action="store_true", help="the files that agents load at every start, by size")
    add_format(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("-y", "--yes", action="store_true", help="cut what is repeated or enforced, without asking")
    add("--from", dest="draft", type=Path, metavar="SHORTER", help="take this version, if it lacks nothing")
    args = parser.parse_intermixed_args(argv)
    if args.list == bool(args.files):
        parser.error("give either FILE or --list")
    if args.yes and (args.list or args.restore):
        parser.error("--yes does not go with --list or --restore")
    if args.draft and (len(args.files) != 1 or args.check or args.restore):
        parser.error("--from takes one FILE, and does not go with --check or --restore")
    if args.list:
        return listing(Path(places.project_root(os.getcwd()))).deliver(args.format)
    write = not (args.dry_run or args.check)
    can_ask = write and args.format == "text" and terminal.is_attended()
    confirm: Confirm = _ask if can_ask and not args.yes else lambda _name, _cut: bool(args.yes)
    files = list(dict.fromkeys(Path(os.path.realpath(each)) for each in args.files))
    for file in () if args.restore else files:
        Document.read(file)  # so that a bad one is refused before any is written
    pending: dict[Path, Document] = {}
    results = []
    for file in files:
        root = Path(places.project_root(str(file.parent)))
        if args.restore:
            results.append(_restore(root, file))
        elif args.draft:
            results.append(_take(root, file, args.draft, write=write))
        else:
            said = compress(root, file, write=write, confirm=confirm, pending=pending)
            results.append(said._replace(failed=args.check and bool(said.data["diff"])))
    data = results[0].data if len(args.files) == 1 else {"files": [each.data for each in results]}
    lines = [line for each in results for line in each.lines]
    return Said(data, lines, any(each.failed for each in results)).deliver(args.format)


def compress(
    root: Path,
    file: Path,
    *,
    write: bool,
    confined: bool = False,
    confirm: Confirm = lambda _name, _cut: False,
    pending: dict[Path, Document] | None = None,
) -> Said:
    """`pending` collects each file's new version, so that a run never cuts both copies of a passage."""
    pending = {} if pending is None else pending
    document, loaded = Document.read(file), Loaded(root, confined=confined)
    name, checks = loaded.name(file), enforcement.of_project(root)
    reworded = Document(shortening.shortened(document))
    proposed = _proposed(loaded, checks, file, reworded, pending)
    made = [cut for cut in proposed if confirm(name, cut)]
    # A person may have taken a while to answer.
    if made and not set(made) <= set(
        _proposed(Loaded(root, confined=confined), checks, file, reworded, pending)
    ):
        raise Error(f"another instruction file changed meanwhile, so {name} was left as it is")
    shorter = Document(cuts.applied(reworded, made) if made else reworded.text)
    if not write:
        pending[file] = shorter
    said = _replace(root, file, document, shorter, write=write)
    documents = {loaded.name(each): pending.get(each, own) for each, own in loaded.documents().items()}
    larger = [
        each for each in advice.larger_savings(checks, documents | {name: document}) if each.path == name
    ]
    unsure = [each for each in larger if not any(each.line - 1 in cut.lines for cut in proposed)]
    data = {
        "advice": [each._asdict() for each in larger],
        "cuts": [
            {
                "kind": cut.kind,
                "line": cut.lines.start + 1,
                "text": cut.text,
                "why": cut.why,
                "made": cut in made,
            }
            for cut in proposed
        ],
    }
    lines = [*said.lines, *(_cut_line(name, cut) for cut in made)]
    if any(cut.kind == "enforced" for cut in made):
        lines += ["That relies on the gate being run here: `narness doctor` says whether it is set up."]
    if left := [cut for cut in proposed if cut not in made]:
        lines += ["\nThese can go, if you agree at a terminal or give --yes:"]
        lines += [_cut_line(name, cut) for cut in left]
    return Said(said.data | data, [*lines, *_advice(unsure)])


def listing(root: Path, *, confined: bool = False) -> Said:
    loaded = Loaded(root, confined=confined)
    documents = {loaded.name(file): each for file, each in loaded.documents().items()}
    sizes = {name: len(document.text.encode()) for name, document in documents.items()}
    larger = advice.larger_savings(enforcement.of_project(root), documents)
    rows = table([(f"{size:>7,} bytes", name) for name, size in sizes.items()])
    data = {"files": [{"path": name, "bytes": size} for name, size in sizes.items()]}
    lines = [*rows, *_advice(larger)] or ["no agent loads an instruction file here"]
    return Said({**data, "advice": [each._asdict() for each in larger]}, lines)


def _proposed(
    loaded: Loaded, checks: Enforcement, file: Path, document: Document, pending: dict[Path, Document]
) -> list[Cut]:
    found = list(repeats.cuts(loaded, file, document, pending))
    if file not in loaded.everywhere():  # other projects have other checks
        whole = {cut.lines for cut in found}
        found += [cut for cut in enforced.cuts(checks, document) if cut.lines not in whole]
    return sorted(found, key=lambda cut: cut.lines.start)


def _ask(name: str, cut: Cut) -> bool:
    terminal.show([f"\n{name}:{cut.lines.start + 1}", *(f"  {line}" for line in cut.text.splitlines())])
    return terminal.agrees(f"Cut this, since {cut.why}?")


def _take(root: Path, file: Path, draft: Path, *, write: bool) -> Said:
    document, name = Document.read(file), str(file.relative_to(root))
    shorter = Document.read_any(draft).saved_like(document)
    if lost := facts.missing(document, shorter, root):
        lines = [f"{draft} lacks {count(len(lost), 'thing')} of {name}, so nothing was written:"]
        lines += [f"{name}:{each.line} {each.kind}: {_brief(each.text)}" for each in lost]
        return Said({"path": name, "missing": [each._asdict() for each in lost]}, lines, failed=True)
    if not shorter.text.strip("\ufeff \t\r\n"):
        raise Error(f"{draft} is empty, so nothing was written")
    if len(shorter.text.encode()) >= len(document.text.encode()):
        raise Error(f"{draft} is no shorter than {name}, so nothing was written")
    said = _replace(root, file, document, shorter, write=write)
    caveat = "Nothing is missing, going by words and by English prohibitions. Read the diff for its meaning."
    return Said(said.data | {"missing": []}, [*said.lines, caveat])


def _replace(root: Path, file: Path, document: Document, shorter: Document, *, write: bool) -> Said:
    name, before, after = str(file.relative_to(root)), document.text.encode(), shorter.text.encode()
    backup = Backups(root).replace(file, before, after) if write and after != before else None
    diff = [
        line.rstrip("\r\n") for line in difflib.unified_diff(document.lines, shorter.lines, name, name, n=0)
    ]
    summary = f"{len(before):,} to {len(after):,} bytes, saving {1 - len(after) / (len(before) or 1):.1%}"
    lines = [f"{name}: {summary}" if diff else f"{name}: no wording can safely be shortened"]
    data = {"path": name, "before": len(before), "after": len(after), "diff": "\n".join(diff)}
    return Said(
        data | {"backup": backup and str(backup)},
        [*lines, "`--restore` undoes this"] if backup else [*diff, *lines],
    )


def _restore(root: Path, file: Path) -> Said:
    Backups(root).restore(file)
    return Said({"restored": str(file.relative_to(root))}, [f"restored: {os.path.relpath(file)}"])


def _cut_line(name: str, cut: Cut) -> str:
    return f'{name}:{cut.lines.start + 1} {cut.bytes:,} bytes, "{_brief(cut.text)}": {cut.why}'


def _brief(text: str) -> str:
    return clipped(" ".join(text.split()), SHOWN_CHARACTERS)


def _advice(savings: Sequence[Saving]) -> Iterator[str]:
    if savings:
        yield "\nLarger savings, for you to judge:"
    yield from (
        f"{each.path}:{each.line} {each.bytes:,} bytes: {each.why}" for each in savings[:SHOWN_SAVINGS]
    )
    if savings[SHOWN_SAVINGS:]:
        yield f"and {len(savings) - SHOWN_SAVINGS} more, which --format json lists"
    if any(each.kind == "repeated" for each in savings):
        yield "Where different agents read the two files, an import such as `@AGENTS.md` lets one copy go."
