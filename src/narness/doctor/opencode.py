"""Whether OpenCode would load a plugin that passes on every event that narness needs."""

import os
from collections.abc import Iterator
from pathlib import Path

from narness.agents.hosts.opencode import HOST
from narness.doctor.diagnosis import Diagnosis
from narness.model.config import Config
from narness.setup import git_hooks, opencode_plugin
from narness.setup.receipt import Receipt

INIT = "run `narness init --agent opencode`"
SWITCHES = ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG")


def examine(root: Path, config: Config | None) -> Iterator[Diagnosis]:
    where = HOST.settings
    if not (text := git_hooks.content(root / where)):
        if HOST.name in Receipt.load(root).agents:
            why = "`narness init` set up OpenCode's plugin here, and it is gone"
            yield Diagnosis(
                "problem", where, "missing-event", why, f"{INIT}; if that was meant, add `--uninstall`"
            )
    elif switch := next(
        (each for each in SWITCHES if os.environ.get(each, "").lower() in ("1", "true")), None
    ):
        why = f"{switch} is set, so OpenCode loads no plugin of this project"
        yield Diagnosis("problem", HOST.title, "hooks-disabled", why, "unset it")
    elif not opencode_plugin.is_untouched(text):
        why = "it is not as narness wrote it, so doctor cannot tell what it does"
        yield Diagnosis("warning", where, "edited-hook", why, f"delete it, and {INIT}")
    elif config and any(opencode_plugin.keep(root, opencode_plugin.source(config, root))):
        why = "it was written for other settings, or by another version of narness"
        yield Diagnosis("warning", where, "missing-event", why, INIT)
    else:
        yield Diagnosis("ok", HOST.title, "hooks", f"calls narness through {where}")
