"""invariants: does the code obey the rules that no linter has?"""

from narness.api import AnyCheck, Checkpoint, Config, hookimpl, installed_languages
from narness_invariants.check import Invariants, InvariantsOptions
from narness_invariants.generated import GeneratedFiles
from narness_invariants.new_files import NewFiles
from narness_invariants.secrets import Secrets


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
    """One check for each language that has rules, whichever plugin brought it, and those of every file."""
    built_in = [name for name, each in installed_languages().items() if each.built_in_rules]
    own = dict.fromkeys(rule.language for rule in config.invariants if rule.language not in built_in)
    rules = (Invariants(language, config) for language in (*(own or [None]), *built_in))
    return [*rules, Secrets(), NewFiles(), GeneratedFiles()]
