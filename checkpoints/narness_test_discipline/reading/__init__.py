"""Comparing the tests of two versions by their syntax, as a language's reader gives them."""
