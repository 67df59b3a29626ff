"""The published clients, each kept from the network and from the person's own settings."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import pytest
import tomli_w

from support import CHECKOUT

HERE = Path(__file__).parent
ALL_REQUESTED = os.environ.get("NARNESS_TEST_CLIENTS") == "all"
PROMPT = "Carry out the scripted task."
PLUGIN = ("--plugin-dir", str(CHECKOUT / "plugins/narness"))  # flags for Claude Code


@cache
def loopback_only():
    """What to put before a command to give it no other network. Empty where the system has no way."""
    prefix = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []


def on(*clients, on_request=()):
    """Runs a test with each of these as its `client`. CI has no time for those on request."""
    unasked = pytest.mark.skip(reason="set NARNESS_TEST_CLIENTS=all to run it")
    each = []
    for client in (*clients, *on_request):
        marks = [unasked] if client in on_request and not ALL_REQUESTED else []
        each.append(
            pytest.param(client, marks=[*marks, pytest.mark.needs(*client.needs)], id=client.__name__)
        )
    return pytest.mark.parametrize("client", each, indirect=True)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


@dataclass
class Played:
    code: int
    output: str  # what the client printed for the person
    requests: dict
    strays: list  # the addresses beyond loopback that it asked for

    def heard(self, prompt=PROMPT):
        """For each request, the text that no earlier one had: the opening, then the answer to each turn."""
        news, seen = [], Counter()
        for request in self.requests[prompt]:
            texts = Counter(strings(request))
            news.append("\n".join((texts - seen).elements()))
            seen |= texts
        return news


class Client:
    name: str  # for `narness init --agent`
    needs: tuple = ()
    created = ""  # words of its result for a new file, unless feedback replaces that result
    program: tuple
    arguments: tuple
    variables: ClassVar[dict] = {}

    def __init__(self, repo):
        self.repo = repo
        self.home = Path.home()  # the test's own
        temporary = self.home.parent / "tmp"
        temporary.mkdir(exist_ok=True)
        proxies = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
        self.env = {
            **dict.fromkeys(proxies, "{url}"),  # which notes the address and refuses
            **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1"),
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PATH": os.environ["PATH"],
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "NARNESS_WARM": "0",  # nothing outlives the test
            **self.variables,
        }

    def init(self, **variables):
        done = self.repo.narness("init", "--yes", "--agent", self.name, env=variables)
        assert done.returncode == 0, done.stdout + done.stderr
        self.repo.commit()

    def hide_narness(self):
        folders = self.env["PATH"].split(os.pathsep)
        self.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("narness", path=each))

    def prepare(self):
        """Writes the settings that a person would have in HOME."""

    def play(self, *turns, flags=(), subagents=None, saying=""):
        self.prepare()
        run = {
            "scripts": {PROMPT: turns, **(subagents or {})},
            "command": [*self.program, *flags, *self.arguments, saying + PROMPT],
            "env": self.env,
        }
        model = HERE / "scripted_model.py"
        done = self.repo.run(*loopback_only(), sys.executable, model, stdin=json.dumps(run))
        assert done.returncode == 0, done.stderr
        (self.home.parent / "played.json").write_text(done.stdout)  # to read after a failure
        played = Played(**json.loads(done.stdout))
        assert played.code == 0, played.output
        assert played.strays == []
        return played

    def write_home(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)


class Claude(Client):
    name = "claude"
    needs = ("claude",)
    created = "File created successfully"
    program = ("claude",)
    arguments = (
        *("--permission-mode", "acceptEdits", "--allowedTools", "Bash,Write,Agent"),
        *("--output-format", "stream-json", "--verbose", "-p"),
    )
    variables: ClassVar = {
        "ANTHROPIC_BASE_URL": "{url}",
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }

    def create(self, path, text):
        return "Write", {"file_path": str(self.repo.root / path), "content": text}

    def shell(self, command):
        return "Bash", {"command": command}

    def delegate(self, prompt):
        task = {"description": "Part of the task", "prompt": prompt, "subagent_type": "general-purpose"}
        return "Agent", {**task, "run_in_background": False}


class Codex(Client):
    name = "codex"
    needs = ("codex",)
    program = (sys.executable, str(HERE / "codex_frontend.py"))
    arguments = ("-c", 'model_providers.scripted.base_url="{url}/v1"')
    variables: ClassVar = {"SCRIPTED_KEY": "dummy"}

    def prepare(self):
        provider = {"name": "scripted", "wire_api": "responses"}
        settings = {
            "model": "gpt-5.5",
            "model_provider": "scripted",
            "model_providers": {"scripted": {**provider, "env_key": "SCRIPTED_KEY"}},
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "features": {"plugins": False},
            "projects": {str(self.repo.root): {"trust_level": "trusted"}},
        }
        self.write_home(".codex/config.toml", tomli_w.dumps(settings))

    def patch(self, *lines):
        return "apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])

    def create(self, path, text):
        return self.patch(f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines()))

    def shell(self, command):
        return "exec_command", {"cmd": command, "login": False}


class Gemini(Client):
    name = "gemini"
    needs = ("gemini",)
    program = ("gemini",)
    arguments = (
        *("-m", "gemini-2.5-flash", "--approval-mode", "auto_edit"),
        *("--allowed-tools", "run_shell_command", "-p"),
    )
    variables: ClassVar = {
        "GOOGLE_GEMINI_BASE_URL": "{url}",
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_NO_RELAUNCH": "true",  # it would start twice, to get a larger heap
    }

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self.write_home(".gemini/settings.json", json.dumps(settings))
        self.write_home(".gemini/trustedFolders.json", json.dumps({str(self.repo.root): "TRUST_FOLDER"}))

    def create(self, path, text):
        return "write_file", {"file_path": path, "content": text}

    def shell(self, command):
        return "run_shell_command", {"command": command}


class Copilot(Client):
    name = "copilot"
    needs = ("copilot",)
    created = "Created file"
    program = ("copilot",)
    arguments = ("--trust-folder", "--allow-all-tools", "--disable-builtin-mcps", "--no-color", "-p")
    variables: ClassVar = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": "{url}",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        # It would unpack itself into each test's HOME, which takes longer than a session.
        "COPILOT_PKG_CACHE_HOME": str(CHECKOUT / ".tools/clients/copilot/unpacked"),
    }

    def create(self, path, text):
        return "create", {"path": str(self.repo.root / path), "file_text": text}

    def replace(self, path, old, new):
        return "edit", {"path": str(self.repo.root / path), "old_str": old, "new_str": new}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}


class CopilotWithClaudesSettings(Copilot):
    name = "claude"


class OpenCode(Client):
    name = "opencode"
    needs = ("opencode",)
    created = "Wrote file successfully"
    program = ("opencode", "run")
    arguments = ("--title", "Scripted")
    variables: ClassVar = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(
            {
                "model": "anthropic/claude-sonnet-4-5",
                "enabled_providers": ["anthropic"],
                "provider": {"anthropic": {"options": {"baseURL": "{url}/v1", "apiKey": "dummy"}}},
                "share": "disabled",
                **dict.fromkeys(("autoupdate", "snapshot", "lsp", "formatter"), False),
            }
        ),
        **{
            f"OPENCODE_DISABLE_{name}": "1"
            for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        },
    }

    def prepare(self):
        # It downloads its plugins' types into each folder of settings whose lock file does not list them.
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        for folder in (self.home / ".config/opencode", self.repo.root / ".opencode"):
            (folder / "node_modules").mkdir(parents=True, exist_ok=True)
            (folder / "package-lock.json").write_text(json.dumps(lock))

    def create(self, path, text):
        return "write", {"filePath": str(self.repo.root / path), "content": text}

    def replace(self, path, old, new):
        return "edit", {"filePath": str(self.repo.root / path), "oldString": old, "newString": new}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}


class OpenCodeServer(OpenCode):
    program = (sys.executable, str(HERE / "opencode_frontend.py"))
    arguments = ()


class Hermes(Client):
    name = "hermes"
    needs = ("hermes-with-narness",)
    created = "bytes_written"
    program = ("hermes-with-narness", "chat")
    arguments = ("--quiet", "--toolsets", "file,terminal", "--query")
    variables: ClassVar = {"SCRIPTED_URL": "{url}/v1", "PYTHONPATH": str(CHECKOUT / "src")}

    def init(self):
        programs = Path(shutil.which("hermes-with-narness")).resolve().parent
        model = {"provider": "custom", "base_url": "${SCRIPTED_URL}", "api_key": "dummy"}
        settings = {
            "model": {**model, "default": "scripted", "context_length": 200_000},
            "agent": {"environment_probe": False, "verify_on_stop": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "security": {"allow_lazy_installs": False, "tirith_enabled": False},
            "model_catalog": {"enabled": False},
            "lsp": {"enabled": False},
        }
        self.write_home(".hermes/config.yaml", json.dumps(settings))
        # No setting turns off its look for a new version, but a fresh answer does.
        (found,) = programs.parent.glob("lib/*/site-packages/hermes_agent-*.dist-info")
        checked = {"ts": time.time(), "behind": 0, "ver": found.stem.partition("-")[2]}
        self.write_home(".hermes/.update_check", json.dumps(checked))
        self.write_home(".hermes/.no-bundled-skills", "")
        super().init(PATH=f"{programs}{os.pathsep}{os.environ['PATH']}")  # it finds `hermes` there

    def create(self, path, text):
        return "write_file", {"path": path, "content": text}

    def shell(self, command):
        return "terminal", {"command": command}
