"""How TypeScript and JavaScript source can game its tests."""

from narness.api import GamingPatterns, of_kind

PATTERNS = GamingPatterns(
    functions=of_kind("function_declaration", "function_expression", "arrow_function", "method_definition"),
    results={
        "pattern": "$X",
        "any": [
            {"nthChild": 1, "inside": {"kind": "return_statement"}},
            {"inside": {"kind": "arrow_function", "field": "body"}, "not": {"kind": "statement_block"}},
        ],
    },
    literals=of_kind("number", "string", "template_string"),
    choices={
        "if_statement": "condition",
        "ternary_expression": "condition",
        "switch_case": "value",
        "pair": "key",
        "array": 0,
    },
    equalities={
        r"eq|(is|deep)?[eE]quals?(To)?|asymmetricMatch": ("true", "false"),
        "compare(To)?": ("0", "1"),
    },
    owner=r"(?:export |default |abstract )*class (\w+)|(?:const|let|var|function) (\w+)",
    type_checks=r"\btypeof NAME\b|\bNAME (instanceof|[!=]==? (null|undefined))",
    steps=(
        r"([\w.]+)(?:\[[^\]\n]*\])? *(?:\+\+|--|[-+^]=|= *(?:!|true|false|.* [-+] 1\b))|(?:\+\+|--)([\w.]+)"
        r"|([\w.]+)\.(?:pop|shift|push|add|next)\("
    ),
    local=r"\b(let|const|var) [\w, {\[]*\bNAME\b|\A[^)]*[(,]\s*NAME\b|\bNAME(?<=this)\b",
    kept=r"\Astatic [\s\S]*\bNAME(?<=this)\b",
    catch_alls={"kind": "catch_clause"},
    unfinished=r"throw new Error\(.(?i:todo|not (yet )?implemented yet|not yet implemented).*",
    unlisted=(r"\b(it|test)(?=[.(])", r"\1.skip"),
    copied=(r"\A", ";"),
    abstract={"inside": {"regex": r"^abstract class\b", "stopBy": "end"}},
)
