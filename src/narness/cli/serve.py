"""`narness serve`."""

import os
import socket
from contextlib import suppress

from narness.cli import terminal
from narness.cli.parser import Parser, extra
from narness.system import places
from narness.system.errors import Error

PORT = 8787
STRONG_TOKEN = 20  # characters


def main(argv: list[str]) -> int:
    parser = Parser(prog="narness serve", description="One place for a team's rules and filters.")
    add = parser.add_argument
    add("--port", type=int, default=PORT, metavar="N", help=f"default: {PORT}; 0 takes any free one")
    add("--host", default="127.0.0.1", help="default: loopback")
    add("--database", metavar="URL", help="default: NARNESS_DATABASE_URL, or else a SQLite file of your own")
    add(
        "--add-owner",
        metavar="WORKSPACE",
        help="print a new owner's token for it, making it if need be, and exit",
    )
    add("--public-url", metavar="URL", help="the address that people use, if a proxy does not pass it on")
    args = parser.parse_args(argv)
    with extra("server"):
        from sqlalchemy.exc import DBAPIError

        from narness.server import app, workspaces
        from narness.server.database import Database
        from narness.server.page import address

    public_url = address.checked(args.public_url or os.environ.get("NARNESS_PUBLIC_URL", ""))
    own = f"sqlite:///{os.path.join(places.state_home(), 'server', 'narness.db')}"
    given = os.environ.get("NARNESS_OWNER_TOKEN", "").strip()
    try:
        database = Database(args.database or os.environ.get("NARNESS_DATABASE_URL") or own)
        if args.add_owner is not None:
            terminal.show([workspaces.add_owner(database, args.add_owner)])
            return 0
        listener = _listen(args.host, args.port)
        made_up, warning = workspaces.prepare(database, given)
    except (DBAPIError, OSError) as error:
        raise Error(f"cannot open the database: {getattr(error, 'orig', error)}") from None
    terminal.warn(
        [f"NARNESS_OWNER_TOKEN is easy to guess under {STRONG_TOKEN} characters"]
        * (0 < len(given) < STRONG_TOKEN)
    )
    terminal.warn(filter(None, [warning]))
    terminal.show([f"The owner's token, shown only now: {made_up}"] * bool(made_up))
    host = f"[{args.host}]" if ":" in args.host else args.host
    terminal.show([f"Serving on http://{host}:{listener.getsockname()[1]}"])
    with suppress(KeyboardInterrupt):
        app.serve(database, listener, public_url)
    return 0


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise Error(f"cannot listen on port {port} of {host}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
