"""Rust's mutations."""

from collections.abc import Iterator
from typing import Any

from narness.api import PROBE, Advice, Operator, Operators, of_kind


def _under(attribute: str) -> dict[str, Any]:
    preamble = of_kind("attribute_item", "line_comment", "block_comment")
    return {"follows": {"kind": "attribute_item", "regex": attribute, "stopBy": {"not": preamble}}}


RESULT = "NARNESS_RESULT"  # as the function declares it
FUNCTION = {"kind": "function_item"}
# The compiler may evaluate these, and then no probe can run in them.
CONSTANT = {
    "any": [
        {**FUNCTION, "has": {"kind": "function_modifiers", "regex": r"\bconst\b"}},
        of_kind("const_item", "static_item", "const_block", "array_type", "type_arguments"),
    ]
}
BODY = {"kind": "block", "inside": FUNCTION}
COMPUTING = {
    **BODY,
    "not": {
        "any": [
            {"regex": r'^\{\s*((Ok|Some)\()?(-?[\d._]+|"[^"]*"|true|false|None)\)?\s*\}$'},
            {"inside": {**FUNCTION, "inside": {**FUNCTION, "stopBy": "end"}}},
        ]
    },
}
IS_ASYNC = {"has": {"kind": "function_modifiers", "regex": r"\basync\b"}}
BINARY = {"kind": "binary_expression"}
CONDITION = {
    "pattern": "$X",
    "inside": {**of_kind("if_expression", "while_expression"), "field": "condition"},
    "not": of_kind("let_condition", "let_chain"),
}
GUARD = {"inside": {"kind": "match_pattern", "field": "condition"}}
STORED = {"kind": "assignment_expression", "has": {"field": "left", "regex": r"[.\[*]"}}
ACTIONS = of_kind(
    "call_expression", "await_expression", "try_expression", "break_expression", "continue_expression"
)
EFFECT = {"kind": "expression_statement", "has": {"any": [STORED, ACTIONS]}}
FOR_TESTS = _under(r"^#\[(cfg\((all\()?test\b|(\w+::)*test\b)")
# For each type: any value of it, and one that differs from `_old`. The odd numbers leave none as it was.
VALUES = {
    r"[iu](8|16|32|64|128|size)": ("101", "_old.wrapping_mul(101).wrapping_add(101)"),
    "f(32|64)": ("101.0", "_old * 101.0 + 101.0"),
    "bool": ("false", "!_old"),
    r"(String|&('\w+ )?str|Cow<('\w+, )?str>)": ('"narness".into()', '"narness".into()'),
    "Vec<.+>": ("[Default::default()].into()", "(0..=_old.len()).map(|_| Default::default()).collect()"),
}
WRAPPERS = {"^{}$": "", "^Option<{}>$": "Some", r"^(\w+::)*\w*Result<{}(,.+)?>$": "Ok"}


def _of_bodies() -> Iterator[Operator]:
    """Yields two mutations for each result type: one changes the result, and one skips the body.

    A test that checks only the function's effects notices the second.
    """
    for inner, (some, other) in VALUES.items():
        for outer, wrap in WRAPPERS.items():
            declares = {**FUNCTION, "has": {"field": "return_type", "regex": outer.format(inner)}}
            new = f"{wrap}(match _old {{ {wrap}(_old) => {other}, _ => {some} }})" if wrap else other
            # A closure or an async block also takes what `return` and `?` give.
            for kind, old in (({"not": IS_ASYNC}, f"(|| -> {RESULT} $X)()"), (IS_ASYNC, "async $X.await")):
                rule = {**COMPUTING, "inside": {"all": [declares, kind]}}
                changed = f"{{ let _old: {RESULT} = {old}; {PROBE} {new} }}"
                yield Operator(rule, changed, Advice.RESULT, changes_result=True)
            does_nothing = f"{{ if true {{ {PROBE} {f'{wrap}({some})' if wrap else some} }} else $X }}"
            yield Operator({**COMPUTING, "inside": declares}, does_nothing, Advice.RESULT, removes=True)


OPERATORS = Operators(
    functions=FUNCTION,
    mutations=(
        Operator(BINARY, {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}, Advice.BOUNDARY),
        Operator(BINARY, {"&&": "||"}, Advice.EACH_PART),
        Operator(
            BINARY, {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<"}, Advice.VALUE
        ),
        Operator({"kind": "compound_assignment_expr"}, {"+=": "-=", "-=": "+=", "*=": "+="}, Advice.VALUE),
        Operator(BINARY, {"==": "!=", "!=": "=="}, Advice.BOTH_SIDES),
        Operator(CONDITION, "!($X)", Advice.BOTH_SIDES),
        *_of_bodies(),
        Operator(BINARY, {"||": "&&"}, Advice.EACH_PART),
        # The statement stays, or a project that denies warnings would find its variables unused.
        Operator(EFFECT, "if false { $X }", Advice.EFFECT, removes=True),
        Operator({"kind": "boolean_literal"}, {"true": "false", "false": "true"}, Advice.VALUE),
        Operator(
            {"kind": "integer_literal", "not": {"inside": {"kind": "field_expression"}}},
            "$X + 1",
            Advice.VALUE,
        ),
    ),
    results={**COMPUTING, "inside": {**FUNCTION, "has": {"field": "return_type", "regex": "."}}},
    calls=of_kind("call_expression", "macro_invocation"),
    branches={"kind": "if_expression"},
    named_values=of_kind("let_declaration", "assignment_expression", "field_initializer"),
    untouched={
        "any": [
            CONSTANT,
            of_kind("macro_invocation", "attribute_item", "parameters"),
            {"pattern": "$X", "any": [FOR_TESTS, {"inside": {**FOR_TESTS, "stopBy": "end"}}]},
            {"pattern": "$X", "inside": {"kind": "block"}, **_under(r"^#\[cfg\(")},
            {"pattern": "$X", "inside": {"kind": "match_pattern"}, "not": GUARD},
            {"kind": "call_expression", "regex": r"^(Err|(\w+::)*Duration::\w+)\("},
            {"kind": "expression_statement", "regex": r"^drop\("},
            {"kind": "arguments", "follows": {"regex": r"\.(expect|map_err|ok_or(_else)?|(with_)?context)$"}},
            {
                **FUNCTION,
                "inside": {
                    "kind": "impl_item",
                    "has": {"field": "trait", "regex": r"\b(Debug|Hash|Drop)$"},
                    "stopBy": "end",
                },
            },
            {**FUNCTION, "has": {"field": "name", "regex": "^(size_hint|description|expecting)$"}},
        ]
    },
    mocks="(?!)",  # a test cannot replace a function
)
