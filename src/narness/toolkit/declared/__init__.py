"""What a declaration in the form of `[[commands]]` needs beyond running its program."""
