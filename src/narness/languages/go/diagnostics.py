"""From what the compiler and the go command say to findings."""

import os
import re
from collections.abc import Iterator

from narness.api import SYNTAX, Finding, Job
from narness.languages.go.project import GoProject

PLACE = re.compile(
    r"^(?:vet: |go: )?(\S[^:\n]*\.(?:go|[sch]|mod|work)):(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)", re.M
)
NETWORK = re.compile(r"dial tcp|lookup disabled by GOPROXY|reading https?://|Get \"https?://|proxyconnect")
STALE = re.compile(r"updates to go\.(mod|sum) needed|missing go\.sum entry|inconsistent vendoring")
TIDY = "run `go mod tidy` (then `go mod vendor`, if you vendor), and keep what it writes in the change"
# What is said, its rule, and the fix. The first that matches counts.
KINDS = (
    (STALE.pattern, "stale-lock", TIDY),
    (
        r"^syntax error|^expected .*found|^illegal character|not terminated|^newline in |^missing ','",
        SYNTAX,
        "complete or remove the construct that ends here",
    ),
    (r"imported (as \S+ )?and not used", "unused-import", "use the package, or delete its import"),
    (r"declared and not used|defined and not used", "unused-variable", "use it, or delete its declaration"),
    (r"^undefined: | undefined \(", "undefined", "correct the name, declare it, or import its package"),
    (
        r"^cannot use |mismatched types|^cannot convert",
        "type",
        "give it the wanted type, or change that type",
    ),
    (
        r"^(not enough|too many) |^assignment mismatch",
        "arity",
        "give as many values as the signature has, or change the signature",
    ),
    (r"^missing return", "missing-return", "end every path through the function with a `return`"),
    (r"redeclared|already declared", "redeclared", "rename or delete one of the two declarations"),
    (r"import cycle", "import-cycle", "move what both packages need into a third"),
    (
        r"no required module|cannot find module|is not in (std|GOROOT)",
        "import",
        "correct the import path, or add its module with `go get`",
    ),
    (r"^pattern ", "embed", "add the file, or correct the `//go:embed` pattern"),
    (r"", "build", "change the code here as the compiler says; `go vet` on this package shows it again"),
)
LONGEST = 800


def located(job: Job[GoProject], said: str) -> Iterator[Finding]:
    """Each message that has a place in the repository."""
    for file, line, column, text in PLACE.findall(said):
        path = job.path(file)
        if not os.path.isabs(path) and text != "too many errors":
            yield finding(job, path, int(line), text, int(column or 1))


def finding(job: Job[GoProject], path: str, line: int, text: str, column: int = 1) -> Finding:
    why = re.sub(r"\s*\n\s*", "; ", text.strip()).replace(f"{job.tree.root}/", "")[:LONGEST]
    rule, fix = next((rule, fix) for pattern, rule, fix in KINDS if re.search(pattern, why))
    if rule == "build" and path.endswith((".mod", ".work")):
        rule, fix = "manifest", "correct the directive that go names"
    return Finding(path, line, rule, why.removeprefix("syntax error: "), fix, column, fatal=True)


def of_module(job: Job[GoProject], said: str) -> list[Finding]:
    """The project's faults that stopped the go command itself. Empty if the fault lies elsewhere."""
    if NETWORK.search(said):
        return []
    if STALE.search(said) or re.search(r"replacement directory|\(replaced by |no module declaration", said):
        return [finding(job, job.project.path("go.mod"), 1, said.removeprefix("go: "))]
    return list(located(job, said))
