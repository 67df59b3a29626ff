"""Reading the lock files of npm, pnpm, Yarn and Bun."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from narness.api import Dependency, Error, Tree

Entry = tuple[int, str, str]  # its line, its name, and a version or else where it comes from

NAME = r"(?:@[^/@\s]+/)?[^/@\s]+"
VERSION = re.compile(r"\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?")
# The second name is what an alias stands for.
DESCRIPTOR = re.compile(rf"({NAME})@(?:npm:(?:({NAME})@)?)?(.*)")
# Yarn lists the release that a patch applies to as well.
LOCAL = ("file:", "link:", "portal:", "workspace:", "root:", "patch:")
REGISTRY_TARBALL = re.compile(r"/-/.*\.tgz|/download/@")
OBJECT_KEY = re.compile(r'"((?:[^"\\\n]|\\.)*)"(\s*:\s*\{)?|\n')
PNPM_5_KEY = re.compile(rf"/({NAME})/(\d[^_/]*)(_.*)?")
BUN_ENTRY = re.compile(r'\s*"[^"]+":\s*\["([^"]+)"')


def read(tree: Tree, path: str) -> Iterator[Dependency]:
    text = tree.text(path)
    try:
        if re.search(r"^<{7} ", text, re.MULTILINE):
            raise ValueError("it has a merge conflict")
        entries = list(READERS[posixpath.basename(path)](text))
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{path} is not a lock file: {error}") from None
    for line, name, version in entries:
        if not version.startswith(LOCAL):
            yield Dependency(path, line, name, version if VERSION.fullmatch(version) else None)


def _npm(text: str) -> Iterator[Entry]:
    lock, keys = json.loads(text), _object_keys(text)

    def line_of(wanted: str) -> int:
        return next((line for line, key in keys if key == wanted), 1)

    def nested(parent: dict[str, Any]) -> Iterator[Entry]:
        for name, package in parent.get("dependencies", {}).items():
            yield line_of(name), *_split(f"{name}@{_origin(package)}")
            yield from nested(package)

    if "packages" not in lock:  # npm 6
        yield from nested(lock)
    for place, package in lock.get("packages", {}).items():
        _, installed, name = place.rpartition("node_modules/")
        if installed and not package.get("link"):
            yield line_of(place), package.get("name", name), _origin(package)


def _object_keys(text: str) -> Iterator[tuple[int, str]]:
    """In JSON, each key whose value is an object, with its line."""
    line = 1
    for token in OBJECT_KEY.finditer(text):
        if token[2]:
            yield line, token[1]
        line += token[0].count("\n")


def _origin(package: dict[str, Any]) -> str:
    """A git commit or a tarball has a version too, but is not the registry's release of that number."""
    resolved = package.get("resolved")
    is_published = not resolved or (REGISTRY_TARBALL.search(resolved) and not resolved.startswith(LOCAL))
    return str(package.get("version", "") if is_published else resolved)


def _pnpm(text: str) -> Iterator[Entry]:
    import yaml

    try:
        documents = list(yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    for section, packages in (pair for document in documents for pair in document.value):
        for key, _ in packages.value if section.value == "packages" else ():
            old = PNPM_5_KEY.fullmatch(key.value)
            descriptor = f"{old[1]}@{old[2]}" if old else key.value.removeprefix("/").partition("(")[0]
            yield key.start_mark.line + 1, *_split(descriptor)


def _yarn(text: str) -> Iterator[Entry]:
    """Yarn 1 has a syntax of its own, which is near enough to the YAML of later versions."""
    blocks: list[tuple[int, str, dict[str, str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if field := re.fullmatch(r'  (version|resolved|resolution):? "?(.*?)"?', line):
            if blocks:
                blocks[-1][2][field[1]] = field[2]
        elif line[:1] not in ("", " ", "#", "?", ":") and not line.endswith(":"):
            raise ValueError(f"line {number} starts no entry")
        elif line[:1] not in ("", " ", "#", ":"):  # YAML writes a very long key as "? KEY"
            blocks.append((number, line.removesuffix(":").split(",")[0].strip('?" '), {}))
    for number, first, fields in blocks:
        if "resolution" in fields:
            yield number, *_split(fields["resolution"].partition("::")[0])
        elif first != "__metadata":
            name, wanted = _split(first)
            yield number, name, wanted if wanted.startswith(LOCAL) else _origin(fields)


def _bun(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        if entry := BUN_ENTRY.match(line):
            yield number, *_split(entry[1])


def _split(descriptor: str) -> tuple[str, str]:
    parts = DESCRIPTOR.fullmatch(descriptor)
    return (parts[2] or parts[1], parts[3]) if parts else (descriptor, descriptor)


READERS: dict[str, Callable[[str], Iterator[Entry]]] = {
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
}
