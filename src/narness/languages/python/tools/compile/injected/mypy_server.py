"""A kept mypy behind stdin and stdout, a line of JSON each way. It runs in mypy's own interpreter."""

from __future__ import annotations

import gc
import json
import os
import sys
from typing import TYPE_CHECKING, Any

from mypy.errors import CompileError

if TYPE_CHECKING:
    from . import mypy_limits as limits, mypy_program as engine
else:
    import mypy_limits as limits

    if limits.IS_KNOWN:  # another version may lack what the engine imports
        import mypy_program as engine


class Server:
    def __init__(self) -> None:
        self.program: engine.Program | None = None

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            if request["build"] or not self.program:
                limits.refuse_settings(request["arguments"])
            if request["build"]:
                self._build(request["arguments"], request["shadows"])
            elif self.program:
                self.program.update(request["arguments"], request["shadows"], request["suspects"])
            if self.program:
                return {
                    "state": "checked",
                    "messages": self.program.report(request["wanted"]),
                    "doubtful": self.program.may_invent_errors,
                    "files": self.program.files(),
                    **({"built": self.program.first_messages} if request["build"] else {}),
                }
        except CompileError as error:
            return {"state": "blocked", "messages": error.messages}
        except limits.Unsupported as error:
            self.program = None
            return {"state": "unsupported", "why": str(error)}
        except engine.Stale:
            self.program = None
        return {"state": "stale"}

    def _build(self, arguments: list[str], shadows: dict[str, str]) -> None:
        self.program = None
        gc.unfreeze()
        gc.collect()
        self.program = engine.Program(arguments, shadows)
        gc.freeze()  # or each collection would walk the whole program
        gc.set_threshold(50_000, 10, 10)


if __name__ == "__main__":
    sys.setrecursionlimit(2**14)  # as mypy does
    replies, sys.stdout = sys.stdout, sys.stderr
    server = Server()
    for line in sys.stdin:
        print(json.dumps(server.answer(json.loads(line))), file=replies, flush=True)
    os._exit(0)  # without freeing the program, which takes seconds
