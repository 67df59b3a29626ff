"""Whether the hooks run the narness that the team has recorded."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from narness.doctor import versions
from narness.doctor.diagnosis import Diagnosis
from narness.setup import git_hooks, launcher, pre_commit, source
from narness.system.errors import Error

RULE = "team-version"
TOOL_RECEIPTS = ("uv-receipt.toml", "pipx_metadata.json")
NAME_IT = "set `source` under [install] in narness.toml, and run `narness init`"


def of_record(root: Path) -> Iterator[Diagnosis]:
    """Compares the launcher's record with the one that `narness init` would write."""
    try:
        wanted = source.find(root)
    except Error as error:
        yield Diagnosis("problem", launcher.PATH, RULE, str(error), "correct that, and run `narness init`")
        return
    if f"\n{wanted.as_record()}root=" not in git_hooks.content(root / launcher.PATH).replace("\r", ""):
        why = "its record of the team's narness is missing, out of date, or not what [install] asks for"
        yield Diagnosis("warning", launcher.PATH, RULE, why, "run `narness init`, and commit the file")
    elif not wanted.url:
        yield Diagnosis(
            "note", launcher.PATH, RULE, f"it cannot tell teammates where to get narness: {NAME_IT}"
        )


def of_pre_commit(root: Path) -> Iterator[Diagnosis]:
    """pre-commit installs a narness of its own, whose revision `pre-commit autoupdate` moves."""
    team, block = source.recorded(root), pre_commit.BLOCK.search(git_hooks.content(root / pre_commit.FILE))
    revision = block and re.search(r"\brev: *['\"]?([^\s'\"]+)", block[0])
    if revision and team is not None and team.commit and revision[1] != team.commit:
        why = f"it installs narness at {revision[1]}, and the team uses {team}"
        yield Diagnosis("warning", pre_commit.FILE, RULE, why, "run `narness init`, which puts it back")


def of_program(root: Path, said: str) -> Iterator[Diagnosis]:
    """`said` is the answer to `--version --source`, to which the first release gives only its number."""
    team, found = source.recorded(root), source.from_record(said)
    if found is None:
        found = source.Source(version=versions.find(said) or "")
    if team is None or (team.is_same_code(found) if team.url else team.version == found.version):
        return
    place = re.search(r"^# environment: (.+)", said, re.MULTILINE)
    why = f"the hooks run {found}, and the team uses {team}, so their verdicts may differ"
    get = remedy(root, Path(place[1]) if place else None) or f"install narness {team.version}"
    yield Diagnosis("warning", launcher.PATH, RULE, why, f"{get}; or, to move the team to yours, {NAME_IT}")


def remedy(root: Path, environment: Path | None = None) -> str | None:
    """How to put the team's version in the place of the one in `environment`. None if that is unknown."""
    team = source.recorded(root)
    if team is None or not team.url:
        return None
    own = [root / name for name in (".venv", "venv") if (root / name / "bin/narness").exists()]
    environment, has_uv = own[0] if own else environment, shutil.which("uv")
    if team.auto and not own:
        return f"run `{launcher.PATH} --version`, which installs the team's version with uv or pipx"
    if environment and not any((environment / name).exists() for name in TOOL_RECEIPTS):
        python = str(environment / "bin/python")
        by_uv = ["uv", "pip", "install", "--python", python, "--reinstall-package", "narness"]
        command = by_uv if has_uv else [python, "-m", "pip", "install", "--force-reinstall"]
    elif has_uv:
        command = ["uv", "tool", "install", "--force", "--python", ">=3.11"]
    else:
        command = ["pipx", "install", "--force"]
    return f"run `{shlex.join([*command, team.requirement])}`"
