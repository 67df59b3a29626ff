"""Shorter instruction files."""
