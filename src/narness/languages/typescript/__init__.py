from narness.languages.typescript.biome import Biome
from narness.languages.typescript.project import TypeScriptProject

__all__ = ["Biome", "TypeScriptProject"]
