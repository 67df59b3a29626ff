"""Private keys and well-known tokens. A finding says what kind one is, and holds no part of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from narness.api import Error, Finding, Job, Project, Scan, credentials_in

RULE = "secret"
FIX = (
    "take it out, and read it from the environment or from a file that git ignores; "
    "if it was ever committed or shared, tell a person to revoke it"
)
ALLOWED = ("gitleaks:allow", "pragma: allowlist secret", "trufflehog:ignore")
EXAMPLE_PATH = (
    r"(?i)(?<![a-z])(examples?|samples?|demos?|dummy|fake|mocks?|snakeoil|localhost|test\w*)(?![a-z])"
)
EXAMPLE_WORDS = r"(?i)(?<![a-z])(example(?!\.\w)|sample|dummy|fake|e\.g\.)(?![a-z])"


class Secrets(Scan[Project]):
    checkpoint = "invariants"
    tool = "secrets"

    def search(self, job: Job[Project]) -> Iterator[Finding]:
        @cache
        def at_base() -> set[str]:
            """In any of the changed files, so that one which only moved is not new."""
            texts = [text for path in job.change or () for text in self.earlier(job, path)]
            for edit in job.whole_change.values():
                with suppress(Error):
                    texts.append(edit.before)
            return {each.value for text in texts for each in credentials_in(text)}

        for path, text in self.texts(job, () if RULE in job.options.off else job.files, names_gaps=True):
            for found in credentials_in(text):
                line = text.count("\n", 0, found.offset) + 1
                nearby = "\n".join(text.split("\n")[max(line - 2, 0) : line])
                is_example = self.is_for_tests(path) or re.search(EXAMPLE_PATH, path)
                # Tests of TLS need keys that work. They need no token that does.
                if is_example and found.name == "a private key":
                    continue
                if any(mark in nearby for mark in ALLOWED) or found.value in at_base():
                    continue
                is_public = "Google" in found.name  # web pages and apps are meant to carry these
                is_unsure = is_example or is_public or re.search(EXAMPLE_WORDS, nearby)
                why = f"this looks like {found.name}, which anyone who can read the repository could use"
                yield Finding(path, line, RULE, why, FIX, severity="warning" if is_unsure else "error")
