"""What narness knows of the type checkers' rules. Each group has mypy's names, then pyright's, then ty's."""

from narness.api import MEND_SYNTAX, SYNTAX

UNRESOLVED_IMPORT = frozenset(
    {
        "import",
        "import-not-found",
        "import-untyped",
        "reportMissingImports",
        "reportMissingModuleSource",
        "unresolved-import",
    }
)

# What strict settings report on code that uses a package whose types are unknown.
CAUSED_BY_MISSING_TYPES = frozenset(
    {
        "misc",
        "no-any-return",
        "no-any-unimported",
        "untyped-decorator",
        "unused-ignore",
        "reportUnknownArgumentType",
        "reportUnknownLambdaType",
        "reportUnknownMemberType",
        "reportUnknownParameterType",
        "reportUnknownVariableType",
        "reportUntypedBaseClass",
        "reportUntypedClassDecorator",
        "reportUntypedFunctionDecorator",
        "reportUnnecessaryTypeIgnoreComment",
        "unused-ignore-comment",
        "unused-type-ignore-comment",
    }
)

RULES_BY_FIX = {
    MEND_SYNTAX: (SYNTAX,),
    "correct the module's name, or add its package to the project's dependencies and install it": (
        "import",
        "import-not-found",
        "reportMissingImports",
        "unresolved-import",
    ),
    "install the package's stubs, or exempt it in the checker's settings": (
        "import-untyped",
        "reportMissingTypeStubs",
    ),
    "import or define the name before this line, or correct its spelling": (
        "name-defined",
        "used-before-def",
        "reportUndefinedVariable",
        "unresolved-reference",
    ),
    "use a name that the object or module has, or define this one there": (
        "attr-defined",
        "reportAttributeAccessIssue",
        "unresolved-attribute",
        "missing-attribute",
        "missing-module-member",
    ),
    "narrow the value first, with `is not None` or isinstance()": (
        "union-attr",
        "reportOptionalMemberAccess",
        "reportOptionalSubscript",
        "reportOptionalCall",
        "possibly-missing-attribute",
        "missing-union-attribute",
    ),
    "pass a value of the expected type, or widen the parameter's annotation": (
        "arg-type",
        "reportArgumentType",
        "invalid-argument-type",
    ),
    "make the call's arguments match the function's parameters": (
        "call-arg",
        "reportCallIssue",
        "missing-argument",
        "parameter-already-assigned",
        "too-many-positional-arguments",
        "unknown-argument",
    ),
    "pass arguments that fit one of the function's overloads": ("call-overload", "no-matching-overload"),
    "return a value of the declared type, or change the function's return annotation": (
        "return-value",
        "reportReturnType",
        "invalid-return-type",
        "invalid-explicit-return",
    ),
    "return a value on every path, or add `| None` to the return type": (
        "return",
        "empty-body",
        "invalid-implicit-return",
    ),
    "assign a value of the declared type, or change the annotation": (
        "assignment",
        "reportAssignmentType",
        "invalid-assignment",
    ),
    "convert or narrow the operands to types that support this operator": (
        "operator",
        "reportOperatorIssue",
        "reportOptionalOperand",
        "unsupported-operator",
    ),
    "index a value that supports it, with a key of its type": (
        "index",
        "reportIndexIssue",
        "not-subscriptable",
        "invalid-key",
    ),
    "give the item the container's declared type, or widen that type": (
        "list-item",
        "dict-item",
        "typeddict-item",
    ),
    "accept every argument that the base method does, and return a type that fits its result": (
        "override",
        "reportIncompatibleMethodOverride",
        "invalid-method-override",
    ),
    "assign the name on every path that leads here": (
        "possibly-undefined",
        "reportPossiblyUnbound",
        "reportPossiblyUnboundVariable",
        "possibly-unresolved-reference",
    ),
    "rename or remove one of the two definitions": ("no-redef", "reportRedeclaration"),
    "implement the abstract methods, or instantiate a subclass that does": (
        "abstract",
        "reportAbstractUsage",
    ),
    "annotate the function's parameters and its return type": (
        "no-untyped-def",
        "reportMissingParameterType",
    ),
    "annotate the function that is called here": ("no-untyped-call",),
    "assign the value to a variable of the declared type, and return that": ("no-any-return",),
    "annotate the variable, as in `items: list[str] = []`": ("var-annotated",),
    "give the generic type its arguments, as in `list[str]`": ("type-arg", "reportMissingTypeArgument"),
    "remove the ignore comment": (
        "unused-ignore",
        "reportUnnecessaryTypeIgnoreComment",
        "unused-ignore-comment",
        "unused-type-ignore-comment",
    ),
}
FIXES = {rule: fix for fix, rules in RULES_BY_FIX.items() for rule in rules}


def fix_for(rule: str, documentation: str) -> str:
    return (
        FIXES.get(rule)
        or f"make the code and its annotations agree; the rule is explained at {documentation}"
    )
