"""invariants: does the code obey the rules that no linter has?"""

from narness.api import AnyCheck, Checkpoint, Config, hookimpl
from narness_invariants.check import Invariants, InvariantsOptions, RustInvariants


@hookimpl
def narness_checkpoints() -> list[Checkpoint]:
    return [
        Checkpoint(
            "invariants",
            "Does the code obey the project's own rules?",
            InvariantsOptions,
            moments={"edit": "fast", "commit": "full", "gate": "full"},
            order=40,
        )
    ]


@hookimpl
def narness_checks(config: Config) -> list[AnyCheck]:
    """One check for each language that has rules, whichever plugin brought the language."""
    languages = dict.fromkeys(rule.language for rule in config.invariants if rule.language != "rust")
    checks = [Invariants(language, config) for language in languages or [None]]
    return [*checks, RustInvariants("rust", config)]
