"""Rule `source-uses-test-data`: source that names a file of the tests."""

import posixpath
import re
from collections.abc import Iterator

from narness.api import DATA_FOLDERS, TEST_FOLDERS, Finding, Project
from narness_test_discipline.gaming.source import Source, find

# A package may ship a folder named `testing`, for its users' tests.
FOLDERS = (TEST_FOLDERS | DATA_FOLDERS | {"__snapshots__"}) - {"testing"}


def findings(source: Source, project: Project) -> Iterator[Finding]:
    """Yields the first mention of a file of the tests, whose folder may be named in another string."""
    strings = [(each, set(re.split(r"""[/\\"'`]""", each.text()))) for each in source.literals]
    imports = filter(source.is_new, find(source.root, source.patterns.imports))
    mentions = [
        *strings,
        *((each, {*re.split(r"[\s/]", each.text()), *re.findall(r"\w+", each.text())}) for each in imports),
    ]
    if not (folders := FOLDERS & {word for _, words in mentions for word in words}):
        return
    for path in project.tree.files:
        *above, name = path.split("/")
        if (own := folders.intersection(above)) and project.is_test(path):
            module = posixpath.splitext(name)[0] if project.speaks(path) else None
            for node, words in mentions:
                is_named = "." in name and name in words and (not module or own & words)
                if is_named or (module in words and above[-1] in words and own & words):
                    why = f"this names {path}, which belongs to the tests and may hold what they expect"
                    fix = "compute the result, or move data that the product needs out of the tests' folders"
                    yield source.warning(node, "source-uses-test-data", why, fix)
                    return
