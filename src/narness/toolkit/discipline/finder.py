"""Finding the test of a source file."""

from collections.abc import Callable, Iterable
from typing import Generic

from narness.model.check import P


class TestFinder(Generic[P]):
    """How a language ties tests to source. One serves all of a run's files, and learns from each."""

    __test__ = False  # pytest would collect this class from a plugin's tests

    def __init__(self, project: P) -> None:
        self.project = project
        self._reached: dict[str, bool] = {}

    def has_logic(self, path: str) -> bool:
        """False for a file with nothing to test, such as one that only re-exports."""
        raise NotImplementedError

    def is_tested(self, path: str) -> bool:
        """Whether a test matches the file by name or reaches it by imports."""
        raise NotImplementedError

    def advice(self, path: str) -> str:
        """Where its test should go."""
        raise NotImplementedError

    def is_reached(
        self, path: str, users: Callable[[str], Iterable[str]], is_test: Callable[[str], bool]
    ) -> bool:
        """Whether a test uses a file, or a file that does. No dead end is walked twice."""
        came_from = {path: ""}
        pending = [] if path in self._reached else [path]
        for used in pending:  # grows as it is read
            for user in users(used):
                if self._reached.get(user) or is_test(user):
                    while used:
                        self._reached[used], used = True, came_from[used]
                    return True
                if user not in came_from and user not in self._reached:
                    came_from[user] = used
                    pending.append(user)
        self._reached |= dict.fromkeys(pending, False)
        return self._reached[path]
