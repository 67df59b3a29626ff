"""What a prompt asks of terse mode. A whole clause must be the request, so a mention switches nothing."""

import re
from collections.abc import Iterator
from typing import Any

from narness.system.speech import own_sentences

Choice = dict[str, Any]  # some of `prose` and `code`. `prose` is True for "on, at whatever level"

NORMAL: Choice = {"prose": "off", "code": False}
CODE_ONLY: Choice = {"prose": "off", "code": True}
PROSE_ONLY: Choice = {"prose": True, "code": False}
ARGUMENTS: dict[str, Choice] = {
    **{level: {"prose": level} for level in ("brief", "terse", "ultra")},
    **{words: {"prose": True} for words in ("", "on", "prose", "prose on")},
    **dict.fromkeys(("off", "stop", "normal"), NORMAL),
    **{words: {"code": True} for words in ("code", "code on")},
    "code off": {"code": False},
    "prose off": {"prose": "off"},
    "code only": CODE_ONLY,
    "prose only": PROSE_ONLY,
}
SLASH = re.compile(r"\s*/(?:narness[:-]){0,2}(terse|yagni|minimal-code)(?![\w/.-])(.*)")

SHORT = r"(?:terse|brief|concise|succinct|short|terser|briefer|shorter)"
MODE = r"(?:the )?(?:terse|brief|ultra)(?: mode)?"
CODE = r"(?:the )?(?:yagni|minimal[ -]code)(?: mode)?"
ON = r"(?:turn on|switch on|switch to|enable|activate|start|use|enter|go)"
OFF = r"(?:(?:turn|switch) off|disable|stop|exit|leave|end|quit|drop|no more|no|(?:don't|do not|stop) us\w+)"
ANSWERS = r"(?:it|things|(?:your |the |all )?(?:answers|replies|responses))"
SAY = r"(?:answer|reply|respond|talk|speak)"
# The first that fits a clause is its meaning.
MEANINGS: tuple[tuple[str, Choice], ...] = (
    (rf"(?:{ON} |(?:go |switch )?back to |return to )?normal mode|{SAY} normally(?: again)?", NORMAL),
    (rf"{OFF} {MODE}|(?:turn |switch )?{MODE} off", NORMAL),
    (
        rf"(?:stop being|(?:don't|do not|never|no need to|you (?:don't|do not) (?:need|have) to) be) "
        rf"(?:so |too |that )?{SHORT}|be (?:less {SHORT}|(?:more )?verbose)"
        rf"|(?:don't|do not|no need to) keep {ANSWERS} {SHORT}",
        {"prose": "off"},
    ),
    (rf"{OFF} {CODE}|(?:turn |switch )?{CODE} off", {"code": False}),
    (rf"(?:(?:be |{ON} )?{MODE} )?(?:for |in |on )?code only", CODE_ONLY),
    (rf"(?:(?:be |{ON} )?{MODE} )?(?:for |in |on )?prose only", PROSE_ONLY),
    (rf"(?:{ON} |apply |follow |write )?{CODE}(?: on)?|keep (?:the )?code minimal", {"code": True}),
    (
        rf"(?:be |{ON} )?ultra(?:[ -]?{SHORT})?(?: mode)?(?: on)?|be (?:extremely|super) {SHORT}",
        {"prose": "ultra"},
    ),
    (
        rf"(?:be (?:more |very )?|{ON} |turn )?(?:the )?terser?(?: mode)?(?: on)?|{SAY} tersely",
        {"prose": "terse"},
    ),
    (rf"keep {ANSWERS} terse", {"prose": "terse"}),
    (
        rf"be (?:more |very )?{SHORT}|(?:{ON} )?brief mode(?: on)?|keep {ANSWERS} {SHORT}"
        rf"|(?:give (?:me )?)?{SHORT} (?:answers|replies)|{SAY} (?:concisely|briefly)"
        r"|be less (?:verbose|wordy)",
        {"prose": "brief"},
    ),
)
COURTESY = re.compile(
    r"^(?:(?:please|pls|just|now|ok|okay|also|and|but|so|from now on|(?:can|could|would) you|let's"
    r"|i(?: want| need|'d like) you to|try to) )+"
    r"|(?: (?:please|pls|thanks|now|again|anymore|from now on|going forward|with me"
    r"|for (?:now|(?:the rest of )?(?:this|the) (?:session|conversation|chat))))+$"
)
REPORTING = re.compile(r"\b(?:say\w*|said|type[sd]?|wrote|if|when|unless|like|such as|should|means?)\b")


def in_prompt(prompt: str) -> Choice:
    if slash := SLASH.match(prompt.lower()):
        return _of_command(slash[1], slash[2].split())
    choice: Choice = {}
    for sentence in own_sentences(prompt):
        for meant in _in_sentence(sentence.lower()):
            # In "be ultra, prose only" the level stands.
            choice |= {key: value for key, value in meant.items() if not (value is True and choice.get(key))}
    return choice


def _of_command(name: str, words: list[str]) -> Choice:
    if name != "terse":
        return {"code": words[:1] != ["off"]}
    return ARGUMENTS.get(" ".join(words[:2])) or ARGUMENTS.get(" ".join(words[:1]), ARGUMENTS[""])


def _in_sentence(sentence: str) -> Iterator[Choice]:
    if sentence.endswith("?") and not re.match(r"(?:can|could|would) you", sentence):
        return
    clauses = re.split(r"[,;:] +| +(?:and|but|[-\u2013\u2014]+) +", sentence.strip(" .!?"))
    is_on_topic = False
    for clause in clauses:
        bare = COURTESY.sub("", " ".join(clause.split()))
        is_list_item = " " not in bare and len(clauses) > 2
        meaning = next((choice for pattern, choice in MEANINGS if re.fullmatch(pattern, bare)), None)
        # In "give me the SQL, code only" it is about that one answer.
        is_aside = (
            bare.endswith(" only") and bare.count(" ") == 1 and clause != clauses[0] and not is_on_topic
        )
        if meaning and not (is_list_item or is_aside):
            is_on_topic = True
            yield meaning
        elif REPORTING.search(clause):  # what follows is about a request, and is none
            return
