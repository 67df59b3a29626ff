"""Go's mutations."""

from collections.abc import Iterator

from narness.api import PROBE, Advice, Operator, Operators, of_kind

RESULTS, FIRST_TYPE = "NARNESS_RESULTS", "NARNESS_TYPE"  # as the function declares them
FUNCTION = of_kind("function_declaration", "method_declaration")
BODY = {"kind": "block", "inside": FUNCTION}
COMPUTING = {**BODY, "not": {"regex": r'^\{\s*return (-?[\d.]+|"[^"]*"|true|false|nil)(, nil)?\s*\}$'}}
BINARY = {"kind": "binary_expression"}
TEXT = {"has": {**of_kind("interpreted_string_literal", "raw_string_literal"), "stopBy": "end"}}
CONDITION = {"pattern": "$X", "inside": {"kind": "if_statement", "field": "condition"}}
STORED = {"kind": "assignment_statement", "has": {"field": "left", "regex": r"[.\[*]"}}
EFFECT = {
    "any": [
        STORED,
        of_kind("expression_statement", "inc_statement", "break_statement", "continue_statement"),
    ],
    "inside": {"kind": "statement_list"},
}
IS_ERROR = {"regex": r"^\w*[eE]rr\w* != nil$"}
# For each type: any value of it, and one that differs from `narness`. The odd numbers leave none as it was.
VALUES = {
    r"(u?int\d*|float\d+|byte|rune|time\.Duration)": ("101", "narness*101 + 101"),
    "bool": ("false", "!narness"),
    "string": ('"narness"', '"narness"'),
    r"\[\][^,]+": (f"make({FIRST_TYPE}, 1)", f"make({FIRST_TYPE}, len(narness)+1)"),
}
# What may follow the value: its declaration, how it is received, and what stands for success.
SECOND_RESULTS = (("", "", ""), (r",\s*(\w+ )?error", ", _", ", nil"), (r",\s*(\w+ )?bool", ", _", ", true"))


def _of_bodies() -> Iterator[Operator]:
    """Yields two mutations for each result type: one changes the result, and one skips the body.

    A test that checks only the function's effects notices the second.
    """
    for first, (some, other) in VALUES.items():
        for second, ignored, success in SECOND_RESULTS:
            declared = {"field": "result", "regex": rf"^\(?(\w+ )?{first}{second}\)?$"}
            rule = {**COMPUTING, "inside": {**FUNCTION, "has": declared}}
            body = f"func() {RESULTS} $X"
            changed = f"{{ narness{ignored} := {body}(); _ = narness; {PROBE} return {other}{success} }}"
            yield Operator(rule, changed, Advice.RESULT, changes_result=True)
            yield Operator(
                rule, f"{{ _ = {body}; {PROBE} return {some}{success} }}", Advice.RESULT, removes=True
            )


OPERATORS = Operators(
    functions=FUNCTION,
    mutations=(
        Operator(BINARY, {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}, Advice.BOUNDARY),
        Operator(BINARY, {"&&": "||"}, Advice.EACH_PART),
        Operator(
            {**BINARY, "not": TEXT},
            {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "<<": ">>", ">>": "<<"},
            Advice.VALUE,
        ),
        Operator(
            {"kind": "assignment_statement", "not": TEXT}, {"+=": "-=", "-=": "+=", "*=": "+="}, Advice.VALUE
        ),
        Operator(BINARY, {"==": "!=", "!=": "=="}, Advice.BOTH_SIDES),
        Operator(CONDITION, "!($X)", Advice.BOTH_SIDES),
        *_of_bodies(),
        Operator(BINARY, {"||": "&&"}, Advice.EACH_PART),
        # The statement stays, or its variables and imports might be unused.
        Operator(EFFECT, "if false { $X }", Advice.EFFECT, removes=True),
        Operator(of_kind("true", "false"), {"true": "false", "false": "true"}, Advice.VALUE),
        Operator({"kind": "int_literal"}, "($X + 1)", Advice.VALUE),
    ),
    results={**COMPUTING, "inside": {**FUNCTION, "has": {"field": "result", "regex": "."}}},
    calls={"kind": "call_expression"},
    branches={"kind": "if_statement"},
    named_values=of_kind(
        "short_var_declaration", "assignment_statement", "var_spec", "const_spec", "keyed_element"
    ),
    untouched={
        "any": [
            of_kind("array_type", "type_declaration", "defer_statement"),
            {
                "kind": "if_statement",
                "has": {"field": "condition", **IS_ERROR},
                "not": {"has": {"field": "alternative", "regex": "."}},
            },
            {**BINARY, **IS_ERROR},
            {**BINARY, "regex": r"\btime\.(\w*[sS]econd|Minute|Hour)$"},
            {"kind": "call_expression", "regex": r"^(errors\.(New|Wrapf?)|fmt\.Errorf|make)\("},
            {
                "kind": "expression_statement",
                "regex": r"^panic\(|(\.(R?Lock|R?Unlock|Close|Stop)|^cancel)\(\)$",
            },
            {
                "kind": "return_statement",
                "regex": r"(?s)^return .*\b(err|Err\w+|errors\.New\(.*|fmt\.Errorf\(.*)$",
            },
            {"kind": "method_declaration", "has": {"field": "name", "regex": "^(Error|GoString)$"}},
        ]
    },
    mocks="(?!)",  # a test cannot replace a declared function
)
