"""What a workflow needs to install a project."""

import re

from narness.api import CiSteps, Tree

GOLANGCI_SETTINGS = re.compile(r"((?!vendor/|testdata/)[^/]+/)*\.golangci\.(ya?ml|toml|json)")
GO_SETUP = """\
      - uses: actions/setup-go@v6
        with:
          go-version: stable
"""


def steps(tree: Tree) -> CiSteps:
    """Each major version of golangci-lint reads only its own settings, and only version 2's say so."""
    found = list(filter(GOLANGCI_SETTINGS.fullmatch, tree.files))
    major = "/v2" if re.search(r"""\bversion"?\s*[:=]\s*["']?2""", "\n".join(map(tree.text, found))) else ""
    install = f"go install github.com/golangci/golangci-lint{major}/cmd/golangci-lint@latest"
    return CiSteps([install] if found else [], GO_SETUP)
