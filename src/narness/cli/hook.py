"""`narness hook`: one event of an agent's host, on stdin. Most need no work, so this imports little."""

import os
import sys

from narness.agents import dispatch, hosts, payload
from narness.agents.events import Event, Reply
from narness.agents.hosts.base import Host, Payload
from narness.system import places
from narness.system.errors import Error


def main(argv: list[str]) -> int:
    name, sent, host = _received(argv)
    try:
        event = host.read(sent)
    except Error as error:
        return send(host.failure(f"narness: {error}\n"))
    if not event:
        return 0
    if event.kind not in host.answered_once:
        return send(host.reply(event, dispatch.answer(event)))
    if event.kind == "edit" and (code := forward(event, ["hook", *argv])) is not None:
        return code
    from narness.agents import duplicates

    with duplicates.first_delivery(
        event, sent, route=f"{name} {os.environ.get('CLAUDE_PLUGIN_ROOT')}"
    ) as is_first:
        return send(host.reply(event, dispatch.answer(event))) if is_first else 0


def is_edit_in(root: str, argv: list[str]) -> bool:
    """Whether the event is one for that work tree's warm process."""
    try:
        _, sent, host = _received(argv)
        event = host.read(sent)
    except Error:
        return False
    if not (event and event.kind == "edit" and event.files):
        return False
    return places.work_tree(os.path.realpath(os.path.dirname(event.files[0][0]))) == root


def _received(argv: list[str]) -> tuple[str, Payload, Host]:
    name = argv[1] if len(argv) == 2 and argv[0] == "--host" and argv[1] in hosts.NAMES else _parse(argv)
    sent = payload.expected()
    return name, sent, hosts.sender(name, sent)


def forward(edit: Event, argv: list[str]) -> int | None:
    """The first edit in a work tree starts its warm process."""
    from narness.warm import client

    return client.forward(argv, start_in=os.path.dirname(edit.files[0][0])) if edit.files else 0


def send(reply: Reply) -> int:
    sys.stdout.write(reply.stdout)
    sys.stderr.write(reply.stderr)
    return reply.code


def _parse(argv: list[str]) -> str:
    from narness.cli.parser import Parser

    parser = Parser(prog="narness hook", description="Answer one event of an agent's host, read from stdin.")
    parser.add_argument("--host", required=True, choices=hosts.NAMES)
    return str(parser.parse_args(argv).host)
