"""What narrows a search: filters as users write them, and the condition on chunks that they become."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

from edgar_assets.clock import EASTERN, Moment, instant
from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError
from edgar_assets.filings.items.catalog import form_named
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.store import Store
from edgar_assets.user_values import Values, as_list, code_key

EPOCH = instant("1970-01-01T00:00Z")
MICROSECOND = timedelta(microseconds=1)  # the index counts time in these, from the epoch

_LIST_ITEM = r"(?i)(?:\s*part\s+[iv]+\s*,)?[^,]+"  # commas separate values, except in "Part I, Item 2"
_ITEM = re.compile(
    r"(?:(?:PART\s*)?(IV|I{1,3})(?![A-Z])[\s,./-]*)?(?:ITEM\s*)?(\d{1,2}(?:\.\d\d)?)\s*\(?([A-Z]?)\)?\.?"
)


@dataclass(frozen=True)
class Condition:
    labels: Sequence[Sequence[str]] = ()  # a chunk must have one label from each list; see `labels.py`
    earliest: int | None = None  # filing times, in microseconds, both included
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
            "company": CompanyFinder(Dataset.at(store, self.as_of), also_in="filing_parties").find_all(self.companies),
            "form": [code_key(form) for form in as_list(self.forms, _LIST_ITEM)],
            "item": [_item(item) for item in as_list(self.items, _LIST_ITEM)],
            "type": [_exhibit(type) for type in as_list(self.exhibits, _LIST_ITEM)],
        }
        labels = [[f"{kind}:{value}" for value in values] for kind, values in choices.items() if values]
        first, last = (
            eastern_day(max(to_micros(moment), 0)) if moment else None for moment in (self.from_date, self.to_date)
        )
        if first and last and first > last:
            raise InputError(f"The first date, {first}, is after the last, {last}.")
        ends = [to_micros(end) for end in (last, self.as_of) if end is not None]  # an empty as_of is an error
        return Condition(labels, midnight_micros(first) if first else None, min(ends, default=None))


def to_micros(moment: Moment) -> int:
    return (instant(moment) - EPOCH) // MICROSECOND


def eastern_day(micros: int) -> date:
    return (EPOCH + micros * MICROSECOND).astimezone(EASTERN).date()


def midnight_micros(day: date) -> int:
    return to_micros(datetime.combine(day, time.min, EASTERN))


def _exhibit(type: str) -> str:
    """Exhibit 99 and 99 both mean EX-99."""
    return re.sub(r"^(?:EXHIBIT|(?=[\d.]+$))", "EX", code_key(type))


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
