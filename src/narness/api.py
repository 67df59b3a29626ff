"""Everything that a plugin may use. Every other module of narness is private."""

from narness.languages.go import Go, GoBuild, GoCheck, GoPackage, GoProject
from narness.languages.python import PythonProject, ToolSettings
from narness.languages.rust import Artifact, Cargo, CargoBuild, Diagnostic, RustProject, expect_component
from narness.languages.typescript import Biome, TypeScriptProject
from narness.model.change import Change, Edit
from narness.model.check import AnyCheck, BuiltIn, Check, Checkpoint, Formatter, Wanted, checks_in
from narness.model.config import Config, Invariant, Options
from narness.model.finding import GATE_WEAKENED, SYNTAX, Finding, ways_out
from narness.model.hookspec import hookimpl
from narness.model.job import Job
from narness.model.project import Project, Selection, is_generated
from narness.model.suite import Instrument, Meter, Runner, TestCase, Trial, selection
from narness.model.tree import Tree
from narness.system.child import Child
from narness.system.display import count
from narness.system.errors import Error, Skip, Unavailable
from narness.system.files import decode, stamp
from narness.system.globs import matches
from narness.system.process import Output
from narness.system.splicing import splice
from narness.system.syntax import first_line, last_line, tokens
from narness.system.watch import Watch

__all__ = [
    "GATE_WEAKENED",
    "SYNTAX",
    "AnyCheck",
    "Artifact",
    "Biome",
    "BuiltIn",
    "Cargo",
    "CargoBuild",
    "Change",
    "Check",
    "Checkpoint",
    "Child",
    "Config",
    "Diagnostic",
    "Edit",
    "Error",
    "Finding",
    "Formatter",
    "Go",
    "GoBuild",
    "GoCheck",
    "GoPackage",
    "GoProject",
    "Instrument",
    "Invariant",
    "Job",
    "Meter",
    "Options",
    "Output",
    "Project",
    "PythonProject",
    "Runner",
    "RustProject",
    "Selection",
    "Skip",
    "TestCase",
    "ToolSettings",
    "Tree",
    "Trial",
    "TypeScriptProject",
    "Unavailable",
    "Wanted",
    "Watch",
    "checks_in",
    "count",
    "decode",
    "expect_component",
    "first_line",
    "hookimpl",
    "is_generated",
    "last_line",
    "matches",
    "selection",
    "splice",
    "stamp",
    "tokens",
    "ways_out",
]
