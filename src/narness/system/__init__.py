"""Plumbing: processes, files, git, globs and syntax. Nothing here knows what a checkpoint is."""
