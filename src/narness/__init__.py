"""The gate for code that AI agents write."""

__version__ = "0.2.0"
