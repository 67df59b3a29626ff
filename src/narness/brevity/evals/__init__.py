"""Measuring a skill against the plain instruction to answer concisely."""
