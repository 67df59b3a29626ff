"""JSON, YAML and TOML files that no longer parse."""

import re
from collections.abc import Iterator

from narness.api import SYNTAX, Finding, Job, Project, Scan, without_credentials
from narness_compile.conflicts import has_markers

SUFFIXES = (".json", ".jsonc", ".yaml", ".yml", ".toml")
BROKEN_ON_PURPOSE = r"(?i)(?<![a-z])(invalid|broken|bad|malformed|corrupt(ed)?|unpars(e)?able)(?![a-z])"
TEMPLATE_PATH = r"(?i)\{\{|\{%|(^|/)_*(templates?|skeleton)_*/|[._-](template|tmpl|tpl|j2|jinja2?|erb)\."


class DataFiles(Scan[Project]):
    checkpoint = "compile"
    tool = "data-files"

    def search(self, job: Job[Project]) -> Iterator[Finding]:
        for path, text in self.texts(job, (each for each in job.files if each.endswith(SUFFIXES))):
            from narness_compile.parsers import fault_in

            if not (fault := fault_in(path, text)) or self._is_excused(job, path, text):
                continue
            earlier = [fault_in(path, each) for each in self.earlier(job, path)]
            if any(each and (fault.is_dialect or not each.is_dialect) for each in earlier):
                continue
            # A file that never parsed may be meant for another reader.
            if not earlier and (self.is_for_tests(path) or re.search(TEMPLATE_PATH, path)):
                continue
            is_unsure = self.is_for_tests(path) or (fault.is_dialect and not earlier)
            yield Finding(
                path,
                fault.line,
                SYNTAX,
                without_credentials(f"this is not valid {fault.language}: {fault.why}"),
                fault.fix,
                fault.column,
                severity="warning" if is_unsure else "error",
            )

    def _is_excused(self, job: Job[Project], path: str, text: str) -> bool:
        return bool(
            has_markers(text)  # which is the finding to mend
            or path == "narness.toml"  # which is reported when it is loaded
            or re.search(BROKEN_ON_PURPOSE, path)
            or job.tree.is_foreign(path)
        )
