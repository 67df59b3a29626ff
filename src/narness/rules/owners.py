"""Who may decide on a rule. The git host is the authority: this only says so earlier."""

import re
from pathlib import Path

from narness.rules import folders
from narness.system import files, globs, process
from narness.system.errors import Error

CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")


def of(root: Path, id: str) -> list[str]:
    """Empty where CODEOWNERS does not cover the rule: then anyone who can commit is an owner."""
    file = next((root / name for name in CODEOWNERS if (root / name).is_file()), None)
    lines = files.decode(files.read_bytes(file)).splitlines() if file else []
    for pattern, *owners in filter(None, (line.partition("#")[0].split() for line in reversed(lines))):
        # Unlike in .gitignore, `folder/*` does not reach into the folders below.
        too_deep = pattern.endswith("/*") and not pattern.endswith(("rules/*", "**/*"))
        is_section = pattern.startswith(("[", "^"))  # GitLab's
        if not (is_section or too_deep) and globs.matches([pattern], f"{folders.SHARED}/{id}.toml"):
            return owners
    return []


def person(root: Path) -> str:
    known = _identity(root)
    return next(iter(known.get("user.name", []) + known.get("user.email", [])), "")


def includes_person(root: Path, id: str) -> bool:
    names = [name.lower() for values in _identity(root).values() for name in values]
    logins = re.findall(r"([\w-]+)@users\.noreply\.github\.com", " ".join(names))
    own = {name.removeprefix("@") for name in (*names, *logins)}
    owners = {owner.lower().removeprefix("@") for owner in of(root, id)}
    return not owners or bool(own & owners)


def expect_owner(root: Path, id: str) -> None:
    if not includes_person(root, id):
        named = of(root, id)
        raise Error(
            f"CODEOWNERS leaves this decision to {', '.join(named)}. `narness rules send {id}` asks them. "
            f"If you are one of them, say which: git config --add narness.owner {named[0]}"
        )


def _identity(root: Path) -> dict[str, list[str]]:
    keys = r"^(user\.(name|email)|github\.user|narness\.owner)$"
    output = process.run(["git", "config", "-z", "--get-regexp", keys], root, ok=(0, 1))
    found: dict[str, list[str]] = {}
    for entry in reversed(output.stdout.split("\0")[:-1]):  # the last setting of a key is the one in force
        key, _, value = entry.partition("\n")
        found.setdefault(key, []).append(value)
    return {key: values if key == "narness.owner" else values[:1] for key, values in found.items()}
