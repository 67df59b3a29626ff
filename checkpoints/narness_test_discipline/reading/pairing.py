"""Following each test of the base through renames, moves, merges, splits and parametrisation."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from narness.api import CHECKING_NAME, Job, P, Pair, Reader, Test
from narness_test_discipline.reading.code import called_by
from narness_test_discipline.reading.neighbours import Neighbours
from narness_test_discipline.reading.strength import identity, is_loosened, missing, weigh, weight

ALIKE = 0.6  # the share of phrases that a rewritten test has in common with the original
SURELY_ALIKE = 0.95  # a test that kept its name gets ALIKE added to its share
MERGED = 0.7  # the share of a test's words that are in the test that it was merged into
RELATED = 0.5  # the share of a test's calls that another makes, to count as a test of the same code


@dataclass(eq=False)
class Entry:
    test: Test
    file: str  # the path after the change

    @cached_property
    def phrases(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(self.test.body))

    @cached_property
    def words(self) -> frozenset[str]:
        spaced = " ".join((*self.test.body, *self.test.cases, *self.test.names))
        return frozenset("".join(each if each.isalnum() or each == "_" else " " for each in spaced).split())

    @property
    def setting(self) -> Hashable:
        """Equal for two tests that do the same with the same helpers and fixtures."""
        return self.file, self.test.name.rpartition("::")[0], self.test.body, self.test.names

    @cached_property
    def called(self) -> frozenset[str]:
        return called_by(self.test) & self.test.names


Key = Callable[[Entry], Hashable]
SURE_KEYS: tuple[Key, ...] = (
    lambda each: (each.file, each.test.name, each.test.body),
    lambda each: (each.file, each.test.name),
    lambda each: (each.test.function, each.test.body),
    lambda each: (each.file, each.test.body) if each.test.assertions else each,
    lambda each: each.test.body if each.test.assertions else each,
)


def pair(job: Job[P], reader: Reader[P]) -> list[Pair]:
    """One Pair for each test that the base has in the files that the change touches."""
    olds, news = _read(job, reader)
    successors: dict[Entry, Entry] = {}
    for key in SURE_KEYS:
        _match_by(key, olds, news, successors)
    kept = {new for old, new in successors.items() if old.test.body == new.test.body and not new.test.cases}
    running = [new for new in news if new.test.collected]
    taken = set(successors.values())
    fresh = [new for new in running if new not in taken]
    _match_alike(olds, fresh, successors, SURELY_ALIKE)
    sure = set(successors)
    _match_alike(olds, fresh, successors, ALIKE)
    rewritten = Neighbours([new for new in running if new not in kept], lambda each: each.words)
    asserting = Neighbours(fresh, lambda each: map(identity, each.test.checks))

    duplicates = {new.setting: new for new in kept if weight(new.test)}
    surplus = {new: weight(new.test) for new in running}  # what each asks beyond its predecessor
    surplus |= {new: weight(new.test) - weight(old.test) for old, new in successors.items()}

    has_grown = sum(weight(new.test) for new in running) >= sum(weight(old.test) for old in olds)

    pairs = []
    for index, old in enumerate(olds):
        if not old.test.collected:
            continue
        place = index / len(olds)
        duplicate = None if old.test.cases else duplicates.get(old.setting)
        successor = successors.get(old) or duplicate or _merged_into(old, rewritten.of(old, place))
        parts = _successor_parts(old.test, successor, asserting.of(old, place)) if successor else ()
        found = weigh(old.test, list(parts), certain=old in sure)
        lost_a_case = found.was.startswith("the case ")
        if found.verdict in ("gone", "asserts less") and not (lost_a_case or is_loosened(found)):
            loss = -surplus[successor] if successor and old in successors else weight(old.test)
            is_made_up = _make_up(old, loss, rewritten.of(old, place), surplus)
            found = replace(found, made_up_for=is_made_up, outweighed=has_grown)
        pairs.append(found)
    return pairs


def _make_up(old: Entry, loss: int, candidates: Sequence[Entry], surplus: dict[Entry, int]) -> bool:
    """Whether tests of the same code gained as much as this one lost. If so, that surplus is used up."""
    subjects = {word for word in old.called if not CHECKING_NAME.search(word)}
    related = [
        new for new in candidates if surplus[new] > 0 and len(subjects & new.called) > RELATED * len(subjects)
    ]
    if not weight(old.test) or sum(surplus[new] for new in related) < loss:
        return False
    for new in related:
        taken = max(min(surplus[new], loss), 0)
        surplus[new], loss = surplus[new] - taken, loss - taken
    return True


def _read(job: Job[P], reader: Reader[P]) -> tuple[list[Entry], list[Entry]]:
    project = job.project
    olds, news = [], []
    for path, edit in (job.change or {}).items():
        before = edit.old_path if edit.old_path and project.speaks(edit.old_path) else None
        had = reader.read(project, before, edit.before) if before else ()
        has = reader.read(project, path, edit.after) if project.speaks(path) and not edit.deleted else ()
        if len(has) < len(had) and not reader.parses(project, path, edit.after):
            job.notes.append(f"{path} does not parse, so its tests were not compared")
        else:
            olds += [Entry(test, path) for test in had]
            news += [Entry(test, path) for test in has]
    return olds, news


def _match_by(key: Key, olds: Sequence[Entry], news: Sequence[Entry], successors: dict[Entry, Entry]) -> None:
    taken = set(successors.values())
    waiting: dict[Hashable, deque[Entry]] = defaultdict(deque)
    for new in sorted(news, key=lambda each: bool(each.test.disabled)):
        if new not in taken:
            waiting[key(new)].append(new)
    for old in olds:
        if old not in successors and (queue := waiting[key(old)]):
            successors[old] = queue.popleft()


def _match_alike(
    olds: Sequence[Entry], news: Sequence[Entry], successors: dict[Entry, Entry], least: float
) -> None:
    def likeness(old: Entry, new: Entry) -> float:
        shared = 2 * len(old.phrases & new.phrases) / (len(old.phrases) + len(new.phrases) or 1)
        return shared + (ALIKE if old.test.function == new.test.function else 0)

    taken = set(successors.values())
    left = [old for old in olds if old not in successors]
    free = Neighbours(
        [new for new in news if new not in taken], lambda each: [each.test.function, *each.phrases]
    )
    scored = (
        (likeness(old, new), old, new)
        for index, old in enumerate(left)
        for new in free.of(old, index / len(left))
    )
    for _, old, new in sorted((each for each in scored if each[0] >= least), key=lambda each: -each[0]):
        if old not in successors and new not in taken:
            successors[old] = new
            taken.add(new)


def _merged_into(old: Entry, candidates: Sequence[Entry]) -> Entry | None:
    """Returns the test that this one became part of, as more statements or as a parameter case."""
    best = max(candidates, key=lambda new: len(old.words & new.words), default=None)
    if not best or len(old.words & best.words) < MERGED * len(old.words):
        return None
    numbers = {word for word in old.words if word[0].isdigit()}
    return best if old.called | numbers <= best.words else None


def _successor_parts(old: Test, successor: Entry, fresh: Sequence[Entry]) -> Iterator[Test]:
    """Yields the successor, and then the new tests that hold assertions which it lost."""
    yield successor.test
    lost = missing(old.checks, successor.test.checks)
    for new in fresh if lost else ():
        is_candidate = new is not successor and not new.test.disabled
        if is_candidate and (rest := missing(lost, new.test.checks)) != lost:
            lost = rest
            yield new.test
