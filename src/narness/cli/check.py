"""`narness check`. As an agent's hook it runs hundreds of times a day, so the gate is imported late."""

from typing import TYPE_CHECKING

from narness.agents import hosts, payload
from narness.cli.hook import forward, send

if TYPE_CHECKING:
    from narness.gate.request import Request


def main(argv: list[str]) -> int:
    if argv == ["--fast"] and (code := _answer_hook(argv)) is not None:
        return code
    from narness.cli import checking
    from narness.gate.request import Scope

    args = checking.parser().parse_intermixed_args(argv)
    request = checking.request_from(args)
    if args.plan:
        return checking.show_plan(request, args)
    is_bare = request.moment == "edit" and request.scope == Scope()
    if is_bare and (code := _answer_hook(argv, request)) is not None:
        return code
    return checking.exit_code(checking.execute(request, args))


def _answer_hook(argv: list[str], request: "Request | None" = None) -> int | None:
    """None if no tool's event is on stdin. With no other hook to give it a session, nothing is remembered."""
    sent = payload.if_sent()
    if not (sent and isinstance(sent.get("tool_input"), dict)):
        return None
    host = hosts.sender("claude", sent)
    event = host.read({"tool_name": "Edit", "hook_event_name": "PostToolUse", **sent})
    if not event or event.kind != "edit":
        return 0
    if (code := forward(event, ["check", *argv])) is not None:
        return code
    from narness.agents import after_edit

    return send(host.reply(event, after_edit.answer(event._replace(session=""), request)))
