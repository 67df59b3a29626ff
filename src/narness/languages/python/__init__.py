"""Python: its projects, their environments, and the imports between their files."""

from narness.languages.python.project import PythonProject

__all__ = ["PythonProject"]
