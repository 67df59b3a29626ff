"""In what ways one configuration asks less than another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from narness.gate import config
from narness.gate.registry import Registry
from narness.model.config import Command, Config, Guard, Invariant
from narness.model.finding import Severity
from narness.system import globs

THOROUGHNESS = {"off": 0, "fast": 1, "full": 2}
NARROWING = re.compile(r"^--?(skip|run|short|exclude|no-|lib|bins?\b|p\b|package)")


@dataclass(frozen=True)
class Weakening:
    what: str  # completes "this change ..."
    landmarks: tuple[str, ...] = ()  # words that lead, in order, to its place in the file
    severity: Severity = "error"


def weakenings(old: Config, new: Config, registry: Registry) -> Iterator[Weakening]:
    """Exclusions are left to `wider_exclusions`, which needs the files."""
    for name, options in new.checkpoints.items():
        for key, what in options.weakenings(old.checkpoints[name]):
            yield Weakening(f"{what} for {name}", (name, key))
    for moment in config.MOMENTS:
        now = config.forms(new, registry, moment)
        for name, form in config.forms(old, registry, moment).items():
            if THOROUGHNESS[lower := now.get(name, "off")] < THOROUGHNESS[form]:
                yield Weakening(
                    f"lowers {name} from {form} to {lower} at the {moment} moment", (moment, name)
                )
    if old.strict and not new.strict:
        yield Weakening("drops `strict = true`", ("strict",))
    if old.pre_commit_hooks and not new.pre_commit_hooks:
        yield Weakening("sets `pre-commit-hooks = false`", ("pre-commit-hooks",))
    if old.install.required and not new.install.required:
        yield Weakening("drops `required = true`", ("install",))
    if old.install.source and new.install.source != old.install.source:
        yield Weakening("takes narness from another source", ("install", "source"), "warning")
    for rule in sorted({*old.waivers.protected} - {*new.waivers.protected}):
        yield Weakening(f"no longer protects `{rule}` from waivers", ("waivers",))
    for tool in sorted({*old.catalogue, *new.catalogue}):
        was, is_on = old.catalogue.get(tool), new.catalogue.get(tool)
        if (is_on is False and was is not False) or (was and not is_on):
            yield Weakening(
                f"{'no longer turns on' if is_on is None else 'turns off'} {tool}", ("catalogue", tool)
            )
    yield from _languages(old, new)
    yield from _rules("invariant", old.invariants, new.invariants)
    yield from _rules("command", old.commands, new.commands)
    yield from _guards(old.guards, new.guards)


def wider_exclusions(old: Config, new: Config, paths: Sequence[str], *, foresee: bool) -> Iterator[Weakening]:
    """`foresee` counts a glob that hides none of the paths yet."""
    if old.exclude != new.exclude:
        for path in [*(map(_example, new.exclude) if foresee else ()), *paths]:
            if globs.matches(new.exclude, path) and not globs.matches(old.exclude, path):
                culprit = next(glob for glob in new.exclude if globs.matches([glob], path))
                yield Weakening(f"widens `exclude`, with `{culprit}`", ("exclude",))
                return


def _rules(
    noun: str, olds: Sequence[Invariant | Command], news: Sequence[Invariant | Command]
) -> Iterator[Weakening]:
    for old in olds:
        later = [new for new in news if _test(new) == _test(old)] or [new for new in news if new.id == old.id]
        named = f"the {noun} `{old.id}`"
        if not later:
            yield Weakening(f"removes {named}")
        elif not any(_reaches_as_far(old.paths, new.paths) for new in later):
            yield Weakening(f"narrows the paths of {named}", (later[0].id, "paths"))
        elif isinstance(old, Command) and not any(_takes_as_much(old, new) for new in later):
            yield Weakening(f"narrows where {named} runs", (later[0].id,))
        elif _fails(old) and not any(map(_fails, later)):
            yield Weakening(f"makes {named} a warning", (later[0].id, "severity"))
        elif _test(later[0]) != _test(old):  # it may be stricter: only a person can tell
            yield Weakening(f"rewrites {named}", (old.id,), "warning")


def _languages(old: Config, new: Config) -> Iterator[Weakening]:
    """Only a warning: whether they hide anything is seen by running the checks with the old ones."""
    for language, settings in new.languages.items():
        for key, now in asdict(settings).items():
            was, name = getattr(old.languages[language], key), key.replace("_", "-")
            olds, news = ({*each} if isinstance(each, tuple) else {each} - {None} for each in (was, now))
            if olds - news or any(NARROWING.search(str(each)) for each in news - olds):
                what = f"changes `{name}` for {language} from {sorted(olds)} to {sorted(news)}"
                yield Weakening(what, (language, name), "warning")


def _guards(olds: Sequence[Guard], news: Sequence[Guard]) -> Iterator[Weakening]:
    for old in olds:
        if any(new.command == old.command and new.regex in (None, old.regex) for new in news):
            continue
        if any(new.id == old.id for new in news):
            yield Weakening(f"rewrites the guard `{old.id}`", (old.id,), "warning")
        else:
            yield Weakening(f"removes the guard `{old.id}`")


def _test(rule: Invariant | Command) -> object:
    return (
        replace(rule, id="", paths=(), fix=None, install="")
        if isinstance(rule, Command)
        else (rule.language, rule.pattern, rule.regex)
    )


def _fails(rule: Invariant | Command) -> bool:
    return isinstance(rule, Command) or rule.severity == "error"


def _takes_as_much(old: Command, new: Invariant | Command) -> bool:
    assert isinstance(new, Command)
    if not (new.paths or new.shebangs):
        return new.language in (None, old.language)
    return (
        new.language in (None, old.language)
        and {*old.shebangs} <= {*new.shebangs}
        and bool(old.paths or old.shebangs)
    )


def _reaches_as_far(old: Sequence[str], new: Sequence[str]) -> bool:
    if not new or not old:
        return not new
    examples = [path for path in map(_example, [*old, *new]) if globs.matches(old, path)]
    return all(globs.matches(new, path) for path in examples)


def _example(glob: str) -> str:
    """A path that the glob matches, and that a narrower one would not."""
    path = re.sub(r"\[(.)[^]]*\]", r"\1", glob.lstrip("!").removeprefix("./").lstrip("/"))
    return re.sub(r"/$", "/\0", path).replace("**", "\0/\0").replace("*", "\0").replace("?", "\0")
