"""Notes in which work trees a session runs commands that may write, since those fire no edit event."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from narness.agents.events import Answer, Event
from narness.system import checkouts, places

MARKS = "commands"  # in a session's folder: a file for each work tree, as old as the last such command
HARMLESS = re.compile(r"'[^']*'|\"[^\"$`]*\"|\d?>&\d|\d?> */dev/null")
READS = re.compile(
    r"\s*(cat|cd|cut|diff|du|echo|file|grep|head|jq|ls|nl|pwd|rg|stat|tail|tree|wc|which|sed -n(?!.* -i)"
    r"|find(?!.* -(delete|exec|ok|fp))|git (-C \S+ )?(blame|diff|grep|log|ls-files|rev-parse|show|status))"
    r"(\s[^>`(]*)?"
)


def answer(event: Event) -> Answer:
    if (
        event.session
        and not _only_reads(event.command)
        and (root := places.work_tree(os.path.realpath(event.folder)))
    ):
        from narness.system import sessions

        with suppress(OSError):
            os.makedirs(folder := os.path.join(sessions.folder(event.session), MARKS), exist_ok=True)
            for each in (root, *_named(root, event)):
                with open(os.path.join(folder, sessions.name_for(each)), "wb") as mark:
                    mark.write(os.fsencode(each))
    return Answer()


def _only_reads(command: str) -> bool:
    """A wrong no only means that the session answers for all that changes, as one that is alone does."""
    parts = re.split(r"[;&|\n]+", HARMLESS.sub("_", command))
    return all(READS.fullmatch(part) for part in parts if part.strip())


def _named(root: str, event: Event) -> Iterator[str]:
    """The repository's other work trees to which the command has a path."""
    for other in checkouts.others(root):
        relative = os.path.relpath(other, os.path.realpath(event.folder))
        ways = [other] if relative.endswith("..") else [other, relative]
        # A work tree may lie inside the main checkout.
        rest = event.command.replace(root, "") if root.startswith(other) else event.command
        if re.search(rf"(?<![\w-])({'|'.join(map(re.escape, ways))})(?![\w.-])", rest):
            yield other
