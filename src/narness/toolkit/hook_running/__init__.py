"""Running a project's pre-commit hooks through pre-commit or prek, and reading what they say."""
