"""The names that a module's statements bind, each with the code that shapes it for other modules."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef
Nodes = tuple[ast.AST, ...]

WORD = re.compile(r"\w+")
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "property", "cached_property", "override"})
PLAIN_BASES = frozenset({"object", "ABC"})
ASKS_FOR_INFERENCE = re.compile(r"Final|ClassVar|TypeAlias")


class Binding(NamedTuple):
    owner: str  # its class, or nothing at the top of the module
    name: str  # nothing for a statement that acts without binding, or a star import
    nodes: Nodes
    text: str  # it holds all the nodes, so that equal texts need no closer look
    is_plain: bool = False  # a member that adds nothing to its class but itself
    is_required: bool = False  # a protocol's member
    is_declared: bool = False  # its type is written down
    is_stored: bool = False  # a method assigns it

    def words(self) -> set[str]:
        """Those in strings too, which may be types."""
        return set().union(*map(_words_in, self.nodes))


@lru_cache(maxsize=4)  # a method's attributes follow one another
def _words_in(top: ast.AST) -> list[str]:
    """Assigning an attribute takes nothing from it."""
    read = (
        each for each in ast.walk(top) if not (type(each) is ast.Attribute and type(each.ctx) is ast.Store)
    )
    values = (value for node in read for value in vars(node).values())
    return WORD.findall(" ".join([each for each in values if isinstance(each, str)]))


@lru_cache(maxsize=12)
def bindings(source: str) -> list[Binding] | None:
    """None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as an invalid escape in the project's code
            module = ast.parse(source, type_comments=True)
        return list(_Reader(source).block(module.body, "", ()))
    except (SyntaxError, ValueError, RecursionError):
        return None


class _Reader:
    def __init__(self, source: str) -> None:
        self._lines = re.split("\r?\n|\r", source)

    def block(
        self, body: Sequence[ast.AST], owner: str, conditions: Nodes, around: str = ""
    ) -> Iterator[Binding]:
        for node in body:
            text = around or self._text(node)
            if isinstance(node, Function):
                found = _of_function(node, owner, text)
            elif isinstance(node, ast.ClassDef) and not owner:
                found = self._of_class(node, text)
            elif isinstance(node, ast.ClassDef):
                found = iter([Binding(owner, node.name, (node,), text, is_plain=True)])
            elif any(hasattr(node, name) for name in BLOCKS):
                found = self._of_compound(node, owner, text)
            else:
                found = _of_simple(node, owner, text)
            for each in found:
                yield each._replace(nodes=(*each.nodes, *conditions), text=text) if around else each

    def _of_compound(self, node: ast.AST, owner: str, text: str) -> Iterator[Binding]:
        head = tuple(each for each in ast.iter_child_nodes(node) if not _is_statement(each))
        captured = (getattr(each, "name", None) for top in head for each in ast.walk(top))  # by a pattern
        for name in filter(None, (*_bound_in(head), *captured)):
            yield Binding(owner, name, head, text)
        for number, name in enumerate(BLOCKS):
            yield from self.block(getattr(node, name, ()), owner, (*head, ast.Constant(number)), text)

    def _of_class(self, node: ast.ClassDef, text: str) -> Iterator[Binding]:
        head = (*node.bases, *node.keywords, *node.decorator_list, *getattr(node, "type_params", ()))
        is_protocol = any("Protocol" in ast.unparse(each) for each in node.bases)
        # A base or a decorator may make fields of its variables, and then even their order counts.
        has_fields = any(_last_name(each) not in PLAIN_BASES for each in head)
        fields = (each for each in node.body if has_fields and not isinstance(each, Function | ast.Expr))
        yield Binding("", node.name, (ast.Constant(len(node.bases)), *head, *fields), text)
        members = list(self.block(node.body, node.name, ()))
        declared = {each.name for each in members if each.is_declared}
        for each in members:
            if each.is_declared or not (each.is_stored and each.name in declared):
                yield each._replace(is_plain=False, is_required=bool(each.owner)) if is_protocol else each

    def _text(self, node: ast.AST) -> str:
        assert isinstance(node, ast.stmt)
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        return "\n".join(self._lines[first - 1 : node.end_lineno])


def _of_simple(node: ast.AST, owner: str, text: str) -> Iterator[Binding]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        origin = ast.Constant(
            "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else 0
        )
        for each in node.names:
            yield Binding(
                owner, (each.asname or each.name).partition(".")[0].strip("*"), (origin, each), text
            )
    elif not (
        isinstance(node, ast.Pass)
        or (isinstance(getattr(node, "value", None), ast.Constant) and isinstance(node, ast.Expr))
    ):
        for name in _bound_in([node]) or [""]:
            yield Binding(owner, name, (node,), text, is_plain=True, is_declared=_declares(node))


def _of_function(node: Function, owner: str, text: str) -> Iterator[Binding]:
    """Its body counts only for what checkers infer from it: a return type, attributes and globals."""
    statements = list(_statements(node))
    yields = "yield" in text and any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node))
    gives = yields or any(isinstance(each, ast.Return) and each.value for each in statements)
    is_inferred = node.returns is None and (gives or isinstance(node.body[-1], ast.Raise))
    traits = ast.Constant(f"{type(node).__name__} {yields} {len(node.decorator_list)} {node.type_comment}")
    signature = (node.args, traits, *node.decorator_list, *getattr(node, "type_params", ()))
    result = node.body if is_inferred else filter(None, [node.returns])
    is_plain = all(_last_name(each) in PLAIN_DECORATORS for each in node.decorator_list)
    yield Binding(owner, node.name, (*signature, *result), text, is_plain)
    for each in statements:
        if isinstance(each, ast.Global):
            yield from (Binding("", name, (node,), text) for name in each.names)
        for name in stored_by(each) if owner else ():
            is_literal = isinstance(each, ast.Assign) and isinstance(each.value, ast.Constant)
            nodes = (
                (each.annotation,)
                if isinstance(each, ast.AnnAssign) and _declares(each)
                else (each if is_literal else node,)
            )
            yield Binding(
                owner, name, nodes, text, is_plain=True, is_declared=_declares(each), is_stored=True
            )


def stored_by(statement: ast.AST) -> list[str]:
    """The attributes that a statement assigns, as in `self.name = ...`."""
    items = (each.optional_vars for each in getattr(statement, "items", ()))
    targets = [*getattr(statement, "targets", ()), getattr(statement, "target", None), *items]
    for each in targets:  # grows as it is read
        targets += [each.value] if isinstance(each, ast.Starred) else getattr(each, "elts", [])
    return [
        each.attr for each in targets if isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name)
    ]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """All that are inside it. Passing over the expressions makes this ten times as fast as `ast.walk`."""
    for name in BLOCKS:
        for each in getattr(node, name, ()):
            yield each
            yield from _statements(each)


def _is_statement(node: ast.AST) -> bool:
    return isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case)


def _bound_in(nodes: Sequence[ast.AST]) -> list[str]:
    inner = (each for node in nodes for each in ast.walk(node))
    return [each.id for each in inner if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load)]


def _declares(node: ast.AST) -> bool:
    return isinstance(node, ast.AnnAssign) and not ASKS_FOR_INFERENCE.search(ast.unparse(node.annotation))


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
