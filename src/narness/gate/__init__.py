"""change -> plan -> run -> compare with the base -> report. Nothing here names a tool, language or host."""
