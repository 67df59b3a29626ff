"""The shape of `[trim]`. A hook loads it after every command, with no time to import dataclasses."""

from typing import NamedTuple


class Filter(NamedTuple):
    """What is known of one kind of output. Each pattern is a regex, sought in a line."""

    id: str
    command: str = ""
    opening: str = ""  # tells the output by its first line, whatever the command
    keep: tuple[str, ...] = ()
    strip: tuple[str, ...] = ()
    begin: str = ""  # opens a block that is kept whole
    end: str = ""
    content: bool = False  # every line counts, up to the ceiling
    fold: bool = True

    def __post_init__(self) -> None:
        if not (self.command or self.opening):
            raise ValueError(f"`{self.id}` needs a `command` or an `opening`")
        if bool(self.begin) != bool(self.end):
            raise ValueError(f"`{self.id}` needs both `begin` and `end`, or neither")

    @property
    def patterns(self) -> list[str]:
        return list(filter(None, (self.command, self.opening, *self.keep, *self.strip, self.begin, self.end)))


class Trim(NamedTuple):
    """Sizes are in characters."""

    enabled: bool = False
    threshold: int = 3000
    head: int = 1200
    tail: int = 800
    ceiling: int = 20000
    filters: tuple[Filter, ...] = ()

    def __post_init__(self) -> None:
        if min(self.threshold, self.head, self.tail) < 0:
            raise ValueError("`threshold`, `head` and `tail` must be 0 or more")
        if not self.head + self.tail <= self.ceiling <= 1_000_000:
            raise ValueError("`ceiling` must be at least `head` plus `tail`, and at most 1000000")
