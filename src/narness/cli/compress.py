"""`narness compress`."""

import difflib
import os
from collections.abc import Iterator
from pathlib import Path

from narness.brevity.compress import advice, loaded, shortening
from narness.brevity.compress.advice import Saving
from narness.brevity.compress.backups import Backups
from narness.brevity.compress.document import Document
from narness.cli.parser import Parser, Said, add_format
from narness.system import places
from narness.system.display import table

SHOWN_SAVINGS = 15


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="narness compress", description="Shorten an instruction file's prose, and keep its meaning."
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="show a diff, and write nothing")
    add("--check", action="store_true", help="exit 1 if it could be shorter")
    add("--restore", action="store_true", help="undo the last compression, unless the file was edited since")
    add("--list", action="store_true", help="the files that agents load at every start, by size")
    add_format(parser)
    args = parser.parse_args(argv)
    if args.list == bool(args.file):
        parser.error("give either FILE or --list")
    if args.list:
        return listing(Path(places.project_root(os.getcwd()))).deliver(args.format)
    file = args.file.resolve()
    root = Path(places.project_root(str(file.parent)))
    if args.restore:
        Backups(root).restore(file)
        return Said({"restored": _name(root, file)}, [f"restored: {args.file}"]).deliver(args.format)
    said = compress(root, file, write=not (args.dry_run or args.check))
    return said._replace(failed=args.check and bool(said.data["diff"])).deliver(args.format)


def compress(root: Path, file: Path, *, write: bool, confined: bool = False) -> Said:
    document, name = Document.read(file), _name(root, file)
    shorter = Document(shortening.shortened(document))
    before, after = document.text.encode(), shorter.text.encode()
    backup = Backups(root).replace(file, before, after) if write and after != before else None
    diff = [
        line.rstrip("\r\n") for line in difflib.unified_diff(document.lines, shorter.lines, name, name, n=0)
    ]
    summary = f"{len(before):,} to {len(after):,} bytes, saving {1 - len(after) / (len(before) or 1):.1%}"
    lines = [f"{name}: {summary}" if diff else f"{name}: no wording can safely be shortened"]
    lines = [*lines, "`--restore` undoes this"] if backup else [*diff, *lines]
    others = {_name(root, each): own for each, own in loaded.documents(root, confined=confined).items()}
    larger = [each for each in advice.larger_savings(root, others | {name: document}) if each.path == name]
    data = {"path": name, "before": len(before), "after": len(after), "diff": "\n".join(diff)}
    data |= {"backup": backup and str(backup), "advice": [each._asdict() for each in larger]}
    return Said(data, [*lines, *_advice(larger)])


def listing(root: Path, *, confined: bool = False) -> Said:
    documents = {_name(root, file): each for file, each in loaded.documents(root, confined=confined).items()}
    sizes = {name: len(document.text.encode()) for name, document in documents.items()}
    larger = advice.larger_savings(root, documents)
    rows = table([(f"{size:>7,} bytes", name) for name, size in sizes.items()])
    data = {"files": [{"path": name, "bytes": size} for name, size in sizes.items()]}
    lines = [*rows, *_advice(larger)] or ["no agent loads an instruction file here"]
    return Said({**data, "advice": [each._asdict() for each in larger]}, lines)


def _advice(savings: list[Saving]) -> Iterator[str]:
    if savings:
        yield "\nLarger savings, for you to judge:"
    yield from (
        f"{each.path}:{each.line} {each.bytes:,} bytes: {each.why}" for each in savings[:SHOWN_SAVINGS]
    )
    if savings[SHOWN_SAVINGS:]:
        yield f"and {len(savings) - SHOWN_SAVINGS} more, which --format json lists"


def _name(root: Path, file: Path) -> str:
    return str(file.relative_to(root) if file.is_relative_to(root) else file)
