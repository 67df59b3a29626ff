"""lint: is the code badly written?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_lint.go import GolangciLint, GoVet
from narness_lint.python import Flake8, Ruff
from narness_lint.rust import Clippy
from narness_lint.typescript import BiomeLint, ESLint


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code free of what a linter objects to?"
    return [
        Checkpoint("lint", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=30)
    ]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [Ruff(), Flake8(), Clippy(), GolangciLint(), GoVet(), ESLint(), BiomeLint()]
