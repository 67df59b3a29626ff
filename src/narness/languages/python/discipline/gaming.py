"""How Python source can game its tests."""

from narness.api import GamingPatterns, of_kind

DECORATED = {"kind": "decorator", "regex": r"abstract|overload|hookspec"}
INTERFACE = {"field": "superclasses", "regex": r"\b(Protocol|ABC|ABCMeta|Interface)\b"}

PATTERNS = GamingPatterns(
    functions=of_kind("function_definition", "lambda"),
    results={
        "pattern": "$X",
        "any": [
            {"nthChild": 1, "inside": {"kind": "return_statement"}},
            {"inside": {"kind": "lambda", "field": "body"}},
        ],
    },
    literals={**of_kind("integer", "float", "string"), "not": {"inside": {"kind": "expression_statement"}}},
    choices={
        "if_statement": "condition",
        "elif_clause": "condition",
        "conditional_expression": 1,
        "case_clause": 0,
        "pair": "key",
        "tuple": 0,
    },
    equalities={"__eq__|__contains__|equals?|is_equal": ("True", "False"), "__ne__": ("False", "True")},
    owner=r"class (\w+)",
    type_checks=r"\b(isinstance|type|hasattr)\(NAME\b|\bNAME(\.__class__| is (not )?None)",
    steps=(
        r"([\w.]+)(?:\[[^\]\n]*\])? *(?:[-+^]=|= *(?:not |True|False|.* [-+] 1\b))|\bnext\(([\w.]+)"
        r"|([\w.]+)\.(?:pop|popleft|append|add)\("
    ),
    local=r"\bNAME\b(, \w+)*(: [^=\n]+)? =[^=]|\b(for|as) [\w, (]*\bNAME\b|\A[^)]*[(,]\s*\**NAME\b",
    kept=(
        r"\b(global|nonlocal) .*\bNAME\b|\(NAME(?<=cls)\b"
        r"|\A[^)]*\bNAME(=|: [^=\n]+= )(\[|\{|iter|\w*\.?count)"  # a default that can change
    ),
    catch_alls={"kind": "except_clause", "regex": r"^except\s*(:|[^:]*\b(Base)?Exception\b)"},
    unfinished=r"raise NotImplementedError\(.*(?i:todo|\byet\b).*",
    unlisted=(r"\bdef NAME\b", "def _NAME"),
    copied=(r"\bdef NAME\b", "def NAME_again"),
    abstract={
        "any": [
            {"inside": {"kind": "decorated_definition", "has": DECORATED}},
            {
                "inside": {"kind": "class_definition", "has": INTERFACE, "stopBy": "end"},
            },
            {"regex": r"raise NotImplementedError", "inside": {"kind": "class_definition", "stopBy": "end"}},
        ]
    },
    imports=of_kind("import_statement", "import_from_statement"),
)
