"""Team rules: from a person's correction, through review, to every agent and then to a check."""
