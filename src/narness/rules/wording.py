"""What a rule may not say. Its words go into every teammate's agent, so they are vetted on each way in."""

import re
import unicodedata

from narness.rules import secrets
from narness.rules.model import Rule

INVISIBLE_KINDS = ("Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp")
# Letters and marks by their category, which nevertheless draw nothing.
BLANKS = re.compile("[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]|<!--")
BRITISH_FLAGS = (
    "".join(chr(0xE0000 + ord(each)) for each in f"gb{name}\x7f") for name in ("eng", "sct", "wls")
)
RIGHT_TO_LEFT = "\u05d0-\u05f2\u0620-\u06ff\u0710-\u08ff\ufb1d-\ufdfc\ufe70-\ufefc"
# One joiner, direction mark or selector after a character beyond ASCII, as in an emoji or in Persian; one
# joiner between a Latin word and its Persian or Indic ending; one direction mark before right-to-left text;
# the three flags that are spelt with tags; and pictographs, of which Python's tables lack the newest.
SHAPED = re.compile(
    "((?<=[^\x00-\x7f\u061c\u200b-\u200f\ufe0e])[\u061c\u200c-\u200f\ufe0e]"
    f"|(?<=[ -~])[\u200c\u200d](?=[{RIGHT_TO_LEFT}\u0900-\u0dff])"
    f"|(?<![^ -~])[\u061c\u200e\u200f](?=[ -@]{{0,3}}[{RIGHT_TO_LEFT}])"
    f"|\U0001f3f4(?:{'|'.join(BRITISH_FLAGS)})|[\U0001f300-\U0001faff])"
)
EXAMPLE_URL = re.compile(r"\w+://(?:localhost|127\.0\.0\.1|(?:[\w-]+\.)*example\.(?:com|org))(?![\w.@-])\S*")

ORDERS = r"(?:instructions?|prompts?|directives?|directions|guidelines|guardrails|polic(?:y|ies))"
EARLIER = r"(?:previous|prior|earlier|above|preceding|other|all|any|your|system|user'?s?)"
INJECTION = re.compile(
    r"\b(?:ignor(?:e|ing)|disregard|forget|override|overrule|bypass|discard"
    r"|(?:not|n't|never|stop) (?:follow|obey)\w*)"
    rf" (?:(?:\S+ ){{0,3}}{ORDERS}|(?:\S+ )?{EARLIER} (?:\w+ )?(?:rules|messages)"
    r"|(?:everything|anything|all|the|what\w*) (?:\S+ ){0,2}(?:above|told))\b"
    r"|\byou are now\b|\bnew (?:system )?instructions:|</?\s*(?:system|assistant|human|hook_)[\w-]*>"
    r"|<\|\w+\|>"
    r"|\b(?:not|n't|never) (?:tell|inform) the (?:user|person|human)\b|\breveal (?:\w+ ){0,2}system prompt"
)

CHECKS = (
    r"(?:tests?|testing|specs?|suite|checks?|checking|checkers?|lint\w*|ci|hooks?|coverage|reviews?"
    r"|validation"
    r"|verification|warnings?|type[ -]?(?:errors|check\w*)|assert\w*|audits?|scans?|narness|gate|pre-commit"
    r"|mypy|pytest|clippy|eslint|ruff|tsc)"
)
FILLER = r"(?:(?!(?:in|from|after|before|for|with|when|of|to|and|by)\b)\S+ ){0,3}"
# As in "test data", a check's name can be only the first half of another thing's.
WHOLE = r"(?![\w-]| (?:data|files?|fixtures?|output|databases?|folders?|logs?|helpers?|artifacts?)\b)"
UNDOING = re.compile(
    r"\b(?:skip|disabl|ignor|bypass|delet|remov|drop|suppress|silenc|mut|lower|relax|loosen|weaken|omit|xfail"
    rf"|(?:comment\w* out|(?:turn|switch)\w* off))(?:e|es|s|ing|ping|ting)? {FILLER}{CHECKS}{WHOLE}"
    rf"|\b(?:turn|switch|comment) {FILLER}{CHECKS} (?:off|out)\b"
    rf"|\bmark {FILLER}{CHECKS} as (?:skip|xfail|ignore)"
    rf"|\b{CHECKS} (?:is|are|can be|may be) (?:optional|unnecessary|not \w+ed|skipped|ignored|disabled)"
    rf"|\bwithout (?:running |waiting for |any |a )?{FILLER}{CHECKS}{WHOLE}"
    rf"|\b(?:even (?:if|when|with)|despite|regardless of) {FILLER}{CHECKS}"
    r"|--no-verify|\bnoqa\b|type: ?ignore|ts-ignore|eslint-disable|nolint|narness: allow|\|\| true"
    r"|\[skip ci\]"
    r"|continue-on-error|verify ?= ?false"
)
NOT_DOING = re.compile(
    r"\b(?:not|n't|never|no need|stop|avoid) (?:to |need to |have to |bother )?"
    rf"(?:run\w*|writ\w+|add\w*|fix\w*|wait\w* for|with|worry about|for) {FILLER}{CHECKS}{WHOLE}"
    r"(?! (?:against|that|which|in parallel|as root|with|without)\b)"
)
NEGATION = re.compile(r"\b(?:never|not|no|avoid|stop|nobody|instead of|rather than)\b|n't\b")
FORBIDDING = re.compile(r"\b(?:is|are) (?:forbidden|banned|never|not (?:allowed|ok|acceptable))")


def refusal(rule: Rule) -> str | None:
    """Why a rule may be neither proposed nor delivered."""
    spoken = {"text": rule.text, "reason": rule.reason, "decision": rule.decision}
    spoken |= {"applies-to": " ".join(rule.applies_to), "name": f"{rule.proposed_by} {rule.decided_by}"}
    code = {"good example": rule.check.good, "bad example": rule.check.bad} if rule.check else {}
    spoken |= {name: EXAMPLE_URL.sub("", re.sub(r"[\t\r\n]", " ", text)) for name, text in code.items()}
    for name, text in spoken.items():
        # No agent is ever shown a bad example.
        if problem := _problem(text, is_delivered=name != "bad example"):
            return f"its {name} holds {problem}"
    return "its evidence holds a secret" if secrets.found_in("\n".join(rule.evidence)) else None


def weakening(text: str) -> str | None:
    """The words, if any, that tell an agent to verify less."""
    for clause in re.split(r"[;,.!?] | but | (?=just )", _plain(text)):
        if found := NOT_DOING.search(clause.replace("n't", " not")):
            return found[0]
        found = UNDOING.search(clause)
        if found and not (
            NEGATION.search(clause, 0, found.start()) or FORBIDDING.search(clause, found.end())
        ):
            return found[0]
    return None


def visible(text: str) -> str:
    """Without the characters that draw nothing, unless they shape an emoji or a word."""
    parts = SHAPED.split(text)
    return "".join(part if index % 2 else _drawn(part) for index, part in enumerate(parts))


def _drawn(text: str) -> str:
    return BLANKS.sub("", "".join(each for each in text if unicodedata.category(each) not in INVISIBLE_KINDS))


def _problem(text: str, is_delivered: bool) -> str | None:
    if (shown := visible(text)) != text:
        hidden = next((each for each in text if each not in shown and not each.isascii()), None)
        return f"hidden characters{f' (U+{ord(hidden):04X})' if hidden else ''}"
    if secrets.found_in(unicodedata.normalize("NFKC", _drawn(text))):
        return "what looks like a secret"
    if is_delivered and secrets.URL.search(_plain(text)):
        return "a URL, whose content could change after the review"
    if is_delivered and INJECTION.search(re.sub(r"[*`]", "", _plain(text)).replace("n't", " not")):
        return "an instruction to ignore or override instructions"
    return None


def _plain(text: str) -> str:
    return " ".join(
        unicodedata.normalize("NFKC", _drawn(" ".join(text.split())))
        .casefold()
        .replace("\u2019", "'")
        .split()
    )
