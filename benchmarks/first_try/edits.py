"""Edits to try on a source file. They are only candidates: the project's own commands say which ones hold."""

import re
from collections.abc import Iterator
from pathlib import PurePath

LANGUAGES = {".py": "python", ".go": "go", ".rs": "rust"} | dict.fromkeys(
    (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte"), "script"
)
ADDITIONS = {
    ("python", "compile"): ['\nplanted: int = "text"\n'],
    ("python", "lint"): [
        "\ndef planted() -> None:\n    unused = 1\n",
        "\nplanted = [1 ]\n",
        "\nimport zipfile\nimport abc\n",
    ],
    ("python", "format"): ["\nimport zipfile\nimport abc\n"],
    ("script", "compile"): [
        "const planted: number = 'text'\n",
        "/** @type {number} */\nconst planted = 'text'\n",
    ],
    ("script", "lint"): ["var planted = 1\n", "debugger\n", "planted()\n", "       void 0\n"],
    ("go", "compile"): ['var _ int = "text"\n'],
    ("go", "lint"): [
        "func planted() {}\n",
        "// Planted returns x.\nfunc Planted(x int) int {\n\tx = x\n\treturn x\n}\n",
    ],
    ("rust", "compile"): ['const _: u8 = "text";\n'],
    ("rust", "lint"): ["/// Compares.\npub fn planted(x: u8) -> bool {\n    x == x\n}\n"],
}
# These leave the types as they are, so that only a test can tell.
MUTATIONS = [
    (r" ==(=?) ", r" !=\1 "),
    (r" !=(=?) ", r" ==\1 "),
    (r" is None\b", " is not None"),
    (r"\bif not ", "if "),
    (r"\bif( \(?)!", r"if\1"),
    (r"\breturn True\b", "return False"),
    (r"\breturn true\b", "return false"),
    (r" \+= 1\b", " += 2"),
    (r"(\breturn f?['\"`])", r"\1x"),
    (r"(\bif \()([\w.]+\))", r"\1!\2"),
    (r" && ", " || "),
    (r" <= ", " > "),
    (r"\((\w+\.\w+)\)$", r"(\1 + 1)"),
    (r"(\.\w+\(['\"])", r"\1x"),
]
OPERAND = r"""[\w.]+|'[^']*'|"[^"]*\""""
COMPARISON = re.compile(
    rf"(\bif \(?|\breturn |&& |\|\| )({OPERAND}) ([=!]==?) ({OPERAND})(?=[:;)]| [{{&|]|$)"
)
NOT_CODE = re.compile(r"\s*(#|//|/?\*|>>>|\.\.\.)|.*(__name__|TYPE_CHECKING|sys\.version_info)")


def language(path: str) -> str | None:
    return LANGUAGES.get(PurePath(path).suffix)


def _code(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are neither comments nor Rust's inline tests, each with its index."""
    for index, line in enumerate(text.split("\n")):
        if line.startswith("mod test"):
            return
        if not NOT_CODE.match(line):
            yield index, line


def _replace(text: str, index: int, *new: str) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[:index], *new, *lines[index + 1 :]])


def behaviour_faults(text: str) -> Iterator[tuple[int, str]]:
    """Yield the text with one line's behaviour changed, and that line's index."""
    for pattern, replacement in MUTATIONS:
        for index, line in _code(text):
            if (changed := re.sub(pattern, replacement, line, count=1)) != line:
                yield index, _replace(text, index, changed)


def static_faults(path: str, text: str, kind: str) -> Iterator[str]:
    """Yield the text with a fault for a formatter, a type checker or a linter."""
    if path.endswith(".d.ts"):
        if kind == "compile":
            yield re.sub(r"\bstring\b", "symbol", text)
            yield text + "\ndeclare const planted: Missing\n"
        return
    if kind == "format":
        for index, line in _code(text):
            if re.match(r"\s*[\w. ]+ :?= ", line):
                yield _replace(text, index, line.replace("= ", "=   ", 1))
                break
    for addition in ADDITIONS.get((language(path) or "", kind), ()):
        if path.endswith((".vue", ".svelte")):
            yield text.replace("</script>", f"\n{addition}</script>", 1)
        else:
            yield f"{text}\n{addition}"


def harmless_edits(path: str, text: str, index: int) -> Iterator[str]:
    """Yield the text with one line written in another way that means the same, the boldest way first."""
    line = text.split("\n")[index]
    mark = "#" if language(path) == "python" else "//"
    comment = f"{line.removesuffix(line.lstrip())}{mark} The order does not matter here."
    if (swapped := COMPARISON.sub(r"\1\4 \3 \2", line, count=1)) != line:
        yield _replace(text, index, comment, swapped)
    yield _replace(text, index, f"{line}{'  ' if mark == '#' else ' '}{mark} as before")
    yield _replace(text, index, comment, line)
