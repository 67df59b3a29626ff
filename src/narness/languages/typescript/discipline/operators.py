"""The mutations of TypeScript and JavaScript. They name only the kinds of node that both grammars have."""

from typing import Any

from narness.api import Advice, Operator, Operators, of_kind


def _binary(tokens: str) -> dict[str, Any]:
    return {"kind": "binary_expression", "has": {"field": "operator", "regex": f"^({tokens})$"}}


DECLARED = of_kind("function_declaration", "generator_function_declaration", "method_definition")
UNNAMED = of_kind("arrow_function", "function_expression", "generator_function")
HOLDERS = {"any": [of_kind("variable_declarator", "pair"), {"inside": {"kind": "class_body"}}]}
IS_BOUND = {
    "any": [
        {"inside": {**HOLDERS, "field": "value"}},
        {"inside": {"kind": "assignment_expression", "field": "right"}},
    ]
}
NAMED = {"any": [DECLARED, {"all": [UNNAMED, IS_BOUND]}]}
OUTERMOST: dict[str, Any] = {"all": [NAMED, {"not": {"inside": {**NAMED, "stopBy": "end"}}}]}
IN_OWN_BODY = {**OUTERMOST, "stopBy": {"any": [DECLARED, UNNAMED]}}

NO_RESULT = {
    "any": [
        UNNAMED,
        of_kind("statement_block", "null", "undefined", "this", "comment"),
        {"regex": r"^(void\b|\(?\s*<)"},  # markup is for a renderer to judge
    ]
}
RETURNED = {
    "pattern": "$X",
    "any": [
        {"nthChild": 1, "inside": {"kind": "return_statement", "inside": IN_OWN_BODY}},
        {"inside": {"kind": "arrow_function", "field": "body", **OUTERMOST}},
    ],
    "not": NO_RESULT,
}
IN_A_BRANCH = {"inside": {**of_kind("if_statement", "switch_statement"), "stopBy": "end"}}
TESTED = {**of_kind("if_statement", "while_statement", "do_statement"), "field": "condition"}
CONDITION = {
    "pattern": "$X",
    "any": [
        {"nthChild": 1, "inside": {"kind": "parenthesized_expression", "inside": TESTED}},
        {"inside": {"kind": "ternary_expression", "field": "condition"}},
    ],
    "not": of_kind("true", "assignment_expression", "comment"),
}
TEXT = {"has": {**of_kind("string", "template_string"), "stopBy": {"not": {"kind": "binary_expression"}}}}
EFFECT = {
    "kind": "expression_statement",
    "has": {
        "any": [
            of_kind("call_expression", "await_expression", "update_expression"),
            {
                "kind": "assignment_expression",
                "has": {**of_kind("member_expression", "subscript_expression"), "field": "left"},
            },
        ]
    },
    "not": {"any": [{"regex": r"^super\s*\("}, {"inside": {"kind": "for_statement", "field": "condition"}}]},
}
# A literal anywhere else may be a type or a key.
IS_VALUE = {
    "any": [
        {"inside": of_kind("binary_expression", "ternary_expression", "assignment_expression", "arguments")},
        {"inside": {**of_kind("variable_declarator", "pair"), "field": "value"}},
    ]
}
COMPARISONS = {"===": "!==", "!==": "===", "==": "!=", "!=": "=="}
ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "*", "<<": ">>", ">>": "<<"}

# A mock of what the code under test depends on is honest, so the test must assert on the mock's own result.
STUBBED = r"\s*\.mock(?:Implementation|ReturnValue|ResolvedValue)"
REPLACED = (
    rf"\bmocked\(\s*NAME\s*\){STUBBED}|\(\s*NAME\s+as\b[^()]*\){STUBBED}|(?<![\w.])NAME{STUBBED}"
    r"|\b(?:vi|jest)\.(?:mock|doMock|unstable_mockModule)\((?:(?!\n\n|;\n\S).)*?\bNAME\s*:"
)
SPIED = rf"""\bspyOn\(\s*(?P<owner>\w+),\s*["'`]NAME["'`]\s*\){STUBBED}"""
ASSERTED = r"(?:expect\(\s*{call}|\b(?P<{held}>\w+)\s*=\s*{call}.*?expect\(\s*(?P={held})\b)"
MOCKS = "(?s)(?:{}).*?{}|{}.*?{}".format(
    REPLACED,
    ASSERTED.format(call=r"(?:await\s+)?NAME\(", held="result"),
    SPIED,
    ASSERTED.format(call=r"(?:await\s+)?(?P=owner)\.NAME\(", held="value"),
)

OPERATORS = Operators(
    functions=NAMED,
    mutations=(
        Operator(_binary("[<>]=?"), {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}, Advice.BOUNDARY),
        Operator(_binary("&&"), {"&&": "||"}, Advice.EACH_PART),
        Operator({**_binary("[-+*/%]|<<|>>"), "not": TEXT}, ARITHMETIC, Advice.VALUE),
        Operator(
            {"kind": "augmented_assignment_expression", "not": TEXT},
            {"+=": "-=", "-=": "+=", "*=": "+="},
            Advice.VALUE,
        ),
        Operator(_binary("[!=]==?"), COMPARISONS, Advice.BOTH_SIDES),
        Operator(CONDITION, "!($X)", Advice.BOTH_SIDES),
        Operator(RETURNED, " __narness_other(($X))", Advice.RESULT, changes_result=True),
        Operator(_binary(r"\|\|"), {"||": "&&"}, Advice.EACH_PART),
        Operator(
            {"any": [EFFECT, of_kind("break_statement", "continue_statement", "throw_statement")]},
            ";",
            Advice.EFFECT,
            removes=True,
        ),
        Operator(
            {"all": [of_kind("true", "false"), IS_VALUE]}, {"true": "false", "false": "true"}, Advice.VALUE
        ),
        Operator({"kind": "number", "not": {"regex": "n$"}, **IS_VALUE}, "($X + 1)", Advice.VALUE),
    ),
    results={"all": [RETURNED, {"any": [{"not": of_kind("true", "false", "number")}, IN_A_BRANCH]}]},
    calls={"kind": "call_expression"},
    branches={"kind": "if_statement"},
    named_values=of_kind("variable_declarator", "assignment_expression", "pair"),
    untouched={
        "any": [
            of_kind("formal_parameters", "decorator", "template_substitution"),
            {"kind": "arguments", "inside": {"inside": {"kind": "throw_statement"}, "pattern": "$X"}},
            {"kind": "new_expression", "has": {"field": "constructor", "regex": "(Error|Exception)$"}},
            {"kind": "throw_statement", "regex": "(?i)not implemented|unreachable"},
            {"kind": "expression_statement", "regex": r"^(assert\w*|invariant)\b"},
            {
                "kind": "if_statement",
                "has": {"field": "condition", "regex": r"NODE_ENV|__DEV__|env\.DEV|process\.platform"},
            },
        ]
    },
    mocks=MOCKS,
)
