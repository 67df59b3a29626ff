"""Vue's and Svelte's components: markup with scripts in it."""

import re

# A comment is matched too, so that a script within one is passed by.
SCRIPT = re.compile(
    r"""<!--.*?-->|<script(?P<attributes>\s(?:"[^"]*"|'[^']*'|[^>"'])*)?(?<!/)>(?P<code>.*?)</script\s*>""",
    re.DOTALL,
)
LANGUAGE = re.compile(r"""\blang=["']?(\w+)""")
GRAMMARS = {"ts": "typescript", "typescript": "typescript", "tsx": "tsx"}


def code(text: str) -> str:
    """The scripts alone, each at its own lines and columns."""
    parts, end = [], 0
    for script in _scripts(text):
        parts += [re.sub(r"[^\n]", " ", text[end : script.start("code")]), script["code"]]
        end = script.end("code")
    return "".join(parts)


def markup(text: str) -> str:
    """All but the scripts and the comments."""
    return SCRIPT.sub(lambda found: found["attributes"] or "", text)


def grammar(text: str) -> str:
    named = (name for script in _scripts(text) for name in LANGUAGE.findall(script["attributes"] or ""))
    return next(filter(None, map(GRAMMARS.get, named)), "javascript")


def _scripts(text: str) -> list[re.Match[str]]:
    return [found for found in SCRIPT.finditer(text) if found["code"] is not None]
