"""Terse mode: shorter prose and less code, each a switch of its own."""
