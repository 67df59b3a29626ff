"""Failure messages, cut to what a reader needs."""

MESSAGE_LINES = 12
LINE_CHARACTERS = 240


def shortened(message: str) -> str:
    """Long lines lose their middle, since a comparison has a value at either end."""
    lines = [line.rstrip() for line in message.split("\n") if line.strip()]
    half = LINE_CHARACTERS // 2
    kept = [f"{line[:half]} ... {line[-half:]}" if len(line) > LINE_CHARACTERS else line for line in lines]
    return "\n".join(kept if len(kept) <= MESSAGE_LINES else [*kept[:MESSAGE_LINES], "..."])
