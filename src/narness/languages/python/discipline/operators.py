"""Python's mutations."""

from narness.api import Advice, Operator, Operators, of_kind

TEXT = {"has": of_kind("string", "concatenated_string", "list", "tuple", "list_comprehension")}
NUMERIC = {"kind": "binary_operator", "not": TEXT}
ORDER = {"kind": "comparison_operator"}
CONDITION = {
    "pattern": "$X",
    "inside": {**of_kind("if_statement", "elif_clause", "while_statement"), "field": "condition"},
    "not": of_kind("true", "named_expression"),
}
IN_OWN_BODY = {
    "stopBy": of_kind("function_definition", "lambda"),
    "kind": "function_definition",
    "not": {"inside": {"kind": "function_definition", "stopBy": "end"}},
}
NO_RESULT = {"any": [of_kind("none", "comment"), {"regex": "^(self|cls|NotImplemented)$"}]}
RETURNS = {**of_kind("return_statement", "yield"), "not": {"regex": r"^yield\s+from"}}
RETURNED = {"pattern": "$X", "nthChild": 1, "inside": {**RETURNS, "inside": IN_OWN_BODY}, "not": NO_RESULT}
# Another key for sorting often gives the same order.
LAMBDA = {"kind": "lambda", "not": {"inside": {"kind": "keyword_argument", "regex": "^key"}}}
RETURNED_WITHIN = {
    "pattern": "$X",
    "any": [
        {"nthChild": 1, "inside": {**RETURNS, "not": {"inside": IN_OWN_BODY}}},
        {"inside": {**LAMBDA, "field": "body"}},
    ],
    "not": NO_RESULT,
}
BRANCHES = of_kind("if_statement", "match_statement", "try_statement", "for_statement")
IN_A_BRANCH = {"inside": {**BRANCHES, "stopBy": "end"}}
CALLING = {"any": [{"kind": "call"}, {"has": {"kind": "call", "stopBy": "end"}}]}
COMPARISONS = {"==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in"}
CALLED = {"kind": "expression_statement", "has": of_kind("call", "await")}
STORED = {
    "kind": "expression_statement",
    "has": {"kind": "assignment", "has": {**of_kind("attribute", "subscript"), "field": "left"}},
}
OTHER = '__import__("narness_results").{}(($X))'

OPERATORS = Operators(
    functions={"kind": "function_definition"},
    mutations=(
        Operator(ORDER, {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}, Advice.BOUNDARY),
        Operator({"kind": "boolean_operator"}, {"and": "or"}, Advice.EACH_PART),
        Operator(
            NUMERIC, {"+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "<<": ">>", ">>": "<<"}, Advice.VALUE
        ),
        Operator(
            {"kind": "augmented_assignment", "not": TEXT}, {"+=": "-=", "-=": "+=", "*=": "+="}, Advice.VALUE
        ),
        Operator(ORDER, COMPARISONS, Advice.BOTH_SIDES),
        Operator(CONDITION, "not ($X)", Advice.BOTH_SIDES),
        Operator(RETURNED, OTHER.format("other_values"), Advice.RESULT, changes_result=True),
        Operator({"kind": "boolean_operator"}, {"or": "and"}, Advice.EACH_PART),
        Operator(
            {
                "any": [
                    CALLED,
                    STORED,
                    of_kind("break_statement", "continue_statement", "raise_statement"),
                ]
            },
            "pass",
            Advice.EFFECT,
            removes=True,
        ),
        Operator(of_kind("true", "false"), {"True": "False", "False": "True"}, Advice.VALUE),
        Operator({"kind": "integer"}, "($X + 1)", Advice.VALUE),
        Operator(RETURNED, OTHER.format("other_shape"), Advice.RESULT, changes_result=True, warns=False),
        Operator(RETURNED_WITHIN, OTHER.format("other_values"), Advice.VALUE, changes_part=True),
        Operator(RETURNED, OTHER.format("other_attributes"), Advice.VALUE, changes_part=True, warns=False),
        # Tests that ignore a result may still check what the calls in it do.
        Operator({"all": [RETURNED, CALLING]}, "None", Advice.EFFECT, warns=False),
    ),
    results={"all": [RETURNED, {"any": [{"not": of_kind("true", "false", "integer")}, IN_A_BRANCH]}]},
    calls={"kind": "call"},
    branches={"kind": "if_statement"},
    named_values=of_kind("assignment", "keyword_argument", "pair"),
    untouched={
        "any": [
            of_kind("type", "assert_statement", "decorator", "parameters", "case_pattern", "interpolation"),
            {"kind": "argument_list", "inside": {"kind": "call", "inside": {"kind": "raise_statement"}}},
            {"kind": "raise_statement", "regex": "NotImplemented|AssertionError"},
            {
                "kind": "if_statement",
                "has": {"field": "condition", "regex": "TYPE_CHECKING|version_info|sys.platform|PY[23]"},
            },
            {"kind": "function_definition", "has": {"field": "name", "regex": "^__(repr|hash|del)__$"}},
        ]
    },
    mocks=r"""\b(patch|setattr|patch\.object)\([^)]*["'.]NAME["']|\bNAME\s*=\s*(\w+\.)*(\w*Mock\(|lambda)""",
)
