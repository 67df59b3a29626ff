"""Trimming the texts within a tool's response, which keeps its shape."""

from collections.abc import Callable
from typing import Any

from narness.brevity.trim import saved
from narness.brevity.trim.shortening import Output, encoded
from narness.brevity.trim.trimmer import Trimmer

# Other keys hold what must stay whole, such as an image's data or the prompt that a subagent was given.
TEXT_KEYS = ("stdout", "stderr", "output", "content", "result", "results", "text", "summary", "matches_text")


def trimmed(trimmer: Trimmer, call: str, tool: str, response: Any, failed: bool, whole_in: str | None) -> Any:
    """None if the response is to pass as it is. `whole_in` is a file with the rest of a cut `stdout`."""
    if saved.folder() in call:  # the agent has gone back for the full output
        trimmer.observe(call)
        return None
    if whole_in:
        with open(whole_in, "rb") as stream:
            output = Output(stream)
            trimmer.observe(call, output.size)
            text = trimmer.trim(output, call, tool=tool, failed=failed)
        return None if text is None else {**response, "stdout": encoded(text).decode(errors="replace")}
    sizes: list[int] = []
    _rewritten(response, lambda text: sizes.append(len(encoded(text))))
    trimmer.observe(call, sum(sizes))
    new = _rewritten(response, lambda text: trimmer.trim(Output.of(text), call, tool=tool, failed=failed))
    return None if new == response else new


def _rewritten(value: Any, change: Callable[[str], str | None]) -> Any:
    if isinstance(value, str):
        return change(value) or value
    if isinstance(value, list):
        return [_rewritten(each, change) for each in value]
    if isinstance(value, dict):
        return {key: _rewritten(each, change) if key in TEXT_KEYS else each for key, each in value.items()}
    return value
