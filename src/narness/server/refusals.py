"""Errors with a status of their own. Any other Error is the request's fault, and answers 422."""

from narness.rules.lifecycle import Conflict
from narness.system.errors import Error


class Forbidden(Error):
    pass


class Missing(Error):
    pass


class Full(Error):
    """A limit is reached. The same request may succeed later."""


def status_of(error: Error) -> int:
    statuses = {Forbidden: 403, Missing: 404, Conflict: 409, Full: 429}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 422)
