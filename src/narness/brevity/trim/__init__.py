"""Trimming a tool's output: `lines` -> `survey` -> `selection` -> `gaps`. `trimmer` ties them together."""
