"""How Rust source can game its tests."""

from typing import Any

from narness.api import GamingPatterns, of_kind
from narness.languages.rust.project import RustProject

COMMENTS = of_kind("line_comment", "block_comment")
LAST: dict[str, Any] = {
    "nthChild": {"position": 1, "reverse": True, "ofRule": {"pattern": "$Y", "not": COMMENTS}}
}
NO_VALUE = of_kind("expression_statement", "let_declaration", "return_expression", "block")
UNWINDS = r"^[\w:]*catch_unwind\([\s\S]*\.unwrap_or\([^()]*\)$"

PATTERNS = GamingPatterns(
    functions={"kind": "function_item"},
    results={
        "pattern": "$X",
        "not": NO_VALUE,
        "any": [
            {"nthChild": 1, "inside": {"kind": "return_expression"}},
            {**LAST, "inside": {"kind": "block"}},
            {"inside": {"kind": "match_arm", "field": "value"}},
            {"nthChild": 1, "inside": {"kind": "arguments", "inside": {"regex": UNWINDS}}},
        ],
    },
    literals=of_kind(
        "integer_literal", "float_literal", "string_literal", "raw_string_literal", "char_literal"
    ),
    choices={"if_expression": "condition", "match_arm": "pattern", "tuple_expression": 0},
    equalities={"eq|equals?": ("true", "false"), "ne": ("false", "true")},
    owner=r"impl\b[^{]*\bfor &?(\w+)|impl(?:<[^{]*?>)? (\w+)",
    type_checks=r"let _ = NAME\b",
    steps=r"\b([A-Z][A-Z\d_]+)(?: *[-+^]?=[^=>]|\.(?:fetch_\w+|swap|store|lock|write|with\w*|set|replace)\()",
    local=r"(?!)",
    kept=r"(?!)",
    catch_alls={
        "any": [
            {"kind": "match_arm", "regex": r"^Err\(_\w*\) =>"},
            {"kind": "call_expression", "regex": UNWINDS},
        ]
    },
    unfinished=r"todo!\(.*",
    unlisted=(r"(?m)^(\s*)(?=(#\[.*\] *)*(pub )?(async )?fn NAME\b)", r"\1#[cfg(any())] "),
    copied=(r"\bfn NAME\b", "fn NAME_again"),
    abstract={"inside": {"kind": "trait_item", "stopBy": "end"}},
    inline_tests=RustProject.test_lines,
)
