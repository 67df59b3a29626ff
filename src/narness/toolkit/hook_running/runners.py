"""pre-commit and prek: which hooks each can run without installing anything, and running those."""

import json
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from narness.system import files, process
from narness.system.process import Environment, Supervisor
from narness.toolkit import pre_commit
from narness.toolkit.hook_running import entries
from narness.toolkit.hook_running.entries import Entry

NEED_NO_ENVIRONMENT = ("system", "script", "unsupported", "unsupported_script", "fail", "pygrep")
# For hooks such as `uv run` and `npx`. uv would also point the project's environment at the snapshot.
OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "GIT_ALLOW_PROTOCOL": "file",
    "GOPROXY": "off",
    "PIP_NO_INDEX": "1",
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
}
PLAIN = {"NO_COLOR": "1", "FORCE_COLOR": None, "PREK_QUIET": None, "GITHUB_ACTIONS": None}
HEADING = re.compile(rf"^{entries.NAME}(\d+)\.+(?:\(.*\))?(Passed|Failed|Skipped)$", re.M)
PREAMBLE = re.compile(r"\A(?:\n- .*)*")
CANNOT_START = re.compile(
    r"\AExecutable `.*` not found|^.*(?:Failed to spawn|ENOTCACHED|GOPROXY=off"
    r"|network was disabled|--offline was specified).*",
    re.M,
)
SHOWN_CHARACTERS = 300
NO_FILE = ".narness-no-file"  # with no file named, a runner would take the staged ones


class Failure(NamedTuple):
    code: int
    said: str
    is_the_runners: bool = False  # the runner gave up, as prek does when one hook's program is missing

    @property
    def lack(self) -> str | None:
        """What it says of a missing program or package, if that is why it failed."""
        if self.is_the_runners:
            return " ".join(self.said.split())
        if found := CANNOT_START.search(self.said):
            return found[0].strip()
        return self.said.rpartition("\n")[2] or "a program was not found" if self.code == 127 else None


@dataclass
class HookRunner:
    program: Path

    name = ""

    def completed(self, entry: Entry) -> Entry:
        """With what its repository says of it, if that has been cloned."""
        import yaml

        if clone := self._clone(entry):
            with suppress(OSError, yaml.YAMLError, LookupError, TypeError):
                return replace(
                    entry, published=_published((clone / ".pre-commit-hooks.yaml").read_bytes())[entry.id]
                )
        return entry

    def is_ready(self, entry: Entry) -> bool:
        """Whether a completed hook runs with nothing to clone, build or pull."""
        if entry.repo == "builtin":
            return self.name == "prek"
        if entry.uses_docker or (entry.repo != "local" and not entry.published):
            return False
        language = str(entry.get("language"))
        if language in NEED_NO_ENVIRONMENT:
            return True
        versions = entry.top.get("default_language_version") or {}
        version = str(entry.get("language_version", "default"))
        version = str(versions.get(language, version)) if version == "default" else version
        dependencies = [str(each) for each in entry.get("additional_dependencies", ())]
        return self._has_environment(entry, language, version, dependencies)

    def failures(
        self,
        hooks: Sequence[Entry],
        paths: Sequence[str],
        root: Path,
        config: Path,
        env: Environment,
        supervisor: Supervisor,
    ) -> dict[int, Failure]:
        """Run hooks in a snapshot, writing their `config` first. The keys are their places in `hooks`."""
        files.write(config, entries.written(hooks))
        found: dict[int, Failure] = {}
        for batch in process.batches(f"./{path}" for path in paths or [NO_FILE]):
            output = process.run(
                [self.program, "run", "--config", config, "--color", "never", "--files", *batch],
                root,
                env={**env, **OFFLINE, **PLAIN, "PWD": str(root)},
                ok=None,
                supervisor=supervisor,
            )
            _, *parts = HEADING.split(output.stdout)
            failed = [
                (int(n), text)
                for n, status, text in zip(*[iter(parts)] * 3, strict=True)
                if status == "Failed"
            ]
            if output.code not in (0, 1) or (output.code and not failed):
                said = output.stderr.rpartition("error: ")[2].strip() or output.stdout[-SHOWN_CHARACTERS:]
                return dict.fromkeys(range(len(hooks)), Failure(output.code, said, is_the_runners=True))
            for number, text in failed:
                code = re.search(r"^- exit code: (-?\d+)", text, re.M)
                earlier = f"{found[number].said}\n" if number in found else ""
                said = textwrap.dedent(PREAMBLE.sub("", text)).strip()
                found[number] = Failure(int(code[1]) if code else 0, earlier + said)
        return found

    def _clone(self, entry: Entry) -> Path | None:
        raise NotImplementedError

    def _has_environment(self, entry: Entry, language: str, version: str, dependencies: list[str]) -> bool:
        raise NotImplementedError


@lru_cache(maxsize=32)
def _published(manifest: bytes) -> dict[str, Any]:
    return {each["id"]: each for each in pre_commit.load_yaml(manifest)}


class PreCommit(HookRunner):
    name = "pre-commit"

    @cached_property
    def _clones(self) -> list[tuple[str, str, str]]:
        return pre_commit.clones_of_pre_commit()

    def _clone(self, entry: Entry) -> Path | None:
        return next((Path(path) for *origin, path in self._clones if origin == [entry.repo, entry.rev]), None)

    def _has_environment(self, entry: Entry, language: str, version: str, dependencies: list[str]) -> bool:
        clones = pre_commit.matching_clones(self._clones, entry.repo, entry.rev, dependencies)
        folders = (state.parent for clone in clones for state in clone.glob("*/.install_state_v*"))
        return any(
            (version == "default" or folder.name.endswith(f"-{version}"))
            and (language != "python" or (folder / "bin/python").exists())
            for folder in folders
        )


class Prek(HookRunner):
    name = "prek"

    @cached_property
    def _clones(self) -> dict[tuple[str, str], Path]:
        found = {}
        for marker in pre_commit.prek_home().glob("repos/*/.prek-repo.json"):
            with suppress(OSError, ValueError, LookupError, TypeError):
                made = json.loads(marker.read_bytes())
                found[made["repo"], made["rev"]] = marker.parent
        return found

    def _clone(self, entry: Entry) -> Path | None:
        return self._clones.get((entry.repo, entry.rev))

    def _has_environment(self, entry: Entry, language: str, version: str, dependencies: list[str]) -> bool:
        exact = re.fullmatch(r"[a-z]*(\d+(?:\.\d+)*)", version)
        return any(
            (not exact or f"{made.get('language_version')}.".startswith(f"{exact[1]}."))
            and (language != "python" or (folder / "bin/python").exists())
            for folder, made in pre_commit.environments_of_prek(language, entry.repo, entry.rev, dependencies)
        )


def installed(path: str) -> Iterator[HookRunner]:
    for kind in (PreCommit, Prek):
        if program := shutil.which(kind.name, path=path):
            yield kind(Path(program).absolute())
