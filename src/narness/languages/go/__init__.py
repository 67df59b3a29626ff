from narness.languages.go.command import Go, GoPackage
from narness.languages.go.project import GoProject

__all__ = ["Go", "GoPackage", "GoProject"]
