"""format: is the code in the fixed style?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_format.go import Gofmt
from narness_format.python import Black, RuffFormat
from narness_format.rust import Rustfmt
from narness_format.typescript import BiomeFormat, Prettier


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Is the code in the fixed style?"
    return [
        Checkpoint("format", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=10)
    ]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [RuffFormat(), Black(), Rustfmt(), Gofmt(), Prettier(), BiomeFormat()]
