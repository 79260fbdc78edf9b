"""What an Item and a form's list of them are. The lists themselves are in `catalog`."""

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
    wording: str  # a pattern for how filers open the title, in the form that `plain` gives
    since: date = date.min
    until: date = date.max

    def is_titled(self, words: str) -> bool:
        return _compiled(self.wording).match(words) is not None

    def in_force(self, day: date | None) -> bool:
        return self.until == date.max if day is None else self.since <= day < self.until


@dataclass(slots=True)
class Form:
    name: str
    items: tuple[Item, ...]
    meanings: dict[str, list[Item]] = field(init=False)  # by number
    _ranks: dict[Item, Rank] = field(init=False)

    def __post_init__(self) -> None:
        self.meanings, self._ranks = {}, {}
        for item in self.items:
            self.meanings.setdefault(item.number, []).append(item)
            part = (item.part or "") if self.name == "10-Q" else ""
            self._ranks[item] = part, float(item.number.rstrip("ABCDEFGHIJK")), item.number

    def rank(self, item: Item) -> Rank:
        """Sorts Items in the form's order; the meanings of one number are equal."""
        return self._ranks[item]


@cache
def _compiled(wording: str) -> re.Pattern[str]:
    return re.compile(wording)
