"""What trimming would have saved in past sessions of Claude Code. Nothing is saved or counted."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from narness.brevity.trim import saved
from narness.brevity.trim.gaps import MARKER
from narness.brevity.trim.shortening import Output
from narness.brevity.trim.trimmer import Trimmer
from narness.system import transcripts
from narness.system.transcripts import Record


@dataclass
class Replay:
    trimmer: Trimmer
    kind_of_tool: Callable[[str], str | None]
    characters: int = 0  # of all that the model read and wrote
    results: int = 0  # of that, what tools returned
    saved: Counter[str] = field(default_factory=Counter)  # by filter
    with_wrapper: int = 0  # saved on failing commands, which a hook cannot reach

    def add(self, file: Path) -> None:
        calls: dict[str, Record] = {}
        for record in transcripts.records(file):
            for block in transcripts.blocks(record):
                if block.get("type") == "tool_result":
                    self._add_result(block, calls.pop(str(block.get("tool_use_id")), {}))
                elif block.get("type") == "tool_use":
                    calls[str(block.get("id"))] = block
                    self.characters += len(json.dumps(block.get("input"), ensure_ascii=False))
                else:
                    self.characters += len(str(block.get("text") or block.get("thinking") or ""))

    def _add_result(self, result: Record, call: Record) -> None:
        name, given = str(call.get("name")), call.get("input")
        tool = self.kind_of_tool(name)
        command = str(given.get("command", "")) if tool == "shell" and isinstance(given, dict) else name
        failed = bool(result.get("is_error"))
        for part in transcripts.parts(result.get("content")):
            text = str(part.get("text", "")).encode(errors="replace").decode()
            self.characters += len(text)
            self.results += len(text)
            output = Output.of(text)
            if not tool or MARKER in text or not output.is_long_text(self.trimmer.sizes.threshold):
                continue
            reader = self.trimmer.reader(output, command, tool)
            file = str(saved.path_for(output.data))
            shorter, _ = output.shortened(reader, self.trimmer.sizes, failed=failed, saved_as=file)
            if shorter is not None and not failed:
                self.saved[reader.filter.id] += len(text) - len(shorter)
            elif shorter is not None and tool == "shell":
                self.with_wrapper += len(text) - len(shorter)
