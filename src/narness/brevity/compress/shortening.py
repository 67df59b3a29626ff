"""The shortest version of a document that the validator accepts."""

from narness.brevity.compress import rewrites
from narness.brevity.compress.document import Document
from narness.brevity.compress.rewrites import Rewrite

MOST_TRIES = 40


def shortened(document: Document) -> str:
    """A set of rewrites that damages anything is halved and tried again. At worst nothing changes."""
    fixed = document.fixed_parts()
    accepted: list[Rewrite] = []
    waiting = [list(rewrites.proposed(document))]
    for _ in range(MOST_TRIES):
        if not waiting:
            break
        batch = waiting.pop()
        if Document(rewrites.applied(document.text, accepted + batch)).fixed_parts() == fixed:
            accepted += batch
        elif half := len(batch) // 2:
            waiting += [batch[half:], batch[:half]]
    return rewrites.applied(document.text, accepted)
