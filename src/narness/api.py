"""Everything that a plugin may use. Every other module of narness is private.

A name's module is imported when the name is first used, so that a check loads only what it needs.
`api.pyi` gives type checkers the same names.
"""

from importlib import import_module

_NAMES_BY_MODULE = {
    "formats.lcov": "read_lcov",
    "formats.lines": "read_gnu read_tsc",
    "formats.records": "Problem TestResult",
    "formats.sarif": "read_sarif",
    "formats.tap": "read_tap",
    "formats.xml_reports": "read_checkstyle read_cobertura read_junit",
    "gate.registry": "installed_dialects installed_languages",
    "languages.go.checks": "GoBuild GoCheck",
    "languages.go.command": "Go GoPackage",
    "languages.go.project": "GoProject",
    "languages.python.project": "PythonProject",
    "languages.python.tool_settings": "ToolSettings",
    "languages.rust.cargo": "Artifact Cargo expect_component",
    "languages.rust.checks": "CargoBuild",
    "languages.rust.diagnostics": "Diagnostic",
    "languages.rust.project": "RustProject",
    "languages.typescript.biome": "Biome",
    "languages.typescript.project": "TypeScriptProject",
    "model.change": "Change Edit",
    "model.check": ("AnyCheck BuiltIn Check Checkpoint Engine EngineCheck Formatter P Wanted checks_in"),
    "model.code": "looks_like_test",
    "model.config": "Config Invariant Options",
    "model.finding": "Finding GATE_WEAKENED MEND_SYNTAX SYNTAX ways_out",
    "model.hookspec": "hookimpl",
    "model.job": "Job",
    "model.kept": "Kept",
    "model.outcomes": "Instrument TestCase Trial",
    "model.project": (
        "AUXILIARY_FOLDERS CiSteps DATA_FOLDERS PROSE Project Selection "
        "TEST_FOLDERS folders_above is_fixture is_generated join within"
    ),
    "model.suite": "Meter Runner failures selection",
    "model.tree": "Tree",
    "system.child": "Child",
    "system.credentials": "credentials_in without_credentials",
    "system.display": "count some",
    "system.errors": "Error Skip Unavailable",
    "system.files": "decode digest parse_toml read_bytes stamp",
    "system.globs": "matches",
    "system.jsonc": "parse_jsonc",
    "system.process": "Argument Environment Output Supervisor run_program",
    "system.splicing": "splice",
    "system.syntax": "first_line last_line parse_code tokens",
    "system.watch": "Watch settled_stamp",
    "toolkit.audit.advisory": "Advisory",
    "toolkit.audit.auditor": "Auditor configured_folder",
    "toolkit.audit.locks": "Dependency Ecosystem Release package_tables rounds",
    "toolkit.audit.osv": "OsvScanner",
    "toolkit.audit.service": "OSV_URL expect_answer",
    "toolkit.ci": "MICROMAMBA ci_action ci_programs in_every_clone version_file",
    "toolkit.coverage": "LineMeter Lines Measurement",
    "toolkit.declared.tool": "Tool read_tool",
    "toolkit.discipline.dialect": "Dialect Side",
    "toolkit.discipline.expressions": "LITERAL NEVER comparison flat guessed of_kind",
    "toolkit.discipline.finder": "TestFinder",
    "toolkit.discipline.model": "Assertion Mark Pair Reader Sign Strictness Test",
    "toolkit.discipline.patterns": "GamingPatterns",
    "toolkit.discipline.routines": "CHECKING_NAME HelperCall Routine deadened filled",
    "toolkit.discipline.statements": (
        "ascent branch_condition claims compared is_certain is_reached outcome parts text_of truth"
    ),
    "toolkit.formatter": "FileFormatter first_difference",
    "toolkit.impact": "FileImpact add_dependent_packages is_plain_prose reached_by_tests",
    "toolkit.invocations": "invocations invocations_in is_task_file",
    "toolkit.invocations.carrying": "carried_variables",
    "toolkit.invocations.script": "Invocation read_script",
    "toolkit.messages": "MESSAGE_LINES shortened",
    "toolkit.mutation.compiled": "CompiledMutator",
    "toolkit.mutation.probes": "PROBE Probes",
    "toolkit.mutation.mutator": "Fate Mutant Mutator",
    "toolkit.mutation.operators": "Advice Operator Operators",
    "toolkit.pre_commit": (
        "NEUTRAL_ARGUMENTS PRE_COMMIT_CONFIG PreCommitHook hook_environments "
        "pre_commit_hooks read_pre_commit_hooks runs_plain_hook"
    ),
    "toolkit.records.outline": "ANYTHING Function Outline Outliner",
    "toolkit.records.record": "Record",
    "toolkit.records.stored": "Observed",
    "toolkit.reported": "cases_of measurement_of",
    "toolkit.scan": "Scan",
    "toolkit.trails": "Trail choose walk",
    "toolkit.undeclared": "UndeclaredImports",
    "toolkit.usage": "Call Calling Usage calls_in",
}
_MODULES = {name: f"narness.{module}" for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'narness.api' has no attribute '{name}'")
    value = globals()[name] = getattr(import_module(_MODULES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
