"""Python: its projects, their environments, and the imports between their files."""

from narness.languages.python.project import PythonProject
from narness.languages.python.tool_settings import ToolSettings

__all__ = ["PythonProject", "ToolSettings"]
