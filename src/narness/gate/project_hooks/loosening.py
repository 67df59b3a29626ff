"""Rule `gate-weakened`, for a change that removes a hook or asks less of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from narness.gate.context import Context
from narness.gate.project_hooks import CONFIG
from narness.gate.project_hooks.findings import line_of
from narness.gate.reruns import described
from narness.model.finding import GATE_WEAKENED, Finding, ways_out
from narness.system.errors import Error
from narness.toolkit.hook_running import entries
from narness.toolkit.hook_running.entries import Entry

OWN_KEYS = ("entry", "args", "files", "exclude", "types", "types_or", "exclude_types", "stages", "always_run")
SHARED_KEYS = ("files", "exclude", "default_stages")


def findings(
    context: Context, hooks: Sequence[Entry], hidden: Callable[[Entry], list[Finding]]
) -> list[Finding]:
    """An error where the base's hook shows what the change hides. Otherwise only a person can tell."""
    text, found = context.tree.text(CONFIG), []
    rewritten: dict[str, list[str]] = {}
    for old in _earlier(context):
        later = [hook for hook in hooks if hook.id == old.id]
        if any(not _differences(old, each) for each in later):
            continue
        if later and later[0].repo == old.repo:  # a new version of the tool is no loosening
            old = replace(old, rev=later[0].rev)
        if failures := hidden(old):
            why = f"this change to the hook {old.id} hides what it finds: {described(failures)}"
            fix = ways_out("put the hook back and fix the code", GATE_WEAKENED, "#" if text else None, CONFIG)
            found.append(Finding(CONFIG, line_of(old.id, text), GATE_WEAKENED, why, fix, about="change"))
        elif later and later[0].get("stages") != ["manual"]:  # test discipline warns of those that are gone
            rewritten.setdefault(", ".join(_differences(old, later[0])), []).append(old.id)
    for keys, ids in rewritten.items():
        why = f"this change alters {keys} for the hook {', '.join(ids)}"
        fix = "if this lets a failure through, undo it and fix the code; otherwise tell the person why"
        found.append(
            Finding(
                CONFIG, line_of(ids[0], text), GATE_WEAKENED, why, fix, severity="warning", about="change"
            )
        )
    return found


def _earlier(context: Context) -> list[Entry]:
    """The base's hooks, if the change's author edited their file."""
    edit = (context.change or {}).get(CONFIG)
    try:
        is_own = edit and all(other.hunks for other in edit.incoming)
        return [hook for hook in entries.read(edit.before) if hook.is_wanted] if edit and is_own else []
    except Error:
        return []


def _differences(old: Entry, new: Entry) -> list[str]:
    def keys() -> Iterator[str]:
        yield from (key for key in OWN_KEYS if old.own.get(key) != new.own.get(key))
        yield from (key for key in SHARED_KEYS if old.top.get(key) != new.top.get(key))

    return [f"`{key}`" for key in dict.fromkeys(keys())]
