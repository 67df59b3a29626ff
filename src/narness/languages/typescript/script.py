"""A script of package.json as the commands that it runs, with those of the scripts that it calls."""

from __future__ import annotations

import glob
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

QUOTES = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
TOKEN = re.compile(rf"""[\d&]?>>?\s*[\w&./-]+|&&|\|\||[;|&\n]|(?:{QUOTES}|[^\s;|&>])+|\S""")
REDIRECTION = re.compile(r"[\d&]?>")
SEPARATORS = ("&&", "||", ";", "|", "&", "\n")
SHELL_WORDS = ("cd", "export", "set", "unset", "source", ".", "if", "for", "while", "[", "test", "!", "{")
VARIABLE = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
MANAGERS = ("npm", "pnpm", "yarn", "bun")
LAUNCHER = re.compile(r"(cross-env|env|(npx|(npm|pnpm|yarn) exec)( --?(y|yes|no|no-install))*( --)?) ")
SEQUENCERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
OTHER_PACKAGES = re.compile(
    r"-(r|w|ws|F|C)|--(recursive|workspaces?|filter|prefix|dir|cwd)(=.*)?|workspaces?"
)
WRAPPERS = ("c8", "nyc")
WRAPPED = re.compile(
    r"(.*/)?(node|tsx|ts-node|p?npm|npx|yarn|cross-env|_?mocha|borp|jest|vitest|ava|tape?|uvu|jasmine|qunit)"
)


@dataclass(frozen=True)
class Step:
    """One command, without what only launches it, such as `npx` or `cross-env`."""

    words: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    wrapper: tuple[str, ...] = ()
    """c8 or nyc, with its options."""
    globs: frozenset[str] = frozenset()
    """The words that a shell would expand."""
    within: str | None = None
    """The script around it, if that needs a shell, as for a pipe. Such a script runs only as a whole."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def text(self) -> str:
        return self.typed(self.words)

    def typed(self, words: Iterable[str]) -> str:
        return " ".join(word if word in self.globs else shlex.quote(word) for word in words)

    def expanded(self, words: Iterable[str], folder: Path) -> list[str]:
        """As `sh` does it: `**` is `*`, and a pattern that matches nothing stays."""
        return [
            each
            for word in words
            for each in (word in self.globs and sorted(glob.glob(word, root_dir=folder))) or [word]
        ]


def steps(scripts: Mapping[str, object], name: str, outer: Step | None = None) -> Iterator[Step]:
    """With its `pre` and `post` scripts. The words of `outer` are arguments for its last command."""
    outer = outer or Step()
    if name not in scripts:
        return
    rest = {key: text for key, text in scripts.items() if key != name}  # a script may call itself
    yield from steps(rest, f"pre{name}", replace(outer, words=()))
    tokens = TOKEN.findall(str(scripts[name]))
    commands = _commands(tokens)
    if any(map(_needs_shell, tokens)) or any(command[0] in SHELL_WORDS for command in commands):
        outer = replace(outer, within=outer.within or name)
    for command in commands:
        words = (*map(_unquoted, command), *(outer.words if command is commands[-1] else ()))
        globs = {_unquoted(each) for each in command if re.search(r"[*?[]", re.sub(QUOTES, "", each))}
        step = _unwrapped(replace(outer, words=words, globs=outer.globs | globs))
        if step.words:
            yield from _followed(rest, step)
    yield from steps(rest, f"post{name}", replace(outer, words=()))


def commands_in(script: str) -> list[list[str]]:
    """The words of each of a script's own commands, without quotes or redirections."""
    return [list(map(_unquoted, command)) for command in _commands(TOKEN.findall(script))]


def _commands(tokens: Sequence[str]) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for token in tokens:
        if token in SEPARATORS:
            commands.append([])
        elif not REDIRECTION.match(token):
            commands[-1].append(token)
    return [command for command in commands if command]


def _needs_shell(token: str) -> bool:
    expands = re.search(r"[$`]", re.sub(r"\\.|^'[^']*'$", "", token))
    return token != "&&" and bool(expands or re.search(r"[;|&<>()\n]", re.sub(QUOTES, "", token)))


def _unquoted(token: str) -> str:
    try:
        return "".join(shlex.split(token))
    except ValueError:
        return token


def _unwrapped(step: Step) -> Step:
    words, env, wrapper = step.words, dict(step.env), step.wrapper
    while words:
        wrapped = next((at for at, word in enumerate(words) if WRAPPED.fullmatch(word)), 0)
        if found := VARIABLE.fullmatch(words[0]):
            env |= {} if re.search(r"[$`]", found[2]) else {found[1]: found[2]}
            words = words[1:]
        elif found := LAUNCHER.match(" ".join(words)):
            words = words[found[0].count(" ") :]
        elif words[0] in WRAPPERS and wrapped:
            wrapper, words = tuple(word for word in words[:wrapped] if word != "--"), words[wrapped:]
        else:
            break
    return replace(step, words=words, env=env, wrapper=wrapper)


def _followed(scripts: Mapping[str, object], step: Step) -> Iterator[Step]:
    """The step itself, or those of the scripts that it calls."""
    program, *args = step.words
    if program in SEQUENCERS:
        patterns = [re.sub(r"^(p?npm|yarn)(:| run | )", "", each) for each in args if each[:1] != "-"]
        called = [[name for name in scripts if _is_named(pattern, name)] for pattern in patterns]
        for name in (name for names in called for name in names):
            yield from steps(scripts, name, replace(step, words=()))
        if not all(called):
            yield step
        return
    if program == "node" and args[:1] == ["--run"]:
        program, args = "npm", ["run", *args[1:]]
    own = args[: args.index("--")] if "--" in args else args
    names = [word for word in own if word[:1] != "-" and word not in ("run", "run-script")]
    is_call = program in MANAGERS and names and not any(map(OTHER_PACKAGES.fullmatch, own))
    if is_call and names[0] in scripts and (program, args[0]) != ("bun", "test"):
        passed = args[len(own) :] if program == "npm" else args[args.index(names[0]) + 1 :]
        yield from steps(scripts, names[0], replace(step, words=tuple(w for w in passed if w != "--")))
    elif is_call and program in ("yarn", "pnpm") and WRAPPED.fullmatch(names[0]):
        yield replace(step, words=tuple(args[args.index(names[0]) :]))
    elif "--if-present" not in own:
        yield step


def _is_named(pattern: str, name: str) -> bool:
    """In npm-run-all's patterns, `*` stops at a colon."""
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^:]*"), name))
