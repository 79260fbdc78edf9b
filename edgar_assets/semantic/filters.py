"""What narrows a search: filters as users write them, and the condition on a chunk that they come to."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TypeAlias

from edgar_assets.clock import EASTERN, Moment, instant
from edgar_assets.errors import InputError
from edgar_assets.filings.items.catalog import form_named
from edgar_assets.semantic.companies import company_ids
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.store import Store

Values: TypeAlias = str | int | Iterable[str | int] | None

MOST_VALUES = 10_000
EPOCH = instant("1970-01-01T00:00Z")
TICK = timedelta(microseconds=1)  # the index counts time in these, from the epoch

_ITEM = re.compile(
    r"(?:(?:PART\s*)?(IV|I{1,3})(?![A-Z])[\s,./-]*)?(?:ITEM\s*)?(\d{1,2}(?:\.\d\d)?)\s*\(?([A-Z]?)\)?\.?"
)


@dataclass(frozen=True)
class Condition:
    labels: Sequence[Sequence[str]] = ()  # a chunk must have one label from each list; see `labels.py`
    earliest: int | None = None  # filing times, in ticks, both included
    latest: int | None = None

    @property
    def has_dates(self) -> bool:
        return self.earliest is not None or self.latest is not None


@dataclass(frozen=True)
class Filters:
    companies: Values = None
    forms: Values = None
    items: Values = None
    exhibits: Values = None
    from_date: Moment | None = None
    to_date: Moment | None = None
    as_of: Moment | None = None

    def condition(self, store: Store) -> Condition:
        choices = {
            "company": company_ids(store, _each(self.companies), self.as_of),
            "form": [_squeezed(form).removeprefix("FORM") for form in _listed(self.forms)],
            "item": [_item(item) for item in _listed(self.items)],
            "type": [_exhibit(type) for type in _listed(self.exhibits)],
        }
        labels = [[f"{kind}:{value}" for value in values] for kind, values in choices.items() if values]
        first, last = (day_at(max(ticks(moment), 0)) if moment else None for moment in (self.from_date, self.to_date))
        if first and last and first > last:
            raise InputError(f"The first date, {first}, is after the last, {last}.")
        ends = [ticks(end) for end in (last, self.as_of) if end is not None]  # an empty as_of is an error
        return Condition(labels, midnight(first) if first else None, min(ends, default=None))


def ticks(moment: Moment) -> int:
    return (instant(moment) - EPOCH) // TICK


def day_at(ticks: int) -> date:
    return (EPOCH + ticks * TICK).astimezone(EASTERN).date()


def midnight(day: date) -> int:
    return ticks(datetime.combine(day, time.min, EASTERN))


def _each(values: Values) -> list[str]:
    given = [values] if isinstance(values, str | int) else values or []
    texts = [text for value in given if (text := str(value).strip())]
    if len(texts) > MOST_VALUES:
        raise InputError(f"A filter takes up to {MOST_VALUES:,} values.")
    if odd := [text for text in texts if not text.isprintable() or len(text) > 200]:
        raise InputError(f"{odd[0][:100]!r} is not a company, form, Item or exhibit type.")
    return texts


def _listed(values: Values) -> list[str]:
    """Commas part values too, except in "Part I, Item 2"."""
    return _each(part for text in _each(values) for part in re.findall(r"(?i)(?:\s*part\s+[iv]+\s*,)?[^,]+", text))


def _exhibit(type: str) -> str:
    """Exhibit 99 and 99 both mean EX-99."""
    return re.sub(r"^(?:EXHIBIT|(?=[\d.]+$))", "EX", _squeezed(type))


def _squeezed(name: str) -> str:
    return re.sub("[ -]", "", name.upper())


def _item(text: str) -> str:
    if found := _ITEM.fullmatch(text.upper()):
        part, number, letter = found.groups()
        return (f"{part}-" if part else "") + number.lstrip("0") + letter
    if (topic := re.sub("[ -]", "_", text.lower())) in _topics():
        return topic
    near = " or ".join(difflib.get_close_matches(topic, _topics(), cutoff=0.45)) or "risk_factors"
    raise InputError(f"{text!r} is not an Item. Write 1A, 2.02, II-1A for one Part's, or a topic such as {near}.")


@cache
def _topics() -> set[str]:
    forms = filter(None, map(form_named, [*PERIOD_KINDS, "8-K"]))
    return {item.topic for form in forms for item in form.items}
