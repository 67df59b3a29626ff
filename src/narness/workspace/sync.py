"""One exchange with the workspace: push, pull, report."""

from contextlib import suppress
from pathlib import Path

from narness.model.trim import Filter
from narness.rules import link, receipts, storage
from narness.rules.model import Rule
from narness.system import files, schema
from narness.system.errors import Error
from narness.system.state import Data
from narness.workspace import linking
from narness.workspace.connection import Busy, Connection, Denied, Refused, Unreachable
from narness.workspace.outbox import Outbox
from narness.workspace.report import Report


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
            self._push_repeats()
            self._pull_rules()
            self._pull_filters()
            self._learn_decisions()
            Report(self.root, self.data, self.server).send()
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

    def _push_repeats(self) -> None:
        if ids := self.outbox.repeated():
            with suppress(Refused):  # by a server that is older than the route
                self.server.call("POST", "/repeats", {"repository": self.data["repository"], "rules": ids})
            self.outbox.forget_repeats(ids)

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
            data["built_in"] = dict(self.data["workspace"].get("built_in_filters", {}))

    def _learn_decisions(self) -> None:
        awaited = sorted(set(self.outbox.awaited().values()) - set(self.data["pulled"]["pending"]))
        for table in self.server.call("GET", "/proposals", id=awaited[:100])["proposals"] if awaited else ():
            if not (rule := Rule.from_table(table)).is_open:
                receipts.tell(self.root, receipts.fate(rule))
                self.outbox.settle(rule.id)
