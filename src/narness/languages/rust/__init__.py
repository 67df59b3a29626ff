from narness.languages.rust.cargo import Artifact, Cargo, expect_component
from narness.languages.rust.checks import CargoBuild
from narness.languages.rust.diagnostics import Diagnostic
from narness.languages.rust.project import RustProject

__all__ = ["Artifact", "Cargo", "CargoBuild", "Diagnostic", "RustProject", "expect_component"]
