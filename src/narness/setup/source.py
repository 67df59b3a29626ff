"""The narness that a team uses, and where other machines get it. It is on no registry.

The record is the comments at the top of the launcher, which every hook can read without narness.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from narness.model.config import Install
from narness.setup import addresses, installed
from narness.system import configuration, files
from narness.system.errors import Error

RECORD = ".narness/narness"
FIELD = re.compile(r"^# (source|version|private|auto|required): (\S+)", re.MULTILINE)
FIRST_FORMAT = re.compile(r"Install it: pipx install --force (git\+\S+@\w+)")
FORMS = "write git+URL@COMMIT, or the URL of a wheel, or its path in the project"


@dataclass(frozen=True)
class Source:
    url: str = ""  # of a git repository or a wheel, or a wheel's path in the project. Empty if unknown
    commit: str = ""  # empty for a wheel
    version: str = ""
    private: bool = False  # it may need credentials, though its URL looks public
    auto: bool = False
    required: bool = False

    @property
    def requirement(self) -> str:
        if self.commit:
            return f"git+{self.url}@{self.commit}"
        # Without the name, uv takes the digest for part of a file's path.
        return f"narness@{self.url}" if "://" in self.url else self.url

    @property
    def is_public(self) -> bool:
        """Whether CI and pre-commit can clone it with no credentials."""
        return bool(self.commit and not self.private and addresses.PUBLIC.fullmatch(self.url))

    def __bool__(self) -> bool:
        """So that `if source` never leads to writing one that CI cannot reach."""
        return self.is_public

    def __str__(self) -> str:
        origin = f"from {self.requirement}" if self.url else "of unknown origin"
        return " ".join(filter(None, ["narness", self.version, origin]))

    def is_same_code(self, other: "Source") -> bool:
        """A commit is the same in every mirror, and a wheel in every folder."""
        if self.commit or other.commit:
            short, long = sorted([self.commit, other.commit], key=len)
            return bool(short) and long.startswith(short)
        digests = {each.url.partition("#sha256=")[2] for each in (self, other)} - {""}
        return self.version == other.version and len(digests) < 2

    def as_record(self) -> str:
        switches = {"private": self.private, "auto": self.auto, "required": self.required}
        fields = {"source": self.requirement, "version": self.version}
        fields |= {name: "true" for name, is_on in switches.items() if is_on}
        return "".join(f"# {name}: {value}\n" for name, value in fields.items() if value)


def find(root: Path) -> Source:
    """What the configuration names, or else what is recorded, or else what is running."""
    settings = configuration.settings(str(root), "install", Install)
    team = recorded(root)
    if settings.source is not None:
        team = _named(settings.source, root, team)
    elif team is None or not team.url:
        own = running(root)
        team = own if team is None or team.version in ("", own.version) else team
    private = team.private if settings.private is None else settings.private
    return replace(team, private=private, auto=settings.auto, required=settings.required)


def running(root: Path) -> Source:
    return Source(*installed.origin(root))


def recorded(root: Path) -> Source | None:
    file = root / RECORD
    text = files.decode(files.read_bytes(file)) if file.is_file() else ""
    if first := FIRST_FORMAT.search(text):
        return from_record(f"# source: {first[1]}")
    return from_record(text.partition("\nroot=")[0])


def from_record(text: str) -> Source | None:
    if not (fields := dict(FIELD.findall(text))):
        return None
    url, commit = addresses.split(fields.get("source", ""))
    switches = (fields.get(name) == "true" for name in ("private", "auto", "required"))
    return Source(url if addresses.is_plain(url) else "", commit, fields.get("version", ""), *switches)


def _named(text: str, root: Path, team: Source | None) -> Source:
    where = "`source` under [install]"
    if addresses.has_secret(text):
        raise Error(f"{where} holds credentials or a query: take them out, since git has its own store")
    given, commit = addresses.split(text)
    own = running(root)
    if version := addresses.wheel_version(given):
        url = addresses.of_wheel(given, root)
        if url.startswith("./") and not (root / url).is_file():
            raise Error(f"{where} names {given}, which does not exist")
    else:
        url = addresses.of_repository(given, root) if text.startswith("git+") or ":" in text else ""
        commit = commit or (team.commit if team is not None else "") or own.commit
        if url and not re.fullmatch(r"[0-9a-f]{6,64}", commit):
            raise Error(f"{where} must end in @COMMIT, since a branch or a tag can move: see `git ls-remote`")
    if not addresses.is_plain(url):
        raise Error(f"{where} is not a source: {FORMS}")
    named, known = Source(url, commit, version), [each for each in (team, own) if each is not None]
    return replace(
        named,
        version=version or next((each.version for each in known if each.is_same_code(named)), ""),
        private=next((each.private for each in known if each.url == url), False),
    )
