"""One run of the gate, once it has been planned."""

from dataclasses import dataclass

from narness.gate.context import Context
from narness.gate.jobs import Jobs
from narness.gate.plan import Outline, Plan
from narness.gate.report import Part
from narness.gate.waivers import Waivers
from narness.system.process import Supervisor


@dataclass(frozen=True)
class PlannedRun:
    """All that a run needs to start its checks."""

    context: Context
    jobs: Jobs
    outline: Outline
    plan: Plan
    elsewhere: Plan  # what other shards run
    supervisor: Supervisor
    waivers: Waivers
    part: Part | None
