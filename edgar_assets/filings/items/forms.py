"""The records for an Item and for a form's list of Items. The lists themselves are in `catalog`."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache

Rank = tuple[str, float, str]


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    part: str | None
    number: str
    topic: str
    title: str
    title_pattern: str  # a pattern for how filers open the title, in the form that `normalize_title` gives
    since: date = date.min
    until: date = date.max

    def matches_title(self, words: str) -> bool:
        return _compiled(self.title_pattern).match(words) is not None

    def in_force(self, day: date | None) -> bool:
        return self.until == date.max if day is None else self.since <= day < self.until


@dataclass(slots=True)
class Form:
    name: str
    items: tuple[Item, ...]
    by_number: dict[str, list[Item]] = field(init=False)  # what each number has meant
    _ranks: dict[Item, Rank] = field(init=False)

    def __post_init__(self) -> None:
        self.by_number, self._ranks = {}, {}
        for item in self.items:
            self.by_number.setdefault(item.number, []).append(item)
            part = (item.part or "") if self.name == "10-Q" else ""
            self._ranks[item] = part, float(item.number.rstrip("ABCDEFGHIJK")), item.number

    def rank(self, item: Item) -> Rank:
        """A key that sorts Items in the form's order. Items of different years with one number are equal."""
        return self._ranks[item]


@cache
def _compiled(title_pattern: str) -> re.Pattern[str]:
    return re.compile(title_pattern)
