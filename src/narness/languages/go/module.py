"""A Go project's files, settings and tools."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from narness.api import Environment, digest, folders_above, join, parse_code, stamp, tokens
from narness.languages.go import GoLayout, manifest
from narness.languages.go.manifest import MANIFEST, WORKSPACE

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
DECLARATION = re.compile(r"^(?:func|type|var|const)\b", re.M)
QUOTED = re.compile(r'["`]([^"`\n]+)["`]')
GENERATED = re.compile(r"^// Code generated .* DO NOT EDIT\.$", re.M)
DIRECTIVE = re.compile(r"^[ \t]*(//(?:go:|export | (?:Unordered o|O)utput:(?:.*\n[ \t]*//)*).*)", re.M)
NAMED_FUNCTION = re.compile(r"\s*func\s*(\([^()]*\))?\s*[\w$]+\s*[(\[]")
STANDARD_TAG = re.compile(
    r"ignore|tools|cgo|gc|gccgo|race|[am]san|goexperiment\.\w+|unix|"
    r"go1\.\d+|aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9"
    r"|solaris|wasip1|windows|zos|386|amd64|arm(64)?|loong64|mips\w*|ppc64(le)?|riscv64|s390x|wasm"
)
BUILD_VARIABLES = ("GO", "CGO_", "CC", "CXX", "PKG_CONFIG")


class GoModule(GoLayout):
    """A module. A package goes by its folder, from the repository's root."""

    # Its module

    @cached_property
    def module(self) -> str:
        """The path by which it is imported."""
        return next(manifest.directives(self.tree, self.path(MANIFEST), "module"), [""])[0]

    @cached_property
    def workspace(self) -> str | None:
        """The go.work that uses it."""
        nearest = [] if os.environ.get("GOWORK") == "off" else self.nearest([WORKSPACE])[:1]
        return next((path for path in nearest if self.root in manifest.members(self.tree, path)), None)

    @cached_property
    def replacements(self) -> list[str]:
        """The folders that `replace` puts in the place of modules."""
        paths = filter(None, (self.path(MANIFEST), self.workspace))
        return [folder for path in paths for folder in manifest.replacements(self.tree, path)]

    def upstream(self, others: Sequence[Self]) -> list[str]:
        found = [other.root for other in others if other.root in self.replacements]
        if self.workspace:
            # A workspace's modules import one another with no `require`.
            imported = {f"{name}/" for path in self.built_sources for name in self.imports(path)}
            found += [
                other.root
                for other in others
                if other.workspace == self.workspace
                and any(name.startswith(f"{other.module}/") for name in imported)
            ]
        return found + self.nearest([WORKSPACE, f"{WORKSPACE}.sum"])

    # Its packages

    def package_of(self, path: str) -> str:
        return posixpath.dirname(path) or "."

    def import_path(self, package: str) -> str:
        return join(self.module, posixpath.relpath(f"/{package}", f"/{self.root}"))

    def package_named(self, import_path: str) -> str | None:
        """None for one of another module."""
        if not f"{import_path}/".startswith(f"{self.module}/"):
            return None
        return self.path(f".{import_path.removeprefix(self.module)}")

    def files_in(self, package: str) -> list[str]:
        """Its Go files, whatever their build constraints."""
        paths = (join(package, file.name) for file in sorted((self.tree.root / package).glob("*.go")))
        return [path for path in paths if self.tree.exists(path) and not self.is_hidden(path)]

    def tests_in(self, package: str) -> list[str]:
        return [path for path in self.files_in(package) if path.endswith("_test.go")]

    @cached_property
    def built_sources(self) -> list[str]:
        return [path for path in self.sources if not self.is_hidden(path)]

    # Its files

    def is_hidden(self, path: str) -> bool:
        """Whether `./...` passes over a file for its name or its folder's, or for a fixture's go.mod."""
        names = [*self.folders_of(path), posixpath.basename(path)]
        if any(self.tree.exists(join(folder, MANIFEST)) for folder in folders_above(path)[: len(names) - 1]):
            return True
        return any(name in ("testdata", "vendor") or name.startswith((".", "_")) for name in names)

    def is_test(self, path: str) -> bool:
        return path.endswith("_test.go") or super().is_test(path)

    def is_generated(self, path: str) -> bool:
        """By Go's own mark, which may follow a long licence."""
        return bool(GENERATED.search(self.header(path)))

    def needs_tests(self, path: str) -> bool:
        if not super().needs_tests(path) or self.is_hidden(path) or self.is_generated(path):
            return False
        return "ignore" not in self.required_tags(path)

    def header(self, path: str) -> str:
        """What comes before the package clause."""
        return re.split(r"^package\s", self.tree.text(path), maxsplit=1, flags=re.M)[0]

    def constraint(self, path: str) -> str:
        """The expression in its `//go:build` line, if it has one."""
        line = re.search(r"^//go:build (.*)", self.header(path), re.M)
        return line[1] if line else ""

    def required_tags(self, path: str) -> set[str]:
        """Those that its `//go:build` line names without a `!`."""
        return set(re.findall(r"(?<![!\w.])[\w.]+", re.sub(r"!\(.*?\)", "", self.constraint(path))))

    def custom_tags(self, path: str, *, negated: bool = False) -> set[str]:
        """Those of its required tags that somebody would set, and with `negated` the others too."""
        tags = re.findall(r"[\w.]+", self.constraint(path)) if negated else self.required_tags(path)
        return {tag for tag in tags if not STANDARD_TAG.fullmatch(tag)}

    def imports(self, path: str) -> list[str]:
        return imports_in(self.tree.text(path))

    def imported_packages(self, path: str) -> list[str]:
        return list(filter(None, map(self.package_named, self.imports(path))))

    @staticmethod
    def pattern_context(pattern: str) -> tuple[str, str | None]:
        """Alone, `fmt.Println($A)` parses as a conversion to a type, and `time.Now()` not at all."""
        if NAMED_FUNCTION.match(pattern):
            return f"{pattern}\n", None
        for field, context in (("value", f"var _ = {pattern}\n"), ("type", f"var _ {pattern}\n")):
            root = parse_code(context.replace("$", "_"), "go")
            holder = root.find(kind="var_spec")
            node = holder.field(field) if holder and not root.find(kind="ERROR") else None
            meant = node.child(0) if node and field == "value" else node
            if meant and not meant.is_leaf() and meant.text() == pattern.strip().replace("$", "_"):
                return context, meant.kind()
        return f"{pattern}\n", None

    def behaviour(self, path: str, text: str) -> object:
        """The tools obey some comments: directives, an example's output and the C above `import "C"`."""
        if 'import "C"' in text:
            return text
        code = [token for token in tokens(self.parse(path, text)) if token.strip() not in ("", ";")]
        return code, DIRECTIVE.findall(text)

    # Its tools

    def tool_folders(self) -> Sequence[Path]:
        return [*super().tool_folders(), *_usual_folders()]

    def searched(self) -> str:
        return "PATH, {} and {}".format(*_usual_folders())

    def environment(self) -> Environment:
        variables = {"PATH": os.pathsep.join(map(str, self.tool_folders())), "GOTOOLCHAIN": "local"}
        if self.nearest([WORKSPACE]):  # go refuses a module that the nearest go.work leaves out
            variables["GOWORK"] = str(self.tree.root / self.workspace) if self.workspace else "off"
        elif self.tree.main in self.tree.home.parents and "GOWORK" not in os.environ:
            variables["GOWORK"] = "off"  # or go would find the main checkout's, and build its modules
        return variables

    def outside_sources(self) -> list[Path]:
        return [self.tree.home / folder for folder in self.replacements if folder.startswith(("/", ".."))]

    def fingerprint(self) -> object:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        files = [
            self.find_tool("go") or "",
            *(folder / "go/env" for folder in (settings, Path.home() / "Library/Application Support")),
        ]
        workspaces = [self.tree.text(join(folder, WORKSPACE)) for folder in folders_above(self.path("_"))]
        variables = sorted(item for item in os.environ.items() if item[0].startswith(BUILD_VARIABLES))
        return digest(list(map(stamp, files)), workspaces, variables)  # git often ignores go.work


def imports_in(text: str) -> list[str]:
    """Read without a parser, since every file of the module is read after each edit."""
    return QUOTED.findall(DECLARATION.split(COMMENT.sub("", text), maxsplit=1)[0])


def _usual_folders() -> tuple[Path, Path]:
    """Where `go install` puts programs, and where Go's installer puts Go."""
    gopath = (os.environ.get("GOPATH") or str(Path.home() / "go")).split(os.pathsep)[0]
    return Path(os.environ.get("GOBIN") or Path(gopath, "bin")), Path("/usr/local/go/bin")
