"""The same hooks, for a project with simple-git-hooks, which rewrites or deletes them at every install."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from narness.setup import git_hooks, json_text, launcher, runners
from narness.setup.changes import Run, Step, Write, read
from narness.setup.document import Document
from narness.setup.git_hooks import CALLS_NARNESS, content
from narness.system.errors import Error
from narness.system.git import Repository

NAME = "simple-git-hooks"
FILES = (
    *(f"{dot}{NAME}.{extension}" for dot in (".", "") for extension in ("cjs", "js", "mjs")),
    f".{NAME}.json",
    f"{NAME}.json",
)
PLAIN = re.compile(r"(?!.*\b(exit|exec|cd)\b)[^#;\n]*[^#;&\s]")  # a command that `&&` can follow


def is_its(hook: Path) -> bool:
    return "SKIP_SIMPLE_GIT_HOOKS" in content(hook)


def find(root: Path) -> Path | None:
    if found := next(filter(Path.is_file, (root / name for name in FILES)), None):
        return found
    return (
        root / "package.json" if re.search(rf'"{NAME}"\s*:\s*\{{', content(root / "package.json")) else None
    )


def commands_text(file: Path) -> str:
    """Leaves out the rest of package.json, whose scripts may call narness too."""
    return str(Document.load(file).parse().get(NAME)) if file.name == "package.json" else content(file)


def is_used(repository: Repository) -> bool:
    theirs = git_hooks.without_narness(git_hooks.in_effect(repository)["pre-commit"])
    is_free = not theirs or is_its(theirs) or NAME in content(theirs)
    return bool(find(repository.root)) and is_free


def install(repository: Repository, wanted: Sequence[str]) -> Iterator[Step]:
    file = find(repository.root) or repository.root / "package.json"
    if file.suffix == ".json":
        yield from _rewrite(file, wanted)
    elif lacking := [
        name for name in wanted if f"narness {git_hooks.CALLS[name].split()[0]}" not in content(file)
    ]:
        calls = "".join(f"\n  {name}: {_call(name)}" for name in lacking)
        raise Error(
            f"narness cannot edit {file.name}. End its hooks with these calls, and run this again:{calls}"
        )
    hooks = git_hooks.in_effect(repository)
    for name in hooks:
        if name in wanted and git_hooks.is_ours(hooks[name]) and not runners.find(repository.root, NAME):
            yield from git_hooks.stand_in(repository, name, NAME)
        elif not is_its(hooks[name]):
            yield from git_hooks.uninstall(repository, name)
        elif is_its(kept := hooks[name].with_name(name + git_hooks.KEPT)):  # which narness once set aside
            yield Write(kept, read(kept), None)
    is_current = all(
        is_its(hook) and bool(CALLS_NARNESS.search(content(hook))) and git_hooks.is_runnable(hook)
        if name in wanted
        else _bare_call(name) not in content(hook)
        for name, hook in hooks.items()
    )
    if not is_current or (file.suffix == ".json" and any(_rewrite(file, wanted))):
        yield _reinstall(repository.root)


def uninstall(root: Path) -> Iterator[Step]:
    file = find(root)
    if file and file.suffix == ".json" and (steps := list(_rewrite(file, ()))):
        yield from steps
        yield _reinstall(root)
    elif file and launcher.PATH in commands_text(file):
        yield f"{file.name} calls narness: take that out, and run `npx {NAME}`."


def _reinstall(root: Path) -> Step:
    program = runners.find(root, NAME)
    return Run(program, ()) if program else f"{NAME} was not found. Install it, then run `npx {NAME}`."


def _rewrite(file: Path, wanted: Sequence[str]) -> Iterator[Write]:
    before = edited = Document.load(file)
    route = [NAME] if file.name == "package.json" else []
    commands: Any = before.parse().get(NAME) if route else before.parse()
    if not isinstance(commands, dict):
        raise Error(f"`{NAME}` in {file.name} is no object")
    for name in git_hooks.CALLS:
        old = commands.get(name)
        new = _without_call(str(old or ""), name)
        if name in wanted and not CALLS_NARNESS.search(new):
            new = _with_call(new, name)
        if new == (old or ""):
            continue
        if old is None:
            edited = edited.adding([*route, name], new)
        elif new:
            edited = replace(edited, text=json_text.change(edited.text, [*route, name], new))
        else:
            edited = replace(edited, text=json_text.remove(edited.text, [*route, name]))
    if edited != before:
        yield Write(file, before.text, edited.text)


def _bare_call(hook: str) -> str:
    return f"{launcher.PATH} {git_hooks.CALLS[hook]}"


def _call(hook: str) -> str:
    """It is copied into git's hook, which also runs in branches and work trees that have no launcher."""
    lack = f"echo No {launcher.PATH}, so nothing was checked."
    return f"if [ -f {launcher.PATH} ]; then {_bare_call(hook)}; else {lack}; fi"


def _wrappers(hook: str, call: str) -> dict[str, str]:
    """The ways to add narness to the project's command, each as the text before it and the text after."""
    if hook == "pre-push":  # both need what git writes on stdin
        return {'refs=$(cat); echo "$refs" | (': f'\n) && echo "$refs" | {call}'}
    return {"(": f"\n) && {call}", "": f" && {call}"}


def _with_call(command: str, hook: str) -> str:
    forms = list(_wrappers(hook, _call(hook)).items())
    start, end = forms[-1] if PLAIN.fullmatch(command) else forms[0]
    return f"{start}{command}{end}" if command else _call(hook)


def _without_call(command: str, hook: str) -> str:
    calls = (_call(hook), _bare_call(hook))  # an earlier narness wrote the second
    for start, end in (form for call in calls for form in _wrappers(hook, call).items()):
        if command.startswith(start) and command.endswith(end):
            return command.removeprefix(start).removesuffix(end)
    return "" if command in calls else command
