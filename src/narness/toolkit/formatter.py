"""What every formatter's check has in common."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from narness.model.check import Formatter, P
from narness.model.finding import Finding
from narness.model.job import Job
from narness.system.files import decode


class FileFormatter(Formatter[P]):
    def differences(self, job: Job[P]) -> Iterable[tuple[str, int] | Finding]:
        """Each source that the tool would rewrite, with the first such line; or its syntax error."""
        raise NotImplementedError

    def run(self, job: Job[P]) -> Iterator[Finding]:
        for difference in self.differences(job):
            if isinstance(difference, Finding):
                yield difference
                continue
            path, line = difference
            only_saving = self._differs_only_in_saving(job, path)
            aspect = "its byte-order mark or line ends differ" if only_saving else "the file differs"
            yield Finding(
                path,
                line,
                "unformatted",
                why=f"{aspect} from what {self.tool} writes",
                fix=f"run `narness check --only {self.checkpoint} --fix`",
                end_line=job.tree.text(path).count("\n") + 1,
                severity="warning" if only_saving else "error",
                identity="saving" if only_saving else "layout",
            )

    def _differs_only_in_saving(self, job: Job[P], path: str) -> bool:
        """How an editor saved a file does not decide the verdict."""
        content = job.tree.read(path)
        if content.endswith(b"\n") and b"\r" not in content and not content.startswith(codecs.BOM_UTF8):
            return False
        formatted = decode(self.reformat(job, path, content))
        return formatted.removesuffix("\n") == decode(content).removesuffix("\n")


def first_difference(before: str, after: str) -> int:
    """The first line of a text that its formatter changes."""
    pairs = enumerate(zip_longest(before.split("\n"), after.split("\n")), 1)
    return min(next((n for n, (old, new) in pairs if old != new), 1), before.count("\n") + 1)
