"""From what the probe saw in each test file to the uses that the record keeps.

Functions are matched by name, so no source map is needed. One counts as unused only if V8 lists as many
functions of its name as the source has, and none of them ran.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from narness.api import ANYTHING, Job, stamp
from narness.languages.typescript.functions import named_functions
from narness.languages.typescript.outliner import TypeScriptOutliner
from narness.languages.typescript.project import TypeScriptProject

FIELDS = "<instance_members_initializer>"
DEVICES = ("/proc/", "/sys/", "/dev/")


def read_uses(job: Job[TypeScriptProject], outliner: TypeScriptOutliner, folder: Path) -> dict[str, set[str]]:
    """By test file. One that is missing may have used anything."""
    found: dict[str, set[str]] = defaultdict(set)
    sources = set(job.project.sources)

    @cache
    def functions(path: str) -> dict[str, list[str]] | None:
        if path not in sources or not outliner.follows(path):
            return None
        return {
            name: [each.kind() for each in nodes]
            for name, nodes in named_functions(job.project.parse(path)).items()
        }

    for file in folder.glob("*.json"):
        try:
            seen = json.loads(file.read_bytes())
        except ValueError:  # its process was ended as it wrote, and which file it was about is lost
            return {}
        uses = found[job.path(seen["test"])]
        uses.update([ANYTHING] if seen["spawns"] else [], (_path(job, each) for each in seen["read"]))
        for script in seen["loaded"]:
            path = _path(job, script["file"])
            is_quoted = any(_last_name(name) in seen["quoted"] for name, _ in script["functions"])
            known = functions(path) if script["isWhole"] and "?" not in script["file"] else None
            uses.update([path] if known is None or is_quoted else _functions_run(path, known, script))
    files = {use for uses in found.values() for use in uses if "::" not in use and use != ANYTHING}
    outside = (os.path.join(job.tree.root, path) for path in files - sources)
    job.record_reads({file: stamp(file) for file in outside if not file.startswith(DEVICES)})
    return {test: {use for use in uses if not os.path.isabs(use)} for test, uses in found.items()}


def _functions_run(path: str, known: Mapping[str, list[str]], script: Any) -> Iterator[str]:
    listed = defaultdict(list)
    for name, ran in script["functions"]:
        listed[_last_name(name)].append(ran)
    yield f"{path}::"
    # V8 leaves out the unused methods of a class with fields. A compiler that kept the fields kept the
    # methods' names too, though it may have renamed the class, after which its constructor is called.
    unknown = (name for name, ran in listed.items() if any(ran) and name not in known)
    is_renamed = any(re.match("_(?!_)", name) or name.strip("_0123456789") in known for name in unknown)
    hides_methods = FIELDS in listed and not is_renamed
    for name, kinds in known.items():
        is_hidden = hides_methods and set(kinds) == {"method_definition"} and not name.startswith("#")
        if any(listed[name]) or (len(listed[name]) < len(kinds) and not is_hidden):
            yield f"{path}::{name}"


def _last_name(name: str) -> str:
    """V8 says `Cart.total` and `get total`."""
    return re.split(r"[. ]", name)[-1]


def _path(job: Job[TypeScriptProject], file: str) -> str:
    file = unquote(file.removeprefix("file://")) if file.startswith("file://") else file
    return job.path(os.path.realpath(file.partition("?")[0].replace("\0", "")))
