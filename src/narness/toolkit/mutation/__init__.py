"""What a language gives the mutation tool: its operators, and a way to run tests against a mutant."""
