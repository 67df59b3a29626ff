"""`narness trim stats`, `replay` and `reset`."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from narness.agents.hosts.claude import kind_of_tool
from narness.brevity.trim.feedback import Tally
from narness.brevity.trim.replay import Replay
from narness.brevity.trim.trimmer import Trimmer
from narness.cli.parser import Actions, Said
from narness.system import places, transcripts
from narness.system.display import count, table
from narness.system.errors import Error

SHOWN_MISSES = 15


def main(argv: list[str]) -> int:
    actions = Actions("narness trim", "What trimming saves.")
    actions.add("stats", stats, "show what each filter saved, and the commands that have none")
    parser = actions.add("replay", replay, "measure the saving on your own Claude Code transcripts")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="transcripts, or folders of them")
    parser = actions.add("reset", reset, "turn on again what complaints turned off")
    parser.add_argument("names", nargs="*", metavar="NAME", help="filters or commands; all if none is given")
    return actions.run(argv, root=places.project_root(os.getcwd()))


def stats(args: Namespace) -> Said:
    counts = Tally(Path(args.root)).read()
    filters, misses = _rows(counts["filters"], "filter"), _rows(counts["misses"], "command")
    lines = table([["filter", *_HEADINGS], *map(_cells, filters)]) if filters else []
    if misses:
        lines += [""] * bool(lines) + table(
            [["with no filter", *_HEADINGS], *map(_cells, misses[:SHOWN_MISSES])]
        )
    return Said({"filters": filters, "misses": misses}, lines or ["nothing has been trimmed here yet"])


def replay(args: Namespace) -> Said:
    if not (found := transcripts.find(args.paths)):
        raise Error("no transcripts of Claude Code were found: name a file or a folder")
    played = Replay(Trimmer(args.root), kind_of_tool)
    for file in found:
        played.add(file)
    if not played.characters:
        raise Error(f"no message of Claude Code's is in {found[0]}{' or the others' * (len(found) > 1)}")
    saved = played.saved.total()

    def share(size: int) -> str:
        return f"{size:,} characters, {size / played.characters:.1%} of the whole"

    lines = [
        f"{count(len(found), 'transcript')}: {played.characters:,} characters",
        f"tools' output: {share(played.results)}",
        f"the hook would save {share(saved)}",
        *(f"  {line}" for line in table([[name, f"{size:,}"] for name, size in played.saved.most_common()])),
        f"`narness trim --` on the failing commands would save a further {share(played.with_wrapper)}",
    ]
    data = {"transcripts": len(found), "characters": played.characters, "tool_output": played.results}
    data |= {"saved": saved, "with_wrapper": played.with_wrapper}
    return Said({**data, "share": saved / played.characters, "filters": played.saved}, lines)


def reset(args: Namespace) -> Said:
    names = Tally(Path(args.root)).turn_on(args.names)
    return Said({"reset": names}, [f"on again: {name}" for name in names] or ["nothing of that name was off"])


_HEADINGS = ("uses", "characters", "saved", "complaints", "")


def _rows(accounts: dict[str, Any], noun: str) -> list[dict[str, Any]]:
    keys = ("uses", "characters", "saved", "complaints")
    return [
        {noun: name, **{key: own[key] for key in keys}, "off": own.get("off", False)}
        for name, own in sorted(accounts.items(), key=lambda pair: -pair[1]["characters"])
    ]


def _cells(row: dict[str, Any]) -> list[object]:
    name, uses, characters, saved, complaints, off = row.values()
    return [name, uses, f"{characters:,}", f"{saved / characters:.0%}", complaints, "off" if off else ""]
