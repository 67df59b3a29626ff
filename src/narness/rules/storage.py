"""A folder of rules, one file each."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from narness.rules import folders, handwritten, link
from narness.rules.model import ID, Rule
from narness.system import files, state
from narness.system.errors import Error

RULE_BYTES = 64 * 1024


@dataclass(frozen=True)
class RuleFolder:
    folder: Path

    def load(self, only: Iterable[str] | None = None) -> tuple[list[Rule], list[str]]:
        """The rules by id, and why any file had to be skipped."""
        rules, troubles = [], []
        listed = self.folder.glob("*.toml") if only is None else filter(Path.exists, map(self.file, only))
        for file in sorted(listed):
            try:
                rules.append(read(file))
            except Error as error:
                troubles.append(str(error))
        return rules, troubles

    def get(self, id: str) -> Rule | None:
        return read(self.file(id)) if ID.fullmatch(id) and self.file(id).exists() else None

    def save(self, rule: Rule) -> None:
        import tomli_w

        try:
            content = tomli_w.dumps(rule.table()).encode()
        except UnicodeEncodeError:
            raise Error(f"the rule `{rule.id}` is not valid Unicode") from None
        parse(content, self.file(rule.id))  # what is written can be read again
        with files.writing(self.file(rule.id)):
            files.rewrite(self.file(rule.id), content)

    def remove(self, id: str) -> None:
        self.file(id).unlink(missing_ok=True)

    def file(self, id: str) -> Path:
        return self.folder / f"{id}.toml"


def shared(root: Path) -> RuleFolder:
    """The team's, through git."""
    return RuleFolder(root / folders.SHARED)


def drafts(root: Path) -> RuleFolder:
    """This person's proposals, until they are sent for review."""
    return RuleFolder(state.of_project(root) / "drafts")


def pulled(root: Path) -> RuleFolder:
    """The workspace's, as of the last sync."""
    return RuleFolder(link.rules_folder(root))


def memory(root: Path) -> RuleFolder:
    return RuleFolder(state.of_project(root) / "memory")


def everything(root: Path, only: Sequence[str] | None = None) -> tuple[list[Rule], list[str]]:
    """The team's rules and this person's drafts, and why any file had to be skipped."""
    found: dict[str, Rule] = {}
    troubles = []
    for each in (shared(root), drafts(root), pulled(root)):
        rules, skipped = each.load(only)
        found |= {rule.id: rule for rule in rules if rule.id not in found}
        troubles += skipped
    return list(found.values()), troubles


def locked(root: Path) -> AbstractContextManager[None]:
    """Hold it from reading a project's rules to writing them."""
    return state.project_locked(root, "rules.lock")


def read(file: Path) -> Rule:
    if file.is_symlink() or not file.is_file():
        raise Error(f"{_name(file)} is not a regular file")
    return parse(files.read_bytes(file), file)


def parse(content: bytes, file: Path) -> Rule:
    name = _name(file)
    if len(content) > RULE_BYTES:
        raise Error(f"{name} is over the limit of {RULE_BYTES // 1024} KB for a rule")
    table = files.parse_toml(content, name)
    try:
        rule = Rule.from_table({"id": file.stem, **handwritten.normalised(table)})
    except Error as error:
        raise Error(f"{name}: {error}") from None
    if rule.id != file.stem:
        raise Error(f"{name}: `id` is `{rule.id}`, which must be the file's name too")
    return rule


def is_plainly_unapproved(file: Path) -> bool:
    """Of a file that holds no valid rule: whether it says all the same that it binds nobody."""
    with suppress(Error):
        table = handwritten.normalised(files.parse_toml(files.read_bytes(file), file.name))
        return table.get("status") in ("draft", "pending", "rejected", "retired")
    return False


def _name(file: Path) -> str:
    return f"{folders.SHARED}/{file.name}" if file.parent.match(folders.SHARED) else str(file)
