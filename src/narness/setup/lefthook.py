"""The same hooks, for a project whose hooks lefthook runs. It moves any other program's hook away."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from narness.setup import git_hooks, launcher, lefthook_config, runners, stamp
from narness.setup.changes import Run, Step, Write, read
from narness.setup.document import Document, Table
from narness.setup.git_hooks import content
from narness.setup.lefthook_config import table
from narness.system.git import Repository

MOVED = ".old"  # the suffix that lefthook gives to a hook that it finds in its place
# lefthook runs `commands` after `jobs`, in the order of their names.
NAMES = {"pre-commit": "zz-narness", "pre-push": "narness", "commit-msg": "narness"}
CALLS = {"pre-commit": "lefthook", "pre-push": 'pre-push "{1}"', "commit-msg": 'commit-msg "{1}"'}
# Through these, lefthook's hook can start a lefthook that is neither on PATH nor in node_modules.
MANIFESTS = (
    "go.mod",
    "Gemfile.lock",
    "Package.swift",
    "Mintfile",
    "uv.lock",
    "mise.toml",
    ".mise.toml",
    "devbox.json",
)


def is_lefthooks(hook: Path) -> bool:
    return bool(re.search(r"^[^#\n]*lefthook\S* +run\b", content(hook), re.MULTILINE))


def can_start(root: Path, hook: Path, settings: Table) -> bool:
    """Whether this hook of lefthook's finds lefthook. If not, it lets everything pass."""
    roots = {
        str(each)
        for name in settings
        for job in lefthook_config.jobs(settings, name)
        for each in lefthook_config.listed(job.own.get("root"))
    }
    return bool(
        "call_lefthook" not in content(hook)  # the person's own call, which fails aloud
        or os.environ.get("LEFTHOOK_BIN")
        or settings.keys() & {"lefthook", "rc"}
        or any(runners.find(root / folder, "lefthook") for folder in ("", *roots))
        or any(map(Path.is_file, _named_by(hook)))
        or any("lefthook" in content(root / name) for name in (*MANIFESTS, ".pnp.cjs"))
    )


def _named_by(hook: Path) -> list[Path]:
    return [Path(each) for each in re.findall(r"^ *elif (/.*) -h >", content(hook), re.MULTILINE)]


def _program(repository: Repository) -> Path | None:
    """lefthook's hooks look in each checkout's node_modules, so a linked work tree's copy there will do."""
    named = (each for hook in git_hooks.not_ours(repository) for each in _named_by(hook))
    if found := runners.lasting(repository, ["lefthook"], named):
        return found
    own = runners.find(repository.root, "lefthook")
    return own if own and own.parent.parent.name == "node_modules" else None


def is_used(repository: Repository) -> bool:
    """A configuration that is left over from before another runner does not count."""
    if not lefthook_config.find(repository.root):
        return False
    hooks = [git_hooks.without_narness(hook) for hook in git_hooks.in_effect(repository).values()]
    if any(hook and git_hooks.is_pre_commits(hook) for hook in hooks[:1]):
        return False
    return any(hook and is_lefthooks(hook) for hook in hooks) or not (
        git_hooks.path_setting(repository)
        or hooks[0]
        or (repository.root / ".pre-commit-config.yaml").exists()
    )


def install(repository: Repository, wanted: Sequence[str]) -> Iterator[Step]:
    root, settings = repository.root, lefthook_config.load(repository)
    before = edited = Document.load(lefthook_config.find(root) or root / "lefthook.yml")
    program, missing = _program(repository), []
    for name, hook in git_hooks.in_effect(repository).items():
        theirs = git_hooks.without_narness(hook)
        is_installed = bool(theirs and is_lefthooks(theirs))
        # lefthook would move this hook of the person's away, or refuse to install itself.
        is_blocked = not is_installed and (
            git_hooks.path_setting(repository) or (theirs and name not in settings)
        )
        if name in wanted and is_blocked:
            yield from git_hooks.install(repository, name)
            continue
        is_runnable = bool(theirs and is_installed and git_hooks.is_runnable(theirs))
        takes_over = program or (theirs and is_runnable and can_start(root, theirs, settings))
        if name in wanted and git_hooks.is_ours(hook) and not takes_over:
            yield from git_hooks.stand_in(repository, name, "lefthook")
        else:
            yield from _without_earlier_hook(repository, name, hook)
        if name not in wanted:
            edited = _without_entry(edited, name)
            continue
        if not any(job.calls_narness for job in lefthook_config.jobs(settings, name)):
            edited = edited.adding((name, "commands", NAMES[name]), _entry(name))
        if not (is_runnable and takes_over):
            missing.append(name)
    if edited != before:
        yield Write(before.file, before.text, edited.text)
    scripts = table(table(settings.get("pre-commit")).get("scripts"))
    if edited != before and any(table(each).get("stage_fixed") for each in scripts.values()):
        yield "lefthook runs `scripts` last, so narness may not see their fixes. List them under `jobs`."
    if edited != before and _hides_passes(settings):
        yield (
            "lefthook's `output` hides what a passing command prints, so a teammate without narness is not "
            "told that nothing was checked. Add `execution_out` to it, or `required = true` under [install]."
        )
    if missing and program:
        yield Run(program, ("install",))
    elif missing:
        yield runners.why_none(root, "lefthook")


def uninstall(repository: Repository) -> Iterator[Step]:
    for hook in git_hooks.in_effect(repository).values():
        yield from _without_moved_hook(repository, hook)
    if not (file := lefthook_config.find(repository.root)) or "narness" not in content(file):
        return
    before = edited = Document.load(file)
    for name in NAMES:
        edited = _without_entry(edited, name)
    if edited != before:
        yield Write(file, before.text, edited.text)
    settings = lefthook_config.load(repository)
    for name, hook in git_hooks.in_effect(repository).items():
        was_only_ours = (
            name not in edited.parse() and settings.get(name) == before.parse().get(name) is not None
        )
        if was_only_ours and "call_lefthook" in content(hook):
            yield Write(hook, read(hook), None)


def _hides_passes(settings: Table) -> bool:
    shown = settings.get("output", True)
    return shown is not True and not {"execution", "execution_out"} & {
        *map(str, lefthook_config.listed(shown))
    }


def _entry(hook: str) -> Table:
    call = f"{launcher.PATH} {CALLS[hook]}"
    if hook == "commit-msg":
        return {"run": call}
    # lefthook skips a command for which it finds no changed file, as at the push of another branch than
    # the one checked out. One that is given a file of its own always runs.
    entry: Table = {"run": f"test -f {{files}} && {call}", "files": f"ls {launcher.PATH}"}
    return entry | ({"use_stdin": True} if hook == "pre-push" else {"tags": "narness"})


def _without_entry(document: Document, hook: str) -> Document:
    entry = table(table(table(document.parse().get(hook)).get("commands")).get(NAMES[hook]))
    is_ours = launcher.PATH in str(entry.get("run"))
    return document.removing((hook, "commands", NAMES[hook])) if is_ours else document


def _without_earlier_hook(repository: Repository, name: str, hook: Path) -> Iterator[Step]:
    yield from _without_moved_hook(repository, hook)
    if not is_spare_copy(hook):
        yield from git_hooks.uninstall(repository, name)


def is_spare_copy(hook: Path) -> bool:
    """Tells whether narness once set lefthook's hook aside, and lefthook has since written another."""
    return is_lefthooks(hook) and is_lefthooks(hook.with_name(hook.name + git_hooks.KEPT))


def _without_moved_hook(repository: Repository, hook: Path) -> Iterator[Step]:
    if git_hooks.is_ours(moved := hook.with_name(hook.name + MOVED)):
        yield from stamp.keep(moved, None, repository.root)
    if is_spare_copy(hook) and os.path.lexists(kept := hook.with_name(hook.name + git_hooks.KEPT)):
        yield Write(kept, read(kept), None)
