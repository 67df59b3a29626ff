"""What narness knows of tsc's error codes."""

from narness.api import MEND_SYNTAX

# The parser's. Others below 2000 come from the type checker.
SYNTAX_ERRORS = frozenset(
    {1002, 1003, 1005, 1010, 1011, 1012, 1068, 1109, 1110, 1160, 1161, 1180, 1181, 1381, 1382, 1434, 1435}
    | {*range(1124, 1133), *range(1134, 1141), 1144, 1146, 1472, 2657, 17002, 17008, 17014, 17015}
)
# The agent's next edit may put the name to use.
UNUSED = frozenset({6133, 6138, 6192, 6196, 6198, 6199, 6205})
NO_INPUTS = frozenset({18002, 18003})

FIXES = {
    SYNTAX_ERRORS: MEND_SYNTAX,
    UNUSED: "use the name, or remove it",
    (2304, 2552, 2503): "import or declare the name, or correct its spelling",
    (2305, 2459, 2614, 2724): "import a name that the module exports, or export this one from it",
    (2307, 2792): "correct the import's path, or add the package to package.json and install it",
    (2322, 2375, 2412): "give a value of the declared type, or change the declaration",
    (2339, 2551): "use a property that the type has, narrow the type first, or add the property to it",
    (2345, 2769): "pass an argument of the parameter's type, or change the function's signature",
    (2353, 2561): "remove the property, correct its spelling, or add it to the type",
    (2355, 2366, 7030): "return a value on every path, or add `undefined` to the return type",
    (2531, 2532, 18047, 18048): "check for null or undefined first, or use `?.`",
    (2554, 2555): "pass the arguments that the function declares, or change its signature",
    (2578,): "remove the `@ts-expect-error` comment",
    (2688, 7016): "install the package's types, or declare the module in a .d.ts file",
    (2739, 2740, 2741): "add the missing properties, or make them optional in the type",
    (6305,): "build the referenced project with `tsc -b`",
    (6307,): "add the file to `include` in the tsconfig",
    (7005, 7006, 7019, 7031, 7034): "annotate it with its type",
    (18046,): "narrow the value with `typeof` or `instanceof` before using it",
}


def fix_for(code: int, path: str) -> str:
    if known := next((fix for codes, fix in FIXES.items() if code in codes), None):
        return known
    if path.endswith(".json"):
        return "correct the setting that the message names"
    return "change this code, or the declaration that it relies on, so that the two agree"
