"""As much of the Language Server Protocol as it takes to ask for diagnostics."""

import json
from collections.abc import Iterable
from itertools import count
from typing import Any

from narness.api import Child, Error

Json = dict[str, Any]
ERROR, WARNING = 1, 2  # of diagnostics, and of messages to the user


class LanguageServer:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.watchers: list[Json] = []  # the files of which it wants to be told
        self._ids = count()
        self._versions = count(1)
        self._open: set[str] = set()

    def notify(self, method: str, params: Json) -> None:
        self._send(method=method, params=params)

    def ask(self, method: str, questions: Iterable[Json]) -> list[Json]:
        """All are sent before any is awaited, so that the server can work on several at once."""
        asked = {next(self._ids): params for params in questions}
        for id, params in asked.items():
            self._send(id=id, method=method, params=params)
        answers: dict[int, Json] = {}
        while len(answers) < len(asked):
            message = self._receive()
            if "method" in message:
                self._handle(message)
            elif message["id"] not in asked:  # it answers `prepare`
                continue
            elif "error" in message:
                raise Error(f"{self.child.program} refused {method}: {message['error']['message']}")
            else:
                answers[message["id"]] = message["result"]
        return [answers[id] for id in asked]

    def is_open(self, uri: str) -> bool:
        return uri in self._open

    def show(self, uri: str, text: str) -> None:
        """From now on the server takes this text for the file's, whatever is on disk."""
        document = {"uri": uri, "version": next(self._versions)}
        if self.is_open(uri):
            self.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.notify(
                "textDocument/didOpen", {"textDocument": {**document, "languageId": "python", "text": text}}
            )
            self._open.add(uri)

    def diagnostics(self, uris: Iterable[str]) -> list[list[Json]]:
        questions = ({"textDocument": {"uri": uri}} for uri in uris)
        return [answer["items"] for answer in self.ask("textDocument/diagnostic", questions)]

    def prepare(self, uri: str) -> None:
        """Have the server work out a file's diagnostics, so that it knows them when they are asked for."""
        self._send(
            id=next(self._ids), method="textDocument/diagnostic", params={"textDocument": {"uri": uri}}
        )

    def _handle(self, message: Json) -> None:
        method, params = message["method"], message.get("params")
        if method == "window/showMessage" and params and params["type"] in (ERROR, WARNING):
            raise Error(f"{self.child.program} complained: {params['message']}")
        if method == "client/registerCapability" and params:
            for registration in params["registrations"]:
                self.watchers += registration.get("registerOptions", {}).get("watchers", [])
        if "id" in message:
            self._send(id=message["id"], result=None)

    def _send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.child.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _receive(self) -> Json:
        headers = dict(line.lower().split(b":", 1) for line in iter(self.child.read_line, b"\r\n"))
        return dict(json.loads(self.child.read(int(headers[b"content-length"]))))
