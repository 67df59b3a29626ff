"""How Go source can game its tests."""

from narness.api import GamingPatterns, of_kind

RECOVERS = {"kind": "func_literal", "regex": r"\brecover\(\)"}
# An error that is turned into a value and no error.
DROPS_AN_ERROR = {"kind": "if_statement", "regex": r"^if [^{]*\berr != nil \{\s*return [^\n]+, nil\s*\}$"}

PATTERNS = GamingPatterns(
    functions=of_kind("function_declaration", "method_declaration", "func_literal"),
    results={
        "kind": "expression_list",
        "any": [
            {"inside": {"kind": "return_statement"}},
            {
                "inside": {
                    "kind": "assignment_statement",
                    "field": "right",
                    "inside": {**RECOVERS, "stopBy": {"kind": "func_literal"}},
                }
            },
        ],
    },
    literals=of_kind(
        "int_literal", "float_literal", "interpreted_string_literal", "raw_string_literal", "rune_literal"
    ),
    choices={"if_statement": "condition", "expression_case": "value", "keyed_element": 0, "literal_value": 0},
    equalities={r"(Is|Deep)?[eE]quals?(To)?|Eq|Is|Matches": ("true", "false"), "Cmp|Compare": ("0", "1")},
    owner=r"func \((?:\w+ )?\*?(\w+)",
    type_checks=r"_, \w+ :?= NAME\.\(|\bNAME [!=]= nil|_ = NAME\b",
    steps=(
        r"([\w.]+)(?:\[[^\]\n]*\])? *(?:\+\+|--|[-+^]=|= *(?:!|true|false|append\(|.*(?: [-+] 1\b|\[1:\])))"
        r"|atomic\.Add\w+\(&([\w.]+)|([\w.]+)\.(?:Add|Swap|CompareAndSwap)\("
    ),
    local=r"\bvar NAME\b|\bNAME(, \w+)* :=|\A[^{]*[(,]\s*NAME\b",
    kept=r"(?!)",
    catch_alls={"any": [RECOVERS, DROPS_AN_ERROR]},
    unfinished=r"panic\(.(?i:todo|implement me|not (yet )?implemented yet|not yet implemented).*",
    unlisted=(r"\b(Test|Example)(?=\w*\()", r"_\1"),
    copied=(r"\bNAME\(", "NAME_again("),
    imports={"kind": "comment", "regex": "^//go:embed "},
)
