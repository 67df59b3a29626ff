"""The background process that keeps the gate, and the checkers that it drives, ready."""
