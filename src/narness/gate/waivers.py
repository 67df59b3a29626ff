"""Waivers: `narness: allow RULE -- reason` comments, and `[[allow]]` entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from narness.gate import config
from narness.gate.context import Context
from narness.gate.report import Waiver
from narness.model.config import Allow
from narness.model.finding import GATE_WEAKENED, Finding
from narness.system import configuration, globs, schema
from narness.system.errors import Error
from narness.system.syntax import first_line, last_line

COMMENT = re.compile(
    r"(?:#|//|/\*|--|;|%|\*)!?\s*narness:\s*allow\s+(?P<rules>[\w./@:-]+(?:\s*,\s*[\w./@:-]+)*)"
    r"(?:\s+(?:--|\N{EM DASH}|\N{EN DASH})(?!>)(?P<reason>.*))?"
)
APPROVAL = (
    "review it, then run `narness check --accept-waivers`, commit or push with NARNESS_ACCEPT_WAIVERS=1, "
    "or label the pull request `accept-waivers`"
)
CLOSER = re.compile(r"\s*(\*/\}?|-->)\s*$")


@dataclass(frozen=True)
class Comment:
    waiver: Waiver
    reach: range  # its own line; and if it stands alone, down to the next line of code


class Waivers:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._comments: dict[str, list[Comment]] = {}
        self._hidden: dict[Waiver, set[str]] = defaultdict(set)

    def covers(self, finding: Finding) -> bool:
        """A waiver that awaits a person lets an agent stop, and passes nothing else."""
        matching = self._matching(finding)
        for waiver in matching:
            self._hidden[waiver].add(f"{finding.path}:{finding.line} {finding.why}")
        return any(self.context.request.agent or not self._is_pending(waiver) for waiver in matching)

    def explained(self, finding: Finding) -> Finding:
        """The finding, with a word on why a waiver of it does not count."""
        if self._matching(finding):
            return replace(
                finding, fix=f"{finding.rule} is protected, so its waiver needs a person: {APPROVAL}"
            )
        for waiver in (each for each in self._at(finding) if not each.reason):
            form = f"`narness: allow {waiver.rule} -- reason`"
            return replace(
                finding, fix=f"{finding.fix}; the waiver on line {waiver.line} needs a reason: {form}"
            )
        return finding

    def added(self) -> Iterator[Waiver]:
        comments = (waiver for path in self.context.change or () for waiver in self._new_comments(path))
        for waiver in (*comments, *map(self._of_entry, self._new_entries)):
            yield replace(waiver, hides=tuple(sorted(self._hidden[waiver])), pending=self._is_pending(waiver))

    def _matching(self, finding: Finding) -> list[Waiver]:
        entries, comments = (
            list(self.context.config.allow),
            [each for each in self._at(finding) if each.reason],
        )
        if finding.rule == GATE_WEAKENED:  # a waiver left from last time would keep the guard off for good
            entries = self._new_entries
            comments = [each for each in self._new_comments(finding.path) if each.rule == GATE_WEAKENED]
        return comments + [
            self._of_entry(entry)
            for entry in entries
            if entry.rule == finding.rule
            and (entry.path == finding.path or globs.matches([entry.path], finding.path))
        ]

    def _is_pending(self, waiver: Waiver) -> bool:
        if self.context.request.accept_waivers or waiver.rule not in self._protected:
            return False
        return waiver in (*self._new_comments(waiver.path), *map(self._of_entry, self._new_entries))

    @cached_property
    def _protected(self) -> set[str]:
        """As the base has them, so that a change cannot lift its own protection."""
        configs = self.context.base_configs or ([self.context.config] if self.context.base else [])
        return {rule for each in configs for rule in each.waivers.protected}

    def _of_entry(self, entry: Allow) -> Waiver:
        name, text = self._configuration
        line = text.count("\n", 0, max(text.find(entry.reason), 0)) + 1
        return Waiver(entry.rule, name, line, f"{entry.reason} (for {entry.path})")

    @cached_property
    def _configuration(self) -> tuple[str, str]:
        name = self.context.tree.configuration_file
        return name, self.context.tree.text(name)

    def _new_comments(self, path: str) -> Iterator[Waiver]:
        edits = [base.edits.get(path) for base in self.context.bases]
        for comment in self._in(path):
            if comment.waiver.reason and all(edit and comment.waiver.line in edit.lines for edit in edits):
                yield comment.waiver

    @cached_property
    def _new_entries(self) -> list[Allow]:
        entries = list(self.context.config.allow) if self.context.base else []
        for base in self.context.bases if entries else ():
            with suppress(Error):
                _, table = configuration.find(config.base_reader(self.context.tree, base.edits))
                before = [schema.load(Allow, entry) for entry in table.get("allow", [])]
                entries = [entry for entry in entries if entry not in before]
        return entries

    def _at(self, finding: Finding) -> Iterator[Waiver]:
        last = max(finding.end_line or 0, finding.line)
        for comment in self._in(finding.path):
            if (
                comment.waiver.rule == finding.rule
                and finding.line < comment.reach.stop
                and comment.reach.start <= last
            ):
                yield comment.waiver

    def _in(self, path: str) -> list[Comment]:
        if path not in self._comments:
            try:
                self._comments[path] = list(self._read(path))
            except Error:  # the check that needs the file will say that it cannot be read
                self._comments[path] = []
        return self._comments[path]

    def _read(self, path: str) -> Iterator[Comment]:
        text = self.context.tree.text(path)
        if "narness:" not in text:
            return
        lines = text.split("\n")
        commented = self._comment_text(path)
        for number, remark in enumerate(lines, 1) if commented is None else commented.items():
            if found := COMMENT.search(remark):
                last = number
                if not re.search(r"\w", lines[number - 1].partition(found[0])[0]):
                    last += 1
                    while last < len(lines) and lines[last - 1].strip()[:2] == found[0][:2]:
                        last += 1
                reason = CLOSER.sub("", found["reason"] or "").strip()
                for rule in found["rules"].split(","):
                    yield Comment(Waiver(rule.strip(), path, number, reason), range(number, last + 1))

    def _comment_text(self, path: str) -> dict[int, str] | None:
        """By line, in a language that narness can parse: there, a string cannot pass for a comment."""
        for language in self.context.registry.languages.values():
            if language(self.context.tree).speaks(path):
                project = language.loaded()(self.context.tree)
                remarks: dict[int, str] = {}
                for node in project.comments(path):
                    numbers = range(first_line(node), last_line(node) + 1)
                    remarks.update(zip(numbers, node.text().split("\n"), strict=False))
                return remarks
        return None
