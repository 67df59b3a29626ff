"""Reading tests by their syntax: a model, a comparison, and one reader for each language."""
