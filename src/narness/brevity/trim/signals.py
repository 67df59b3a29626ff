"""What in a line looks like trouble, whichever tool wrote it. Words are bytes, which are faster."""

import re

PLAIN, WARNING, ERROR = range(3)

ERRORS = frozenset(
    b"""
    abort aborted assertion cannot can't conflict conflicts corrupt corrupted couldn't crash crashed
    crashloopbackoff critical deadlock denied err errno error errored errors exception fail failed failing
    failure failures fatal forbidden killed oomkilled panic panicked refused segfault severe sigabrt sigkill
    sigsegv traceback unable unauthorized uncaught undeclared unhandled unresolved
    """.split()
)
WARNINGS = frozenset(
    b"""
    broken deprecated illegal incompatible insecure invalid leak leaked lost mismatch missing rejected timeout
    unexpected unhealthy unknown unreachable unsupported violation vulnerabilities vulnerability vulnerable
    warn warning warnings
    """.split()
)
# What joins a name, as in `error-ex`, `test_failure` or `src/errors`, stays.
PUNCTUATION = bytes(ord(" ") if code in b'!"#()*,:;<=>?[]`{|}' else code for code in range(256))

ERROR_PHRASE = re.compile(
    r"could not|not found|not ok|not permitted|no such |no space left|timed out|out of memory|core dumped"
    r"|segmentation fault|undefined (?:ref|sym)|multiple definition|data race"
    r"|exit(?:ed with)? (?:code|status) [1-9]"
    r'|http/[\d.]+"? [45]\d\d|status(?:_?code)?"?[=: ]+5\d\d|: \*\*\* |[✗✘✕✖×❌]'  # noqa: RUF001
)
# Each phrase has one of these, which are far quicker to look for.
CUES = frozenset(
    b"definition dumped exit exited fault no not out race status status_code statuscode undefined".split()
)
ERROR_NAME = re.compile(r"(?:Error|Exception|Sanitizer)(?<=[a-z]\w{5})(?::|$| at )")
ERROR_OPENING = re.compile(r"E {3}|E: |E\d{4} |[A-Z]{1,5}\d{3,4} [A-Z\[`]|! \S|\s*(?:●|\d+\) )")
LOCATED = re.compile(
    r'\s*(?:--> |In )?(?:[\w./\\@+-]+\.[A-Za-z]\w*(?::\d+(?:[: ]|$)|\(\d+,\d+\)| line \d+)|File ")'
)
NO_TROUBLE = re.compile(
    r"\b(?:0|no|zero|without) (?:errors?|warnings?|fail\w*|vulnerabilities)"
    r"""|(?:err|fail|warn|exception|timeout)\w{0,8}["']? ?[:=] ?"""
    r"""(?:0\b(?!\.\d)|null|false|none|nil|""|\[\]|\{\})"""
)
PASSING = re.compile(r"^\s*(?:[✓✔√]|ok\b|(?:--- )?PASS\b|=== RUN)|\.\.\. ok$| PASSED\b")


def weigh(text: str) -> int:
    lowered = text.lower()
    weight = _by_words(text, lowered)
    if weight and PASSING.search(text):  # a test may well be named after the error that it expects
        return PLAIN
    if weight and (rest := NO_TROUBLE.sub(" ", lowered)) != lowered:
        weight = _by_words(text, rest)
    if weight < ERROR and LOCATED.match(text) and not (weight and "warn" in lowered):
        return WARNING if " note: " in lowered or " info" in lowered else ERROR
    return weight


def _by_words(text: str, lowered: str) -> int:
    words = f"{lowered} ".encode(errors="replace").replace(b". ", b" ").translate(PUNCTUATION).split()
    if not WARNINGS.isdisjoint(words) or "Warning" in text:
        # Whichever comes first is the line's level: "warning: cannot find" is a warning.
        for word in words:
            if word in ERRORS:
                return ERROR
            if word.startswith(b"warn") or word.endswith(b"warning"):
                return WARNING
        return ERROR if _names_an_error(text) else WARNING
    if not ERRORS.isdisjoint(words) or _names_an_error(text):
        return ERROR
    is_cued = not CUES.isdisjoint(words) or "http/" in lowered or "***" in text or not text.isascii()
    return ERROR if is_cued and ERROR_PHRASE.search(lowered) else PLAIN


def _names_an_error(text: str) -> bool:
    return bool(
        ERROR_OPENING.match(text) or (("E" in text or "Sanitizer" in text) and ERROR_NAME.search(text))
    )
