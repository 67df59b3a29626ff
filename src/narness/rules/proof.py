"""Trying a rule's check: on its own examples, and on the repository as it is."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from narness.gate.registry import registry
from narness.guards import configured
from narness.model.config import Invariant
from narness.model.finding import Finding
from narness.rules.model import Rule, RuleCheck
from narness.system import files, schema, shell
from narness.system.errors import Error


def prove(rule: Rule, engine: Callable[[str], Callable[[str], object]] | None = None) -> None:
    """Raises Error unless the check, if there is one, fires on the bad example and not on the good.

    `engine` compiles the check's regex, in place of the gate's own.
    """
    if not (check := rule.check):
        return
    if check.language:
        schema.expect_known(check.language, registry().languages, "language")
    search = engine(f"(?m){check.regex}") if engine and check.regex else None
    examples = (check.bad, check.good)
    if guard := rule.guard():
        fired = {code for code in examples if configured.meets(guard, shell.calls(code), search)}
    elif search:
        fired = set(filter(search, examples))
    else:
        fired = _firing(rule, check)
    if check.bad not in fired:
        raise Error(f"the check does not fire on its bad example, `{check.bad}`")
    if check.good in fired:
        raise Error(f"the check fires on its good example, `{check.good}`")


def findings(root: Path, invariant: Invariant) -> list[Finding]:
    from narness.gate import run  # a sync has two seconds, and never comes here
    from narness.gate.request import Request, Scope

    request = Request(root, Scope(everything=True), only=("invariants",), trying=invariant, cache=False)
    results = run.check(request).results
    if failed := next((result for result in results if result.status == "error"), None):
        raise Error(failed.reason)
    return [each for result in results for each in result.findings if each.rule == invariant.id]


def _firing(rule: Rule, check: RuleCheck) -> set[str]:
    language = registry().languages.get(check.language or "")
    examples = {}
    for name, code in (("bad", check.bad), ("good", check.good)):
        suffix = language.suffixes[0] if language else ".txt"
        examples[f"{name}{suffix}"] = (code, code)
        if language and check.pattern:  # a bare expression is no file in every language
            examples[f"{name}_in_context{suffix}"] = (code, language.loaded().pattern_context(code)[0])
    invariant = Invariant(rule.id, "-", "-", check.language, check.pattern, check.regex)
    with tempfile.TemporaryDirectory(prefix="narness-") as folder:
        for name in ("narness.toml", *(language.manifests[:1] if language else ())):
            files.write(Path(folder, name), b"{}" if name.endswith(".json") else b"")
        for name, (_, content) in examples.items():
            files.write(Path(folder, name), f"{content}\n".encode())
        return {examples[each.path][0] for each in findings(Path(folder), invariant)}
