"""Shell commands that an agent is told not to run."""
