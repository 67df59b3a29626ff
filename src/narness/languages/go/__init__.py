from narness.languages.go.checks import GoBuild, GoCheck
from narness.languages.go.command import Go, GoPackage
from narness.languages.go.project import GoProject

__all__ = ["Go", "GoBuild", "GoCheck", "GoPackage", "GoProject"]
