"""The same hooks, for a project whose hooks pre-commit or prek runs."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from narness.setup import git_hooks, launcher, runners, yaml_text
from narness.setup.changes import Run, Step, Write, line_end, read
from narness.setup.git_hooks import is_pre_commits
from narness.setup.receipt import Receipt
from narness.setup.source import Source
from narness.system import process
from narness.system.errors import Error
from narness.system.git import Repository

FILE = ".pre-commit-config.yaml"
RUNNERS = ("pre-commit", "prek")
NAMED_PROGRAM = re.compile(r"^(INSTALL_PYTHON|PREK)=(.+)", re.MULTILINE)
BEGIN, END = "# From here to the closing comment, `narness init` writes.", "# The end of what it writes."
BLOCK = re.compile(rf"\r?\n *{re.escape(BEGIN)}.*?{re.escape(END)}", re.DOTALL)
REMOTE = """\
- repo: {url}
  rev: "{commit}"
  hooks:
    - id: narness
    - id: narness-full
      stages: [pre-push]
"""
LOCAL_HOOK = """\
    - id: {id}
      name: {id}
      entry: {launcher} pre-commit --hook {id} --moment {moment}
      language: system
      pass_filenames: false
      always_run: true
      verbose: true
      stages: [{stages}]
"""
LOCAL_MESSAGE_HOOK = f"""\
    - id: narness-commit-msg
      name: narness-commit-msg
      entry: {launcher.PATH} commit-msg
      language: system
      verbose: true
      stages: [commit-msg]
"""


def is_used(repository: Repository) -> bool:
    """pre-commit refuses to install its hooks while `core.hooksPath` is set."""
    hook = git_hooks.in_effect(repository)["pre-commit"]
    return (repository.root / FILE).exists() and (
        is_pre_commits(hook) or not git_hooks.path_setting(repository)
    )


def install(repository: Repository, source: Source, wanted: Sequence[str]) -> Iterator[Step]:
    file = repository.root / FILE
    before = read(file) or ""
    if re.search(r"^[^#\n]*\bid: *['\"]?narness", BLOCK.sub("", before), re.MULTILINE):
        yield f"{FILE} has hooks of narness that you chose, so it stays as it is."
        return
    if (after := _with_block(before, _block(source, "commit-msg" in wanted))) != before:
        yield Write(file, before, after)
    yield from _install_runner(repository, wanted, names_stages="default_stages" in _parsed(before))


def _install_runner(repository: Repository, wanted: Sequence[str], *, names_stages: bool) -> Iterator[Step]:
    hooks, program = git_hooks.in_effect(repository), _lasting_program(repository)
    missing = [
        name for name in wanted if not (is_pre_commits(hooks[name]) and git_hooks.is_runnable(hooks[name]))
    ]
    if missing and not program:
        yield runners.why_none(repository.root, *RUNNERS)
    for name, hook in hooks.items():  # narness's own, from before the project used pre-commit
        if name in missing and not program and git_hooks.is_ours(hook):
            yield from git_hooks.stand_in(repository, name, "pre-commit")
        else:
            yield from git_hooks.uninstall(repository, name)
    if not program:
        return
    ran = Receipt.load(repository.root).ran
    for name in wanted:
        command = ["install", "--hook-type", name]
        # Without the flag, which an earlier narness left out, a branch that lacks the file is blocked.
        is_strict = command in ran and "--skip-on-missing-config" not in git_hooks.content(hooks[name])
        if name in missing or is_strict:
            yield Run(program, (*command, "--allow-missing-config", *_scope(repository, program)))
    if "pre-push" in missing and not names_stages:
        yield "Hooks that name no `stages` will also run at push, unless you set `default_stages`."


def _scope(repository: Repository, program: Path) -> tuple[str, ...]:
    """In a linked work tree, a prek that has this flag leaves the shared hooks alone without it."""
    if program.name != "prek" or repository.git_dir == repository.common_dir:
        return ()
    usage = process.run([program, "install", "--help"], repository.root).stdout
    return ("--scope", "repo") if "--scope" in usage else ()


def _lasting_program(repository: Repository) -> Path | None:
    """The runner that wrote the existing hooks comes first."""
    named = []
    for hook in filter(is_pre_commits, git_hooks.not_ours(repository)):
        with suppress(ValueError):  # somebody has edited it
            for key, value in NAMED_PROGRAM.findall(git_hooks.content(hook)):
                path = Path(*shlex.split(value)[:1])
                named.append(path if key == "PREK" else path.with_name("pre-commit"))
    return runners.lasting(repository, RUNNERS, named)


def uninstall(root: Path) -> Iterator[Step]:
    before = read(root / FILE)
    if before and (after := BLOCK.sub("", before)) != before:
        if _parsed(after).get("repos") is None:
            after = re.sub(r"^(\ufeff?repos:)", r"\1 []", after, count=1, flags=re.MULTILINE)
        yield Write(root / FILE, before, after)


def uninstall_runner(repository: Repository, receipt: Receipt) -> Iterator[Step]:
    """Only from the git hooks in which `narness init` installed it."""
    ran = [command[:3] for command in receipt.ran]
    if program := _lasting_program(repository) or runners.find(repository.root, *RUNNERS):
        for name, hook in git_hooks.in_effect(repository).items():
            if ["install", "--hook-type", name] in ran and is_pre_commits(hook):
                yield Run(program, ("uninstall", "--hook-type", name, *_scope(repository, program)))


def _block(source: Source, checks_messages: bool) -> str:
    if source.is_public:
        messages = "    - id: narness-commit-msg\n" * checks_messages
        return f"{BEGIN}\n{REMOTE.format(url=source.url, commit=source.commit)}{messages}{END}"
    hooks = [("narness", "commit", "pre-commit, pre-merge-commit"), ("narness-full", "gate", "pre-push")]
    listed = "".join(
        LOCAL_HOOK.format(id=name, launcher=launcher.PATH, moment=moment, stages=stages)
        for name, moment, stages in hooks
    )
    return f"{BEGIN}\n- repo: local\n  hooks:\n{listed}{LOCAL_MESSAGE_HOOK * checks_messages}{END}"


def _parsed(text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise Error(f"{FILE} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("repos", 0), list | None):
        raise Error(f"{FILE} has no list named `repos`")
    return settings


def _with_block(text: str, block: str) -> str:
    """After the last repository, so that the project's own formatters run first."""
    _parsed(text)
    text = re.sub(r"^(\ufeff?repos:) *\[ *\]", r"\1", text, count=1, flags=re.MULTILINE)
    top: Any = yaml.compose(text)
    key, repos = next(pair for pair in top.value if pair[0].value == "repos")
    if getattr(repos, "flow_style", False):
        raise Error(
            f"{FILE} lists `repos` in brackets: list them with dashes, or add this yourself:\n{block}"
        )
    # The mark of a list that is not indented comes after its dash, so its line is read.
    line = text.splitlines()[repos.start_mark.line] if repos.value else " " * (key.start_mark.column + 2)
    margin = line.removesuffix(line.lstrip(" "))
    block = f"\n{indent(block, margin)}".replace("\n", line_end(text))
    if BLOCK.search(text):
        return BLOCK.sub(lambda _: block, text, count=1)
    place = yaml_text.end_of_last_line(text, repos)
    merged, settings = text[:place] + block + text[place:], _parsed(text)
    if _parsed(merged) != {**settings, "repos": [*(settings["repos"] or ()), *yaml.safe_load(block)]}:
        raise Error(f"{FILE} has a layout that narness cannot add to. Add this to `repos`:{block}")
    return merged
