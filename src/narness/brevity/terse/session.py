"""Terse mode within one session: what was chosen there, and what the agent has been told."""

import os
import time

from narness.brevity.terse import levels, wording
from narness.brevity.terse.levels import Mode
from narness.system import files
from narness.system.state import Data, State, of_session

DUPLICATE_SECONDS = 10
UNTOLD = Mode("off", False, "", "")


class Conversation:
    def __init__(self, root: str, session: str, model: str) -> None:
        self.root, self.session, self.model = root, session, model
        self._state = State(of_session(session) / "terse.json")
        # It spares everybody else's prompts the search for a session's state.
        os.makedirs(levels.used_marker(), mode=0o700, exist_ok=True)

    def at_start(self, *, is_subagent: bool) -> str:
        with self._state.updating() as data:
            mode = self._mode(data)
            if not is_subagent:
                data["told"] = mode
        return wording.introduction(mode)

    def for_prompt(self, prompt: str, asked: Data) -> tuple[str, str]:
        """What to tell the agent, and the person."""
        with self._state.updating() as data:
            if not self.session:  # nothing tells this session from the next
                data.clear()
            if asked.get("prose") is True:
                level = self._mode(data).prose
                asked = asked | {"prose": "terse" if level == "off" else level}
            data["chosen"] = data.get("chosen", {}) | asked
            before, mode = Mode(*data.get("told", UNTOLD)), self._mode(data)
            data["told"] = mode
            is_duplicate = _is_duplicate(data, prompt)
        if change := wording.change(before, mode):
            return change, wording.notice(mode) if asked else ""
        return "" if is_duplicate else wording.reminder(mode), ""

    def _mode(self, data: Data) -> Mode:
        if self.model:  # a host may name it only once
            data["model"] = self.model
        return levels.decide(self.root, data.get("chosen", {}), data.get("model", ""))


def _is_duplicate(data: Data, prompt: str) -> bool:
    """The settings and the plugin each bring every prompt."""
    name, route = files.digest(prompt), os.environ.get("CLAUDE_PLUGIN_ROOT")
    last_name, last_route, then = data.get("last", ("", route, 0))
    data["last"] = [name, route, time.time()]
    return bool(name == last_name and route != last_route and time.time() - then < DUPLICATE_SECONDS)
