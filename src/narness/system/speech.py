"""The sentences that a person typed, apart from the code, logs and quotations that they pasted."""

import re
from collections.abc import Iterator

MESSAGE_CHARACTERS = 20_000
SENTENCE_CHARACTERS = 300

MACHINE_MADE = re.compile(r"\s*(?:<[\w-]+[ >]|/\w|narness\b[: ]|Caveat:|This session is being continued)")
ENCLOSED = re.compile(
    r"(```|~~~).*?(?:\1|\Z)|<([\w-]+)[^<>\n]*>.*?</\2>|\"\"\".*?\"\"\"|/\*.*?\*/"
    r"|\"(?:[^\"\s]+ ){3}[^\"\n]*\"|\u201c(?:[^\u201d\s]+ ){3}[^\u201d\n]*\u201d|`(?:[^`\s]+ ){4}[^`\n]*`",
    re.DOTALL,
)
PASTED = re.compile(
    r"^(?: {4}|\t|\s*(?:[>#$|+{}\[]|//|--|/?\* @|@@|\d{4}-\d\d-\d\d|\d\d:\d\d|E {2}"
    r"|at \S+[(:]|File \"|Traceback))"
    r"|^\s*(?:[\w.]*(?:Error|Exception|Warning)|error|warning|note|help|hint|fatal|npm \w+)(?:\[\w+\])?[:!]"
    r"|\b(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED)\b|\.\w+[:(]\d+|[;{}]\s*$|^\s*[\w.\[\]]+ = "
    r"|^\s*(?:def|class|fn|func|const|import) [\w.]+\s*(?:[(:=]|$)|^\s*[\w.]+\(.*\)\s*$"
)


def own_sentences(message: str) -> Iterator[str]:
    if MACHINE_MADE.match(message):
        return
    text = ENCLOSED.sub("\n", message[:MESSAGE_CHARACTERS].replace("\u2019", "'"))
    for paragraph in re.split(r"\n\s*\n", text):
        lines = paragraph.splitlines()
        pasted = [at for at, line in enumerate(lines) if len(line) > 2000 or PASTED.search(line)]
        # A plain line between pasted ones is pasted too.
        for line in lines[: pasted[0]] + lines[pasted[-1] + 1 :] if pasted else lines:
            for sentence in re.split(r"(?<=[.!?])\s+", line.strip(" -*")):
                if 0 < len(sentence) <= SENTENCE_CHARACTERS:
                    yield sentence
