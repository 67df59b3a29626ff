"""The built-in guard: the commands by which a person confirms a rule."""

from collections.abc import Sequence

from narness.system.shell import ShellCall, as_typed

ID = "confirms-a-rule"
WHY = "is a person's decision, which an agent may not take for them"
FIX = "propose with `narness rules propose`, and tell the person that `narness rules review` shows it"

ACTIONS = {"approve", "dismiss", "edit", "learning", "link", "reject", "retire", "review", "send", "unlink"}
OPTIONS = {"--anyway", "--revision", "--send"}


def attempted_by(calls: Sequence[ShellCall]) -> str | None:
    for call in calls:
        words = [word.partition("=")[0] if "--rev" in word else word for word in as_typed(call)]
        if words[:2] != ["narness", "rules"] or len(words) < 3 or {"-h", "--help"} & {*words}:
            continue
        only_looks = words[2] == "review" and {"json", "--format=json"} & {*words}
        if (words[2] in ACTIONS and not only_looks) or OPTIONS & {*words}:
            return f"`narness rules {' '.join([words[2], *sorted(OPTIONS & {*words})])}`"
    return None
