"""Python's type checkers."""
