"""Which of a module's names an edit changes, as the files that import the module see them."""

import ast
import copy
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from narness.languages.python.tools.compile.bindings import Binding, bindings, stored_by

PART_START = re.compile(r"\n\n(?=@|class |def |async def )")
EXPORTS = "__all__"


class Name(NamedTuple):
    """Code that does not write it sees nothing of its change."""

    word: str
    is_member: bool = False


EVERYTHING = Name("")  # stands for a change that any importer may see


def parses(source: str) -> bool:
    return bindings(source) is not None


def changed_names(before: str, after: str) -> set[Name]:
    old_parts, new_parts = _parts(before), _parts(after)
    shared = set(old_parts) & set(new_parts)
    old, new = (_in_parts(each for each in parts if each not in shared) for parts in (old_parts, new_parts))
    has_moved = [each for each in old_parts if each in shared] != [
        each for each in new_parts if each in shared
    ]
    if old is None or new is None or has_moved:
        old, new = bindings(before), bindings(after)
    if old is None or new is None:
        return {EVERYTHING}
    was, now = _by_name(old), _by_name(new)
    added, meanings = now.keys() - was.keys(), _Meanings()
    found: set[Name] = set()
    for key in {*was, *now}:
        earlier, later = was.get(key, []), now.get(key, [])
        if [each.text for each in earlier] != [each.text for each in later]:
            new_members = frozenset(name for owner, name in added if owner and owner == key[0])
            if meanings.of(earlier, frozenset()) != meanings.of(later, new_members):
                found.update(_names_for_change(earlier, later))
    return found


def mentioning(source: str, words: Collection[str]) -> list[Binding] | None:
    """The bindings of the parts of a module in which one of the words is found. None if it does not parse."""
    found = _in_parts(part for part in _parts(source) if any(word in part for word in words))
    return bindings(source) if found is None else found


def name_for(binding: Binding, *, keeps_protocols: bool = False) -> Name:
    """What code must write to see a change to a binding.

    Code that hands an object to another's function relies on members that it never names, so a change to a
    public member is one to its class. The protocols of other packages ask for no private member.
    """
    name = binding.name
    is_implicit = not name or (name.startswith("_") and name.endswith("_") and bool(name.strip("_")))
    if not binding.owner:
        return EVERYTHING if is_implicit and name != "__version__" else Name(name)
    if binding.is_plain and not is_implicit and (keeps_protocols or name.startswith("_")):
        return Name(name, is_member=True)
    return Name(binding.owner)


def _names_for_change(earlier: Sequence[Binding], later: Sequence[Binding]) -> Iterator[Name]:
    first = (*earlier, *later)[0]
    if first.owner and not later:  # it may have been what made the class concrete
        yield Name(first.owner)
    elif (first.owner, first.name) == ("", EXPORTS) and all(map(_is_literal_list, (earlier, later))):
        yield from map(Name, earlier[0].words() ^ later[0].words())
    else:
        keeps_protocols = not earlier or _only_gains_options(earlier, later)
        yield from (name_for(each, keeps_protocols=keeps_protocols) for each in (*earlier, *later))


def _is_literal_list(found: Sequence[Binding]) -> bool:
    value = getattr(found[0].nodes[0], "value", None) if len(found) == 1 == len(found[0].nodes) else None
    return isinstance(value, ast.List | ast.Tuple) and all(isinstance(e, ast.Constant) for e in value.elts)


def _only_gains_options(earlier: Sequence[Binding], later: Sequence[Binding]) -> bool:
    """Whether a method takes every call that it took, and differs only by parameters with defaults."""
    if not (len(earlier) == 1 == len(later)):
        return False
    (old, *old_rest), (new, *new_rest) = earlier[0].nodes, later[0].nodes
    if not (isinstance(old, ast.arguments) and isinstance(new, ast.arguments)) or old.vararg or old.kwarg:
        return False
    trimmed, known = copy.copy(new), {each.arg for each in old.kwonlyargs}
    if 0 < (extra := len(new.args) - len(old.args)) <= len(new.defaults):
        trimmed.args, trimmed.defaults = new.args[:-extra], new.defaults[:-extra]
    pairs = zip(new.kwonlyargs, new.kw_defaults, strict=True)
    kept = [(each, default) for each, default in pairs if each.arg in known or default is None]
    trimmed.kwonlyargs, trimmed.kw_defaults = [each for each, _ in kept], [each for _, each in kept]
    return list(map(ast.dump, (old, *old_rest))) == list(map(ast.dump, (trimmed, *new_rest)))


class _Meanings:
    """Bindings as text that is free of layout and comments. Many attributes may share one method."""

    def __init__(self) -> None:
        self._known: dict[tuple[ast.AST, frozenset[str]], str] = {}

    def of(self, found: Iterable[Binding], new_members: frozenset[str]) -> list[list[str]]:
        """A line that only sets a new attribute changes nothing for the others."""
        return [[self._dump(node, new_members) for node in each.nodes] for each in found]

    def _dump(self, node: ast.AST, new_members: frozenset[str]) -> str:
        if (node, new_members) not in self._known:
            self._known[node, new_members] = ast.dump(_without_stores(node, new_members))
        return self._known[node, new_members]


def _without_stores(node: ast.AST, names: frozenset[str]) -> ast.AST:
    def only_sets_one(statement: ast.AST) -> bool:
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            return False
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        is_single = len(targets) == 1 and isinstance(targets[0], ast.Attribute)
        if not (is_single and names.intersection(stored_by(statement))):
            return False
        return not any(isinstance(each, ast.NamedExpr) for each in ast.walk(statement))

    if not (names and isinstance(node, ast.stmt)):
        return node
    trimmed = copy.copy(node)
    for block in ("body", "orelse", "finalbody"):
        if inner := getattr(node, block, None):
            setattr(
                trimmed, block, [_without_stores(each, names) for each in inner if not only_sets_one(each)]
            )
    return trimmed


def _parts(source: str) -> list[str]:
    """The text, cut before its top-level definitions, so that only some of it need be parsed."""
    parts: list[str] = []
    for piece in PART_START.split(source):
        if parts and (parts[-1].count('"""') % 2 or parts[-1].count("'''") % 2):  # inside a string
            parts[-1] += f"\n\n{piece}"
        else:
            parts.append(piece)
    return parts


def _in_parts(parts: Iterable[str]) -> list[Binding] | None:
    found = list(map(bindings, parts))
    return None if None in found else [each for part in found for each in part or ()]


def _by_name(found: Iterable[Binding]) -> dict[tuple[str, str], list[Binding]]:
    grouped = defaultdict(list)
    for each in found:
        grouped[each.owner, each.name].append(each)
    return dict(grouped)
