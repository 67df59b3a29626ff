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
    r"\s*(cat|cd|cut|date|diff|du|echo|file|grep|head|jq|ls|nl|pwd|rg|stat|tail|tr|tree|uniq|wc|which"
    r"|(sed -n|awk)(?!.* -i)|sort(?!.* -o)|find(?!.* -(delete|exec|ok|fp))"
    r"|git (-C \S+ |--no-pager )*(blame|branch|diff|fetch|grep|log|ls-files|remote|rev-parse|show|status)"
    r"|gh (issue|pr|run) (checks|diff|list|status|view)"
    r"|(uv run |\S*python3? -m |\S*/)?(pytest|mypy)(?!.* --\S*(update|regen|snapshot))|(cargo|go) (test|vet))"
    r"(\s[^>`(]*)?"
)
ADDS_WORK_TREE = re.compile(r"\bworktree add (?:(?:-[bB]|--reason) \S+ |-\S+ )*[\"']?([^\s\"';&|]+)")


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
    """When unsure it says no. The session is then judged on every change, as if no other shared the tree."""
    parts = re.split(r"[;&|\n]+", HARMLESS.sub("_", command))
    return all(READS.fullmatch(part) for part in parts if part.strip())


def _named(root: str, event: Event) -> Iterator[str]:
    """The repository's other work trees to which the command has a path, and those that it adds."""
    for other in checkouts.others(root):
        relative = os.path.relpath(other, os.path.realpath(event.folder))
        ways = [other] if relative.endswith("..") else [other, relative]
        # A work tree may lie inside the main checkout.
        rest = event.command.replace(root, "") if root.startswith(other) else event.command
        starts = re.findall(r"([^\s\"'=]*[\w-])\*", rest)  # of globs
        if re.search(rf"(?<![\w-])({'|'.join(map(re.escape, ways))})(?![\w.-])", rest) or any(
            way.startswith(start) for way in ways for start in starts
        ):
            yield other
    for path in ADDS_WORK_TREE.findall(event.command):
        yield os.path.realpath(os.path.join(event.folder, os.path.expanduser(path)))
