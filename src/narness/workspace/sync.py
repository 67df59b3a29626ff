"""One exchange with the workspace: push, pull, report."""

import json
from pathlib import Path
from typing import Any

from narness.brevity.trim.feedback import Tally
from narness.model.trim import Filter
from narness.rules import link, receipts, secrets, storage, usage
from narness.rules.model import Rule
from narness.system import files, schema
from narness.system.errors import Error
from narness.system.state import Data
from narness.workspace import linking
from narness.workspace.connection import Busy, Connection, Denied, Refused, Unreachable
from narness.workspace.outbox import Outbox


def run(root: Path, *, wait: bool = True, **changes: object) -> None:
    """Raises Error if it could not finish. What it did until then stands."""
    with linking.locked(root, wait=wait):
        if not (data := link.state(root).read()):
            raise Error("this clone is linked to no workspace: `narness rules link URL` does that")
        link.last_attempt(root).touch()
        try:
            Exchange(root, data, changes).run()
        except (LookupError, TypeError, AttributeError) as error:
            raise Unreachable(f"{data['url']} gave an answer that narness cannot read: {error!r}") from None


class Exchange:
    def __init__(self, root: Path, data: Data, changes: Data) -> None:
        self.root, self.data, self._last_pin = root, data | changes, data["pin"]
        self.server = Connection(data["url"], data["token"])
        self.outbox = Outbox(root)

    def run(self) -> None:
        was_denied = self.data["denied"]
        try:
            linking.adopt(self.root, self.data, self.server.call("GET", "/workspace"))
            self.data["denied"] = False
            self._push()
            self._pull_rules()
            self._pull_filters()
            self._learn_decisions()
            self._report()
        except Refused:
            self.data["pin"] = self._last_pin  # as for a revision that does not exist
            raise
        except Denied as error:
            linking.stop_delivery(self.root, self.data)
            if not was_denied:
                receipts.tell(
                    self.root, f"{error}, so its rules no longer apply here: link again with a new one"
                )
            self.data["denied"] = True
            raise
        finally:
            with link.state(self.root).updating() as stored:
                stored |= self.data

    def _push(self) -> None:
        for item in self.outbox.items():
            rule = item["rule"] if self.data["workspace"]["send_quotes"] else {**item["rule"], "evidence": []}
            try:
                sent = {"key": item["key"], "repository": self.data["repository"], "rule": rule}
                self.outbox.accept(item, self.server.call("POST", "/proposals", sent)["id"])
            except Refused as error:
                self.outbox.take_back(item)
                receipts.tell(
                    self.root, f"the workspace refused `{rule['id']}`, which is a draft again: {error}"
                )
            except Busy:
                return

    def _pull_rules(self) -> None:
        """Only what differs is written, so that the catalogue's cache of the rest holds."""
        pulled, repository = storage.pulled(self.root), self.data["repository"]
        revision = self.data["workspace"]["revision"] if self.data["pin"] is None else self.data["pin"]
        last = self.data["pulled"] or {"revision": None, "rules": {}, "pending": {}}
        tables = {"pending": list(self.server.pages("/proposals", "proposals", repository=repository))}
        if revision != last["revision"] or not all(pulled.file(id).exists() for id in last["rules"]):
            tables["rules"] = list(
                self.server.pages("/team-rules", "rules", repository=repository, revision=revision)
            )
        now = last | {
            kind: {each["id"]: files.digest(each) for each in listed} for kind, listed in tables.items()
        }
        self.data["pulled"] = None  # if this fails, the folder is not whole
        for kind, listed in tables.items():
            for table in listed:
                if (
                    last[kind].get(table["id"]) != now[kind][table["id"]]
                    or not pulled.file(table["id"]).exists()
                ):
                    pulled.save(Rule.from_table(table))
        for file in pulled.folder.glob("*.toml"):
            if file.stem not in now["rules"] and file.stem not in now["pending"]:
                file.unlink()
        self.data["pulled"] = now | {"revision": revision}

    def _pull_filters(self) -> None:
        own = [each for each in self.server.call("GET", "/rules") if not each["built_in"]]
        tables = [{key: each[key] for key in Filter._fields} for each in own]
        for table in tables:
            schema.load(Filter, table, "a filter")
        with link.filters(self.root).updating() as data:
            data["filters"] = tables

    def _learn_decisions(self) -> None:
        awaited = sorted(set(self.outbox.awaited().values()) - set(self.data["pulled"]["pending"]))
        for table in self.server.call("GET", "/proposals", id=awaited[:100])["proposals"] if awaited else ():
            if not (rule := Rule.from_table(table)).is_open:
                receipts.tell(self.root, receipts.fate(rule))
                self.outbox.settle(rule.id)

    def _report(self) -> None:
        counts = usage.counts(self.root)
        totals = {
            id: {use: counts[use].get(id, 0) for use in usage.USES}
            for id in self.data["pulled"]["rules"]
            if any(id in each for each in counts.values())
        }
        if totals and (digest := files.digest(json.dumps(totals))) != self.data.get("reported"):
            self.server.call("PUT", "/usage", {"clone": self.data["clone"], "rules": totals})
            self.data["reported"] = digest
        tally = Tally(self.root).read()
        for table in link.filters(self.root).read()["filters"]:
            for _ in range(
                self._unreported("complaints", table["id"], tally["filters"].get(table["id"], {}))
            ):
                self.server.call("POST", "/complain", {"rule_id": table["id"]})
        if self.data["report_misses"] and (misses := self._misses(tally["misses"])):
            self.server.call("POST", "/misses", misses)

    def _misses(self, accounts: Data) -> list[dict[str, Any]]:
        """Only the names of commands leave the machine: no argument, and no output."""
        found = [
            {
                "command": secrets.redacted(name),
                **{key: self._unreported(key, name, own) for key in ("uses", "characters")},
            }
            for name, own in accounts.items()
        ]
        return [each for each in found if each["uses"]]

    def _unreported(self, key: str, name: str, account: Data) -> int:
        """How far a count has risen since it was last asked for. A report that is lost is not repeated."""
        marks = self.data.setdefault("marks", {}).setdefault(key, {})
        risen = account.get(key, 0) - marks.get(name, 0)
        marks[name] = account.get(key, 0)
        return int(max(risen, 0))
