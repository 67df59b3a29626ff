"""What the checks of this checkpoint have in common."""

from narness.api import BuiltIn, Dialect, P


class DisciplineCheck(BuiltIn[P]):
    checkpoint = "test-discipline"
    additional = True
    incidental = True


class DialectCheck(DisciplineCheck[P]):
    """A check that runs one language's tests."""

    needs_build = True

    def __init__(self, dialect: Dialect[P]) -> None:
        self.language = dialect.reader.language
        self.dialect = dialect
