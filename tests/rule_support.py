import tomli_w

from hook_support import answer
from support import Repo

NO_PRINT = (
    *("Log, never print", "--reason", "stdout carries the protocol", "--language", "python"),
    *("--pattern", "print($$$)", "--bad", "print(total)", "--good", "log.info(total)"),
)


def rule_file(id, text, **fields):
    table = {"status": "approved", "text": text, **fields}
    return {f".narness/rules/{id}.toml": tomli_w.dumps(table).encode()}


def adopt(repo, *proposal):
    """Propose and approve a rule, and give its id."""
    id = answer(repo, "rules", "propose", *proposal)["id"]
    return answer(repo, "rules", "approve", id)["id"]


def clone(repo, name):
    repo.git("clone", "-q", ".", repo.root.parent / name)
    other = Repo(repo.root.parent / name)
    other.git("config", "user.name", name)
    return other
