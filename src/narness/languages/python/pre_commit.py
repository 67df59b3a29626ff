"""Which tools a project has pre-commit run."""

from collections.abc import Sequence
from typing import Any

from narness.api import Tree

FILE = ".pre-commit-config.yaml"
# Arguments that change how a tool reports or repairs, but not what it objects to.
NEUTRAL = frozenset(
    {
        "--check",
        "--diff",
        "--exit-non-zero-on-fix",
        "--exit-non-zero-on-format",
        "--fix",
        "--force-exclude",
        "--quiet",
        "--safe",
        "--show-fixes",
        "--unsafe-fixes",
    }
)


def runs(tree: Tree, ids: Sequence[str]) -> bool:
    """Whether one of these hooks runs with no settings of its own, which narness would not apply."""
    text = tree.text(FILE)
    if not any(each in text for each in ids):
        return False
    import yaml

    try:
        hooks = [hook for repo in yaml.safe_load(text)["repos"] for hook in repo["hooks"]]
        return any(hook["id"] in ids and _is_plain(hook) for hook in hooks)
    except (yaml.YAMLError, LookupError, TypeError, ValueError):  # pre-commit says what is wrong with it
        return False


def _is_plain(hook: dict[str, Any]) -> bool:
    options = [word for word in str(hook.get("entry", "")).split() if word.startswith("-")]
    return "files" not in hook and NEUTRAL.issuperset([*options, *hook.get("args", ())])
