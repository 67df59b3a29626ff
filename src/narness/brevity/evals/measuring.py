"""What a snapshot shows. What counts is the skill against "answer concisely", net of its own cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from narness.brevity.evals.snapshot import ARMS, Arm, Snapshot

THRESHOLD = 15.0  # percent
INPUT_WEIGHT = 0.2  # providers commonly charge a fifth as much for an input token
UNITS = {
    "usage": "tokens, as the endpoint counted them",
    "tiktoken": "tokens, as tiktoken's o200k_base estimates them",
    "bytes": "bytes, since no count of tokens was to be had",
}
TITLES = {"none": "no instruction", "concise": '"answer concisely"', "skill": "the skill"}


class Row(NamedTuple):
    input: float  # means for one answer
    output: float
    answers: int
    complete: int  # answers that hold all their prompt's facts
    cut: int


@dataclass(frozen=True)
class Measurement:
    snapshot: Snapshot
    is_current: bool  # the skill still has the text that was tried
    threshold: float = THRESHOLD
    input_weight: float = INPUT_WEIGHT

    def row(self, arm: Arm) -> Row:
        prompts = {prompt.id: prompt for prompt in self.snapshot.prompts}
        own = [each for each in self.snapshot.samples if each.arm == arm]
        complete = sum(
            bool(each.text.strip()) and not prompts[each.prompt].lacking(each.text) for each in own
        )
        means = fmean(each.input for each in own), fmean(each.output for each in own)
        return Row(*means, len(own), complete, sum(each.cut for each in own))

    def saving(self, against: Arm, input_weight: float) -> float:
        """In percent of the other arm's output."""
        skill, other = self.row("skill"), self.row(against)
        saved = other.output - skill.output - input_weight * (skill.input - other.input)
        return 100 * saved / other.output if other.output else 0

    def failures(self) -> Iterator[str]:
        skill, control = self.row("skill"), self.row("concise")
        if (net := self.saving("concise", self.input_weight)) < self.threshold:
            yield f"the net saving of {net:.1f}% is under the threshold of {self.threshold:g}%"
        if not skill.complete or skill.complete / skill.answers < control.complete / control.answers:
            yield f"the skill loses facts: {', '.join(self._lost()[:5]) or 'its answers are empty'}"
        if skill.cut:
            yield f"{skill.cut} of the skill's answers were cut off, which hides their length"
        if not self.is_current:
            yield "the skill has changed since this snapshot: collect a new one"

    def data(self) -> dict[str, Any]:
        about = {key: getattr(self.snapshot, key) for key in ("skill", "model", "date", "unit")}
        return about | {
            "arms": {arm: self.row(arm)._asdict() for arm in ARMS},
            "saving": self.saving("concise", 0),
            "net_saving": self.saving("concise", self.input_weight),
            "failures": list(self.failures()),
        }

    def markdown(self) -> Iterator[str]:
        snapshot, failures = self.snapshot, list(self.failures())
        yield from (f"### {_plain(snapshot.skill)} on {_plain(snapshot.model)}, {snapshot.date}", "")
        yield from ("| Arm | Input | Output | Answers with every fact | Cut off |", "| --- |" + " ---: |" * 4)
        for arm in ARMS:
            row = self.row(arm)
            sizes = f"{row.input:.0f} | {row.output:.0f}"
            yield f"| {TITLES[arm]} | {sizes} | {row.complete} of {row.answers} | {row.cut} |"
        yield from ("", f"Means for one answer, in {UNITS[snapshot.unit]}.", "")
        yield (
            f"Against {TITLES['concise']} the skill saves {self.saving('concise', 0):.1f}% of the output, "
            "and "
            f"**{self.saving('concise', self.input_weight):.1f}% net** of its own input, which counts "
            f"{self.input_weight:g} times. Against no instruction: "
            f"{self.saving('none', self.input_weight):.1f}% net."
        )
        yield from ("", f"**Failed:** {_plain('; '.join(failures))}." if failures else "**Passed.**")

    def _lost(self) -> list[str]:
        answers = [each for each in self.snapshot.samples if each.arm == "skill"]
        return sorted(
            {
                f"{fact} ({prompt.id})"
                for prompt in self.snapshot.prompts
                for each in answers
                if each.prompt == prompt.id
                for fact in prompt.lacking(each.text)
            }
        )


def _plain(text: str) -> str:
    """A snapshot can come from a pull request, and this goes into a comment."""
    return re.sub(r"[\\`*_\[\]<>|#&!]", r"\\\g<0>", " ".join(text.split())).replace("@", "@&#8203;")
