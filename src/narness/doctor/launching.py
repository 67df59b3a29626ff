"""Whether the launcher, through which the hooks start, finds a narness that works."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from narness.doctor import team_version
from narness.doctor.diagnosis import Diagnosis, time_limit
from narness.setup import git_hooks, launcher, lefthook_config, pre_commit, simple_git_hooks, stamp, survey
from narness.system import process
from narness.system.errors import Error
from narness.system.process import Supervisor

IDLE_EVENT = b'{"hook_event_name": "Doctor"}'
INSTALL = "install or upgrade narness in the project's .venv, or on your agent's PATH"


def examine(root: Path, supervisor: Supervisor) -> Iterator[Diagnosis]:
    file, where = root / launcher.PATH, launcher.PATH
    if not file.is_file():
        runners = (root / pre_commit.FILE, lefthook_config.find(root), simple_git_hooks.find(root))
        if any(survey.registered_agents(root)) or any(
            each and where in git_hooks.content(each) for each in runners
        ):
            why = "hooks start narness through this file, and it is missing"
            yield Diagnosis("problem", where, "launcher", why, "run `narness init`, and commit the file")
    elif not os.access(file, os.X_OK):
        fix = f"run `chmod +x {where}`, and commit that"
        yield Diagnosis("problem", where, "launcher", "it is not executable, so no hook can start it", fix)
    elif b"\r" in file.read_bytes().partition(b"\n")[0]:
        fix = f"convert its line ends to LF, and add `{where} eol=lf` to .gitattributes"
        yield Diagnosis("problem", where, "launcher", "it has CRLF line ends, so no hook can start it", fix)
    elif not stamp.is_untouched(git_hooks.content(file)):
        why = "it is not as narness wrote it, so doctor did not try it"
        yield Diagnosis("warning", where, "edited-hook", why, "delete it, and run `narness init`")
    else:
        yield from team_version.of_record(root)
        yield from team_version.of_pre_commit(root)
        ask = partial(process.run, cwd=root, env={"NARNESS_AUTO_INSTALL": "0"})  # doctor installs nothing
        try:
            ask([file, "hook", "--host", "claude"], stdin=IDLE_EVENT, supervisor=time_limit(supervisor))
            said = ask([file, "--version", "--source"], supervisor=time_limit(supervisor)).stdout
            yield from team_version.of_program(root, said)
            yield Diagnosis("ok", where, "launcher", "it finds a narness that answers")
        except Error as error:
            fix = team_version.remedy(root) or INSTALL
            yield Diagnosis("problem", where, "launcher", str(error), fix)
