"""Making and ending a clone's link to a workspace."""

import os
import re
import shutil
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlsplit

from narness.rules import link, receipts
from narness.system import process
from narness.system.display import count
from narness.system.errors import Error
from narness.system.loopback import is_loopback
from narness.system.state import Data, project_locked
from narness.workspace import report
from narness.workspace.connection import Connection
from narness.workspace.outbox import Outbox


def locked(root: Path, *, wait: bool = True) -> AbstractContextManager[None]:
    """One process at a time speaks with the server, or changes the link."""
    return project_locked(root, "workspace.lock", wait=wait)


def connect(root: Path, url: str, token: str, options: Data) -> None:
    """Nothing changes unless the server accepts the token."""
    url = _checked(url, allows_http=options.pop("allow_http"))
    if not re.fullmatch(r"[!-~]+", token):
        raise Error("give the token that an owner issued: in NARNESS_TOKEN, on stdin, or with --token")
    described = Connection(url, token).call("GET", "/workspace")
    if not isinstance(described, dict) or described.get("version") != 1:
        raise Error(f"{url} is not a workspace that this narness can speak with")
    if (options["pin"] or 0) > described["revision"]:
        raise Error(f"there is no revision {options['pin']}: the newest is {described['revision']}")
    with locked(root), link.state(root).updating() as data:
        adopt(root, data, described)
        data |= {"url": url, "token": token, "denied": False, "pulled": None, **options}
        data["repository"] = options["repository"] or repository_name(root)
        data.setdefault("clone", os.urandom(8).hex())
        link.last_attempt(root).touch()


def adopt(root: Path, data: Data, described: Data) -> None:
    """What was queued for one account must never go out under another."""
    before = data.get("workspace")
    if before and (before["id"], before["member"]) != (described["id"], described["member"]):
        _drop_queue(root, "the account or the workspace changed")
        stop_delivery(root, data)
    if not before or before["id"] != described["id"]:
        report.start_counting(root, data)
    data["workspace"] = described


def disconnect(root: Path) -> None:
    with locked(root):
        if not link.folder(root).exists():
            raise Error("this clone is linked to no workspace")
        _drop_queue(root, "the workspace was unlinked")
        shutil.rmtree(link.folder(root))


def stop_delivery(root: Path, data: Data) -> None:
    shutil.rmtree(link.rules_folder(root), ignore_errors=True)
    link.filters(root).file.unlink(missing_ok=True)
    data["pulled"] = None


def repository_name(root: Path) -> str:
    """The same for every clone of one repository, and without any credentials: `host/owner/name`."""
    remote = process.run(["git", "config", "remote.origin.url"], root, ok=None).stdout.strip()
    named = re.sub(r"^(?:\w+://)?(?:[^/]*@)?([^/:]*)(?::\d+(?=/))?[:/]+", r"\1/", remote)
    name = named.rstrip("/").removesuffix(".git").lower() if ":" in remote else Path(remote).stem
    return name or root.name


def _checked(url: str, *, allows_http: bool) -> str:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise Error(f"that is no URL: {error}") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
        raise Error("give the server's address, such as https://narness.example.com")
    if parts.scheme == "http" and not (allows_http or is_loopback(url)):
        raise Error("over http the token could be read on the way: use https, or pass --allow-http")
    return parts._replace(fragment="").geturl().rstrip("/")


def _drop_queue(root: Path, cause: str) -> None:
    if dropped := Outbox(root).drop():
        receipts.tell(
            root, f"{cause}, so the queue of {count(dropped, 'proposal')} was dropped; see your drafts"
        )
