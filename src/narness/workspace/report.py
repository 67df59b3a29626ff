"""What a clone tells its workspace of the use of rules and filters. It sends only counts and names."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from narness.brevity.trim.feedback import Tally
from narness.rules import link, secrets, usage
from narness.system import files
from narness.system.state import Data
from narness.workspace.connection import Connection

FILTER_COUNTS = ("uses", "saved")
LARGEST = 2**31 - 1  # of the counts that the server takes


def start_counting(root: Path, data: Data) -> None:
    """The uses of a filter before the link are not the workspace's."""
    accounts = Tally(root).read()["filters"]
    for key in FILTER_COUNTS:
        data.setdefault("marks", {})[f"filter {key}"] = {id: own[key] for id, own in accounts.items()}


class Report(NamedTuple):
    root: Path
    data: Data  # the link's, where it marks how far it has reported
    server: Connection

    def send(self) -> None:
        tally = Tally(self.root).read()
        self._send_rules()
        self._send_filters(tally["filters"])
        if self.data["report_misses"] and (misses := self._misses(tally["misses"])):
            self.server.call("POST", "/misses", misses)

    def _send_rules(self) -> None:
        counts = usage.counts(self.root)
        totals = {
            id: {use: counts[use].get(id, 0) for use in usage.USES}
            for id in self.data["pulled"]["rules"]
            if any(id in each for each in counts.values())
        }
        if totals and (digest := files.digest(json.dumps(totals))) != self.data.get("reported"):
            self.server.call("PUT", "/usage", {"clone": self.data["clone"], "rules": totals})
            self.data["reported"] = digest

    def _send_filters(self, accounts: Data) -> None:
        pulled = link.filters(self.root).read()
        own = [table["id"] for table in pulled["filters"]]
        # A server that says nothing of its built-in filters is too old to count uses.
        if pulled["built_in"]:
            risen = {
                id: {key: self._unreported(f"filter {key}", id, accounts[id][key]) for key in FILTER_COUNTS}
                for id in accounts.keys() & {*own, *pulled["built_in"]}
            }
            if used := {id: counts for id, counts in risen.items() if counts["uses"]}:
                self.server.call("POST", "/filter-usage", {"filters": used})
        for id in own:
            for _ in range(self._unreported("complaints", id, accounts.get(id, {}).get("complaints", 0))):
                self.server.call("POST", "/complain", {"rule_id": id})

    def _misses(self, accounts: Data) -> list[dict[str, Any]]:
        """Only the names of commands leave the machine: no argument, and no output."""
        found = [
            {
                "command": secrets.redacted(name),
                **{key: self._unreported(key, name, own[key]) for key in ("uses", "characters")},
            }
            for name, own in accounts.items()
        ]
        return [each for each in found if each["uses"]]

    def _unreported(self, kind: str, name: str, count: int) -> int:
        """How far a count has risen since it was last asked for. A report that is lost is not repeated."""
        marks = self.data.setdefault("marks", {}).setdefault(kind, {})
        risen, marks[name] = count - marks.get(name, 0), count
        return int(min(max(risen, 0), LARGEST))
