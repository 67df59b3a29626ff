from narness.formats.lcov import read_lcov as read_lcov
from narness.formats.lines import read_gnu as read_gnu, read_tsc as read_tsc
from narness.formats.records import Problem as Problem, TestResult as TestResult
from narness.formats.sarif import read_sarif as read_sarif
from narness.formats.tap import read_tap as read_tap
from narness.formats.xml_reports import (
    read_checkstyle as read_checkstyle,
    read_cobertura as read_cobertura,
    read_junit as read_junit,
)
from narness.gate.registry import (
    installed_dialects as installed_dialects,
    installed_languages as installed_languages,
)
from narness.languages.go.checks import GoBuild as GoBuild, GoCheck as GoCheck
from narness.languages.go.command import Go as Go, GoPackage as GoPackage
from narness.languages.go.project import GoProject as GoProject
from narness.languages.python.project import PythonProject as PythonProject
from narness.languages.python.tool_settings import ToolSettings as ToolSettings
from narness.languages.rust.cargo import (
    Artifact as Artifact,
    Cargo as Cargo,
    expect_component as expect_component,
)
from narness.languages.rust.checks import CargoBuild as CargoBuild
from narness.languages.rust.diagnostics import Diagnostic as Diagnostic
from narness.languages.rust.project import RustProject as RustProject
from narness.languages.typescript.biome import Biome as Biome
from narness.languages.typescript.project import TypeScriptProject as TypeScriptProject
from narness.model.change import Change as Change, Edit as Edit
from narness.model.check import (
    AnyCheck as AnyCheck,
    BuiltIn as BuiltIn,
    Check as Check,
    Checkpoint as Checkpoint,
    Engine as Engine,
    EngineCheck as EngineCheck,
    Formatter as Formatter,
    P as P,
    Wanted as Wanted,
    checks_in as checks_in,
)
from narness.model.code import looks_like_test as looks_like_test
from narness.model.config import Config as Config, Invariant as Invariant, Options as Options
from narness.model.finding import (
    GATE_WEAKENED as GATE_WEAKENED,
    MEND_SYNTAX as MEND_SYNTAX,
    SYNTAX as SYNTAX,
    Finding as Finding,
    ways_out as ways_out,
)
from narness.model.hookspec import hookimpl as hookimpl
from narness.model.job import Job as Job
from narness.model.kept import Kept as Kept
from narness.model.outcomes import Instrument as Instrument, TestCase as TestCase, Trial as Trial
from narness.model.project import (
    AUXILIARY_FOLDERS as AUXILIARY_FOLDERS,
    DATA_FOLDERS as DATA_FOLDERS,
    PROSE as PROSE,
    TEST_FOLDERS as TEST_FOLDERS,
    CiSteps as CiSteps,
    Project as Project,
    Selection as Selection,
    folders_above as folders_above,
    is_fixture as is_fixture,
    is_generated as is_generated,
    join as join,
    within as within,
)
from narness.model.suite import (
    Meter as Meter,
    Runner as Runner,
    failures as failures,
    selection as selection,
)
from narness.model.tree import Tree as Tree
from narness.system.child import Child as Child
from narness.system.credentials import (
    credentials_in as credentials_in,
    without_credentials as without_credentials,
)
from narness.system.display import count as count, some as some
from narness.system.errors import Error as Error, Skip as Skip, Unavailable as Unavailable
from narness.system.files import (
    decode as decode,
    digest as digest,
    parse_toml as parse_toml,
    read_bytes as read_bytes,
    stamp as stamp,
)
from narness.system.globs import matches as matches
from narness.system.jsonc import parse_jsonc as parse_jsonc
from narness.system.process import (
    Argument as Argument,
    Environment as Environment,
    Output as Output,
    Supervisor as Supervisor,
    run_program as run_program,
)
from narness.system.splicing import splice as splice
from narness.system.syntax import (
    first_line as first_line,
    last_line as last_line,
    parse_code as parse_code,
    tokens as tokens,
)
from narness.system.watch import Watch as Watch, settled_stamp as settled_stamp
from narness.toolkit.audit.advisory import Advisory as Advisory
from narness.toolkit.audit.auditor import Auditor as Auditor, configured_folder as configured_folder
from narness.toolkit.audit.locks import (
    Dependency as Dependency,
    Ecosystem as Ecosystem,
    Release as Release,
    package_tables as package_tables,
    rounds as rounds,
)
from narness.toolkit.audit.osv import OsvScanner as OsvScanner
from narness.toolkit.audit.service import OSV_URL as OSV_URL, expect_answer as expect_answer
from narness.toolkit.ci import (
    MICROMAMBA as MICROMAMBA,
    ci_action as ci_action,
    ci_programs as ci_programs,
    in_every_clone as in_every_clone,
    version_file as version_file,
)
from narness.toolkit.coverage import LineMeter as LineMeter, Lines as Lines, Measurement as Measurement
from narness.toolkit.declared.tool import Tool as Tool, read_tool as read_tool
from narness.toolkit.discipline.dialect import Dialect as Dialect, Side as Side
from narness.toolkit.discipline.expressions import (
    LITERAL as LITERAL,
    NEVER as NEVER,
    comparison as comparison,
    flat as flat,
    guessed as guessed,
    of_kind as of_kind,
)
from narness.toolkit.discipline.finder import TestFinder as TestFinder
from narness.toolkit.discipline.model import (
    Assertion as Assertion,
    Mark as Mark,
    Pair as Pair,
    Reader as Reader,
    Sign as Sign,
    Strictness as Strictness,
    Test as Test,
)
from narness.toolkit.discipline.patterns import GamingPatterns as GamingPatterns
from narness.toolkit.discipline.routines import (
    CHECKING_NAME as CHECKING_NAME,
    HelperCall as HelperCall,
    Routine as Routine,
    deadened as deadened,
    filled as filled,
)
from narness.toolkit.discipline.statements import (
    ascent as ascent,
    branch_condition as branch_condition,
    claims as claims,
    compared as compared,
    is_certain as is_certain,
    is_reached as is_reached,
    outcome as outcome,
    parts as parts,
    text_of as text_of,
    truth as truth,
)
from narness.toolkit.formatter import FileFormatter as FileFormatter, first_difference as first_difference
from narness.toolkit.impact import (
    FileImpact as FileImpact,
    add_dependent_packages as add_dependent_packages,
    is_plain_prose as is_plain_prose,
    reached_by_tests as reached_by_tests,
)
from narness.toolkit.invocations import (
    invocations as invocations,
    invocations_in as invocations_in,
    is_task_file as is_task_file,
)
from narness.toolkit.invocations.carrying import carried_variables as carried_variables
from narness.toolkit.invocations.script import Invocation as Invocation, read_script as read_script
from narness.toolkit.messages import MESSAGE_LINES as MESSAGE_LINES, shortened as shortened
from narness.toolkit.mutation.compiled import CompiledMutator as CompiledMutator
from narness.toolkit.mutation.mutator import Fate as Fate, Mutant as Mutant, Mutator as Mutator
from narness.toolkit.mutation.operators import Advice as Advice, Operator as Operator, Operators as Operators
from narness.toolkit.mutation.probes import PROBE as PROBE, Probes as Probes
from narness.toolkit.pre_commit import (
    NEUTRAL_ARGUMENTS as NEUTRAL_ARGUMENTS,
    PRE_COMMIT_CONFIG as PRE_COMMIT_CONFIG,
    PreCommitHook as PreCommitHook,
    hook_environments as hook_environments,
    pre_commit_hooks as pre_commit_hooks,
    read_pre_commit_hooks as read_pre_commit_hooks,
    runs_plain_hook as runs_plain_hook,
)
from narness.toolkit.records.outline import (
    ANYTHING as ANYTHING,
    Function as Function,
    Outline as Outline,
    Outliner as Outliner,
)
from narness.toolkit.records.record import Record as Record
from narness.toolkit.records.stored import Observed as Observed
from narness.toolkit.reported import cases_of as cases_of, measurement_of as measurement_of
from narness.toolkit.scan import Scan as Scan
from narness.toolkit.trails import Trail as Trail, choose as choose, walk as walk
from narness.toolkit.undeclared import UndeclaredImports as UndeclaredImports
from narness.toolkit.usage import Call as Call, Calling as Calling, Usage as Usage, calls_in as calls_in
