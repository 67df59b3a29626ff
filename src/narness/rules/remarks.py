"""What a message says about how to work: in the person's own sentences, never in what they pasted."""

import re
from typing import Literal, NamedTuple

from narness.system.speech import own_sentences

EXPLICIT = re.compile(
    r"\b(?:(?:remember|save|keep|add|record|note|treat) (?:this|that|it) as|(?:make|turn) (?:this|that|it)"
    r"(?: into)?|(?:this|that|it) should be) an? (?:team |project |new )?rule\b"
    r"|^(?:please )?(?:add|make|create|propose) an? (?:new )?(?:team )?rule(?= that|:)(?: that)?"
    r"|^(?:(?:new|team|project) )*rule:|\bremember (?:this|that|the following) rule\b",
    re.IGNORECASE,
)
REFUSING = re.compile(r"(?:n't|\bnot|\bnever|\bno need to)\W+(?:\w+ )?$", re.IGNORECASE)
LASTING = re.compile(
    r"^(?:please )?(?:remember(?! to | when | how | what )|keep in mind|don't forget that"
    r"|note for (?:the )?future"
    r"|for (?:the )?future(?: reference)?|from now on|going forward|in (?:the )?future)\b(?: that| this)?",
    re.IGNORECASE,
)
PREFERENCE = re.compile(
    r"^(?:personally,? )?I (?:\w+ly |always )?(?:prefer\b|like (?:my|to have|it when)\b)|^my preference is"
    r"|^call me\b|^my name is\b",
    re.IGNORECASE,
)
FACT = re.compile(r"^our (?:[\w-]+ ){1,3}(?:is|are|lives?|runs? on|uses?)\b(?! \w+ing\b)", re.IGNORECASE)
# Words that tie a sentence to the task in hand, or to how things stand today.
PASSING = re.compile(
    r"\b(?:this|these|that one|option|(?:first|second|third|last|other) (?:one|version|approach)"
    r"|the (?:former|latter)"
    r"|for now|right now|today|currently|yet|just|here)\b",
    re.IGNORECASE,
)
TROUBLE = re.compile(
    r"\b(?:broken|down|slow|red|flaky|wrong|missing|stuck|too|not|still|out of|full|empty|buggy|fix|goal"
    r"|task|problem"
    r"|issue|a mess)\b|n't\b",
    re.IGNORECASE,
)
OPENING = re.compile(
    r"^(?:(?:no+|nope|wait|again|actually|ok(?:ay)?|also|and|fyi|btw|ugh|please)\b[\s,:!-]+)+", re.I
)
CORRECTION = re.compile(
    r"^(?:no+|nope|wrong|stop|again)[,:!]|^(?:please )?(?:don't|do not|never|always|stop \w+ing|avoid)\b"
    r"|\b(?:I (?:already )?(?:told you|said)|how many times"
    r"|you (?:keep|forgot|always|should(?:n't| not| never| have))"
    r"|we (?:don't|do not|never|always|no longer|use)|should (?:always|never)|must (?:always|never|not))\b"
    r"|\b(?:use|prefer|put|call|write|run)\b.*(?:\binstead\b|\brather than\b|, not\b|\bnever\b)"
    r"|[,;:] (?:please )?(?:don't|do not|never|always|stop \w+ing)\b|\bthat(?:'s| is) (?:wrong|not how)",
    re.IGNORECASE,
)
IDIOM = re.compile(
    r"^(?:never mind|don't (?:worry|know|bother)|no,? (?:thanks|problem|worries))|\b(?:for now|yet)\b", re.I
)

Kind = Literal["rule", "preference", "unclear", "correction"]


class Remark(NamedTuple):
    kind: Kind
    text: str  # without the words that only announce it; empty if it points back at the conversation


def in_message(message: str) -> list[Remark]:
    found: list[Remark] = []
    sentences = list(own_sentences(message))
    for at, sentence in enumerate(sentences):
        asked = EXPLICIT.search(sentence)
        if asked and not REFUSING.search(sentence, 0, asked.start()):
            around = [*sentences[:at][-1:], *sentences[at + 1 : at + 2]]
            # "This" points back, unless a colon or the next sentence's own wording says otherwise.
            around.sort(key=lambda text: not _remark(text))
            announced = sentences[at + 1 : at + 2] if sentence.endswith(":") else []
            meant = map(_bare, (sentence[asked.end() :], sentence[: asked.start()], *announced, *around))
            return [Remark("rule", next((text for text in meant if len(text.split()) > 2), ""))]
        if not asked and (remark := _remark(sentence)):
            found.append(remark)
    return found


def _remark(sentence: str) -> Remark | None:
    text = _bare(sentence)
    if lasting := LASTING.match(text):
        text = _bare(text[lasting.end() :])
    if sentence.endswith("?") and not re.search(r"(?i)how many times", sentence):
        return None
    if PREFERENCE.match(text) or (FACT.match(text) and not TROUBLE.search(text)):
        timeless = re.sub(r"(?i)\bthis (?:project|repo\w*|codebase)", "", text)
        return Remark("preference", text) if lasting or not PASSING.search(timeless) else None
    if lasting:
        return Remark("unclear", text)
    is_correction = CORRECTION.search(sentence) or CORRECTION.search(text)
    return Remark("correction", text) if is_correction and not IDIOM.search(sentence) else None


def _bare(text: str) -> str:
    return OPENING.sub("", text.strip(" ,:;.!-\u2013\u2014"))
