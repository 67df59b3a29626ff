"""What happened in a session, for `narness session`. It holds findings, and nothing that anybody typed."""

import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from narness.system import sessions
from narness.system.display import clipped
from narness.system.errors import Error
from narness.system.state import Data, State, of_session

if TYPE_CHECKING:
    from narness.gate.report import Report
    from narness.reports.items import Item

FILE = "record.json"
VERSION = 1
MOST_ITEMS = 500  # of a kind
TEXT_CHARACTERS = 600


class Record:
    def __init__(self, session: str) -> None:
        self._session = session

    def started(self, root: str) -> None:
        with self._of(root):
            pass

    def denied(self, root: str, guard: str, why: str) -> None:
        with self._of(root) as own:
            _block(
                own, {"key": f"{guard} {why}", "path": "", "line": 0, "rule": guard, "text": why}, "command"
            )

    def edited(self, root: str, paths: Collection[str], report: "Report") -> None:
        """An edit's check speaks only of its own files, and not of the tests."""
        from narness.reports import items

        with self._of(root) as own:
            found = [_stored(each) for each in items.of(report)]
            keys = {each["key"] for each in found}
            kept = [
                each
                for each in own["open"]
                if each["key"] not in keys and not (each["path"] in paths and each["moment"] == "edit")
            ]
            own["open"] = [*kept, *({**each, "moment": "edit"} for each in found)][-MOST_ITEMS:]
            own["stop"] = own["stop"] and {**own["stop"], "edited_since": True}
            for each in (each for each in found if each["kind"] == "red"):
                _block(own, each, "edit")

    def stopped(self, root: str, report: "Report", *, held: bool) -> None:
        from narness.reports import items

        with self._of(root) as own:
            found = [_stored(each) for each in items.of(report)][:MOST_ITEMS]
            own["open"] = [{**each, "moment": "stop"} for each in found]
            own["stop"] = {"verdict": report.verdict, "held": held, "edited_since": False}
            own["tests"] = [
                {
                    "project": result.project,
                    "tool": result.tool,
                    "status": result.status,
                    "note": clipped(result.reason or "", TEXT_CHARACTERS),
                    "files": list(result.details.tests[:MOST_ITEMS]),
                }
                for result in report.results
                if result.checkpoint == "test"
            ]
            if report.verdict == "pass":
                own["passed"] = [own["open"], own["tests"]]
            for each in (each for each in found if held and each["kind"] == "red"):
                _block(own, each, "stop")

    def came_back(self, root: str) -> None:
        """The work tree is again as it was when it last passed, or when the session began."""
        with self._of(root) as own:
            own["open"], own["tests"] = own["passed"]
            own["stop"] = {"verdict": "pass", "held": False, "edited_since": False}

    @contextmanager
    def _of(self, root: str) -> Iterator[Data]:
        """A record that cannot be kept must not change what a hook answers."""
        with suppress(Error), ExitStack() as held:
            data: Data = {}
            with suppress(Error):
                data = (
                    held.enter_context(_state(of_session(self._session)).updating()) if self._session else {}
                )
            data |= {"id": self._session, "started": data.get("started", time.time()), "updated": time.time()}
            blank: Data = {"blocked": [], "open": [], "tests": [], "stop": None, "passed": [[], []]}
            yield data.setdefault("work_trees", {}).setdefault(root, blank)


def find(root: str, name: str | None) -> Data:
    """The record of the session whose id starts so, or else of the last one in a work tree."""
    found = [data for folder in Path(sessions.home()).glob("*") if (data := _state(folder).read())]
    if name is None:
        here = [data for data in found if root in data["work_trees"]]
        if not here:
            raise Error(f"no agent's session is on record for {root}: `narness doctor` checks the hooks")
        return max(here, key=lambda data: data["updated"])
    named = [data for data in found if data["id"] == name] or [
        data for data in found if data["id"].startswith(name)
    ]
    if len(named) != 1:
        raise Error(f"{len(named) or 'no'} sessions on record have an id that starts with `{name}`")
    return named[0]


def _state(folder: Path) -> State:
    return State(folder / FILE, version=VERSION)


def _stored(item: "Item") -> dict[str, Any]:
    text = clipped(item.text, TEXT_CHARACTERS)
    return {
        "key": item._replace(text=text).key,
        "kind": item.kind,
        "path": item.path,
        "line": item.line,
        "rule": item.rule,
        "text": text,
    }


def _block(own: Data, item: Data, moment: str) -> None:
    known = next((each for each in own["blocked"] if each["key"] == item["key"]), None)
    if known:
        known["times"] += 1
    elif len(own["blocked"]) < MOST_ITEMS:
        own["blocked"].append({**item, "kind": "red", "moment": moment, "times": 1})
