"""What languages build their checks from. `narness.api` exports it."""
