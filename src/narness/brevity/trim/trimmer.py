"""Trimming for one project: its settings and filters, the saved copy and the counts."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from narness.brevity.trim import feedback, filters, saved, settings
from narness.brevity.trim.filters import FilterSet, Reader
from narness.brevity.trim.shortening import Output
from narness.model.trim import Filter
from narness.rules import link
from narness.system import schema
from narness.system.errors import Error
from narness.system.limits import OUTPUT_BYTES
from narness.system.state import Data

# For the tools of an agent that are not a shell.
BY_TOOL = {
    "search": Filter("search", command=".", content=True, fold=False),
    "fetch": Filter("fetch", command=".", content=True),
    "subagent": Filter("subagent", command=".", content=True),
}


class Trimmer:
    def __init__(self, root: str, session: str = "") -> None:
        self.sizes = settings.load(root)
        self.session = session
        self.tally = feedback.Tally(Path(root))
        self.notices: list[str] = []  # for the person

    @cached_property
    def filter_sets(self) -> list[FilterSet]:
        """Most output is short, and needs no filter."""
        built_in = filters.built_in()
        kept = [each for each in built_in.filters if self._status(each) != "rejected"]
        return [
            FilterSet(self.sizes.filters, filters.timed_engine),
            FilterSet(
                [schema.load(Filter, each) for each in self._pulled.get("filters", [])], filters.timed_engine
            ),
            built_in._replace(filters=kept),
        ]

    @cached_property
    def _pulled(self) -> Data:
        return link.filters(self.tally.root).read()

    def _status(self, filter: Filter) -> str | None:
        """What the workspace, if there is one, has decided about a built-in filter."""
        return (
            self._pulled.get("built_in", {}).get(filter.id) if filter in filters.built_in().filters else None
        )

    def trim(self, output: Output, command: str, *, tool: str = "shell", failed: bool = False) -> str | None:
        """None if the output is to pass as it is. The caller passes it so on any exception, too."""
        if output.size > OUTPUT_BYTES or not output.is_long_text(self.sizes.threshold):
            return None
        reader = self.reader(output, command, tool)
        account = ("filters", reader.filter.id)
        if reader.filter is filters.GENERAL:
            account = ("misses", feedback.name_of(command))
        if self.tally.is_off(account) or self._status(reader.filter) == "off":
            return None
        file = saved.path_for(output.data)
        text, size = output.shortened(reader, self.sizes, failed=failed, saved_as=str(file))
        if text is not None:
            saved.save(output.data, file)
        last = (
            None
            if text is None
            else {"command": command, "session": self.session, "file": str(file), "size": output.size}
        )
        with suppress(Error):  # the counts matter less than the result
            self.tally.count(account, size, size if text is None else len(text), last)
        return text

    def reader(self, output: Output, command: str, tool: str) -> Reader:
        if tool in BY_TOOL:
            return Reader(BY_TOOL[tool])
        return filters.choose(self.filter_sets, command, output.first_line)

    def observe(self, call: str, size: int | None = None) -> None:
        with suppress(Error):
            if name := self.tally.observe(self.session, call, size):
                self.notices.append(
                    f"the output of `{name}` is no longer trimmed, since the agent kept going back for the "
                    "rest. `narness trim reset` undoes this."
                )
