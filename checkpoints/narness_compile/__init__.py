"""compile: does the code compile and type-check?"""

from narness.api import AnyCheck, Checkpoint, hookimpl
from narness_compile.go import GoCompile
from narness_compile.python.mypy import Mypy
from narness_compile.python.pyright import Pyright
from narness_compile.python.ty import Ty
from narness_compile.rust import CargoCheck
from narness_compile.typescript.tsc import Tsc


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    question = "Does the code compile and type-check?"
    return [
        Checkpoint("compile", question, moments={"edit": "fast", "commit": "full", "gate": "full"}, order=20)
    ]


@hookimpl
def narness_checks() -> list[AnyCheck]:
    return [Mypy(), Pyright(), Ty(), CargoCheck(), GoCompile(), Tsc()]
