"""A module without what is there only for a type checker."""

import ast

TYPING = ("typing", "typing_extensions", "__future__")
DECLARES_A_TYPE = ("TypeVar", "ParamSpec", "TypeVarTuple")


def without_types(text: str) -> str:
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError):  # perhaps newer than narness's own Python
        return text
    used = _names(module)
    _Eraser().visit(module)
    return ast.unparse(_ImportEraser(used - _names(module)).visit(module))


def _names(module: ast.Module) -> set[str]:
    return {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


class _Eraser(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> object:
        match self.generic_visit(node):
            case ast.arg() as argument:
                argument.annotation = None
            case ast.FunctionDef() | ast.AsyncFunctionDef() as function:
                function.returns = None
                if "overload" in map(_name, function.decorator_list):
                    return None
            case ast.AnnAssign(target, annotation, value):
                is_alias = _name(annotation) == "TypeAlias"
                return ast.Assign([target], value, lineno=0) if value and not is_alias else None
            case ast.Assign(value=ast.Call(callee)) if _name(callee) in DECLARES_A_TYPE:
                return None
            case ast.If(test, _, otherwise) if _name(test) == "TYPE_CHECKING":
                return otherwise
            case ast.Call(callee, [_, value]) if _name(callee) == "cast":
                return value
        return node


class _ImportEraser(ast.NodeTransformer):
    def __init__(self, only_in_types: set[str]) -> None:
        self.only_in_types = only_in_types

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt | None:
        module = node.module if isinstance(node, ast.ImportFrom) else None
        node.names = [
            each
            for each in node.names
            if (module or each.name) not in TYPING
            and (each.asname or each.name.partition(".")[0]) not in self.only_in_types
        ]
        return node if node.names else None

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt | None:
        return self.visit_Import(node)
