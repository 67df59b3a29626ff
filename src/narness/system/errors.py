class Error(Exception):
    """narness could not do what was asked. The message names the cause, for a person to read."""


class Skip(Exception):
    """A check has nothing to do. The message is the reason shown."""


class Unavailable(Skip):
    """A check has work, but no tool or service to do it with. `enabled = true` makes this an error."""
