"""The formats of private keys and well-known tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    loose: str  # a regex for whatever may be one, which is enough to keep it out of a quote
    exact: str = ""  # a regex for a real one, which is enough to block a change
    marks: tuple[str, ...] = ()  # a real one holds one of these, which is quicker to look for


class Credential(NamedTuple):
    name: str
    offset: int
    value: str


PRIVATE_KEY = "a private key"
GOOGLE_KEY = "a Google API key"
TAIL = r"(?=[\w-]*[\dA-Z])[\w-]"
BREAK = r"""(?:\\+[rn]|[\s"'`+,#*\\])"""  # between a key's lines, in a file of its own or in a string
FORMATS = (
    Format(
        PRIVATE_KEY,
        r"-----BEGIN [A-Z ]*PRIVATE KEY",
        rf"-----BEGIN (?!ENCRYPTED)[A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\n(?:Version|Comment): .*)*{BREAK}*+"
        rf"(?=[A-Za-z0-9+/]{{40}})(?:[A-Za-z0-9+/]{BREAK}*+){{60,400}}",
        ("PRIVATE KEY",),
    ),
    Format(
        "an AWS access key",
        r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
        r"(?<![\w+/])(?<!Credential=)(?<!AWSAccessKeyId=)(?:AKIA|ASIA)[A-Z2-7]{16}(?![\w+/])",  # not in a URL
        ("AKIA", "ASIA"),
    ),
    Format(
        "a GitHub token",
        rf"\b(?:gh[pousr]_|github_pat_){TAIL}{{20,}}",
        r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{82})\b",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    ),
    Format("a GitLab token", rf"\bglpat-{TAIL}{{20,}}", r"\bglpat-[\w-]{20,}", ("glpat-",)),
    Format("an npm token", rf"\bnpm_{TAIL}{{20,}}", r"\bnpm_[A-Za-z0-9]{36}\b", ("npm_",)),
    Format("a PyPI token", rf"\bpypi-{TAIL}{{20,}}", r"\bpypi-AgE[\w-]{60,}", ("pypi-AgE",)),
    Format("a Hugging Face token", rf"\bhf_{TAIL}{{20,}}", r"\bhf_[A-Za-z0-9]{34}\b", ("hf_",)),
    Format(
        "a Slack token",
        rf"\bxox[abeprs]-{TAIL}{{20,}}",
        r"\bxox[abeprs]-(?:\d+-){2,}[A-Za-z0-9]{24,}",
        ("xox",),
    ),
    Format("a narness token", rf"\bnarness_{TAIL}{{20,}}", r"\bnarness_[\w-]{43}(?![\w-])", ("narness_",)),
    Format(
        "a secret key of Anthropic, OpenAI or Stripe",
        rf"\b(?:sk|pk|rk)[-_]{TAIL}{{16,}}",
        r"\b(?:sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin)-[\w-]{40,}|sk-\w{20}T3BlbkFJ\w{20}"
        r"|[sr]k_live_[A-Za-z0-9]{24,})",
        ("sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "T3BlbkFJ", "k_live_"),
    ),
    Format(GOOGLE_KEY, r"\bAIza[\w-]{30,}", r"(?<![\w+/-])AIza[\w-]{35}(?![\w+/-])", ("AIza",)),
    Format("a JSON Web Token", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    Format("a password in a URL", r"(?<=://)[^\s/:@]+:[^\s/@]+(?=@)"),
    Format("a bearer token", r"(?i:\bbearer )(?=[\w.~+/-]*\d)[\w.~+/=-]{16,}"),
)
MARKS = tuple(mark for each in FORMATS for mark in each.marks)
# The last is the start of the token in GitHub's manual.
INVENTED = r"(?i)example|sample|dummy|redacted|placeholder|x{5}|0{6}|123456|abcdef|your[_-]|_16C7e42F292c"
FEWEST_CHARACTERS = 9


def credentials_in(text: str) -> Iterator[Credential]:
    """Those that have the exact form of a real one, and do not look made up."""
    for each in FORMATS:
        if any(mark in text for mark in each.marks):
            for found in re.finditer(each.exact, text):
                value = re.sub(BREAK, "", found[0])
                if not re.search(INVENTED, value) and _is_random(value):
                    yield Credential(each.name, found.start(), value)


def without_credentials(text: str) -> str:
    for each in FORMATS if any(map(text.__contains__, MARKS)) else ():
        if any(mark in text for mark in each.marks):
            text = re.sub(each.exact, "[secret]", text)
    return text


def _is_random(value: str) -> bool:
    """As against a repeated character, or a name in code."""
    is_name = re.fullmatch(
        r"[a-z_-]+|[a-z]+_[a-z]*(?:[A-Z][a-z]{2,})+|[a-z]+(?:[_-][a-z\d]{1,12}){3,}", value
    )
    return not is_name and len(set(value[-32:])) >= FEWEST_CHARACTERS
