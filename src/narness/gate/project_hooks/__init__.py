"""The project's own pre-commit hooks, run on work that is not committed yet."""

import os
from collections.abc import Container

from narness.gate.context import Context

CONFIG = ".pre-commit-config.yaml"
CHECKPOINT = "lint"
TOOL = "pre-commit"  # in reports, whichever runner serves
INSIDE = "NARNESS_IN_PROJECT_HOOK"  # tells a narness that some hook's script starts to do nothing


def are_due(context: Context, checkpoints: Container[str]) -> bool:
    """At a commit, at a push and in CI the hooks are left to their own runner, so that none runs twice."""
    request = context.request
    return bool(
        context.base
        and (context.tree.exists(CONFIG) or CONFIG in context.base.edits)
        and CHECKPOINT in checkpoints
        and context.config.pre_commit_hooks
        and context.config.checkpoints[CHECKPOINT].enabled is not False
        and context.touched
        and request.project_hooks
        and request.scope.is_work_tree
        and not (request.scope.base or request.shard or request.language or request.trying)
        and not {"PRE_COMMIT", "GIT_INDEX_FILE"} & os.environ.keys()
    )
