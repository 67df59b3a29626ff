"""One run of the gate, once it has been planned."""

from dataclasses import dataclass

from narness.gate.bench import Bench
from narness.gate.case import Case
from narness.gate.plan import Outline, Plan
from narness.gate.report import Part
from narness.gate.waivers import Waivers
from narness.system.process import Leash


@dataclass(frozen=True)
class Hearing:
    """A case that is ready to be judged."""

    case: Case
    bench: Bench
    outline: Outline
    plan: Plan
    elsewhere: Plan  # what other shards run
    leash: Leash
    waivers: Waivers
    part: Part | None
