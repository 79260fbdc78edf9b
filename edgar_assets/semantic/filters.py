"""What narrows a search. A chunk carries labels, and a filter becomes a condition on them."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TypeAlias

from dateutil.relativedelta import relativedelta

from edgar_assets.clock import EASTERN, Moment, instant, now
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.semantic.reports import PERIOD_KINDS
from edgar_assets.store import Store
from edgar_assets.store.snapshot import literal

Values: TypeAlias = str | int | Iterable[str | int] | None

MOST_VALUES = 10_000
EPOCH = instant("1970-01-01T00:00Z")
FIRST_DAY = date(1993, 1, 1)  # of EDGAR
TICK = timedelta(microseconds=1)
FOREVER = 2**62  # in ticks

# The SQL that labels each chunk. An Item also labels the chunks that it shares a heading with or points to.
LABELLED_CHUNKS = r"""
    with parties as (
        select accession, list('company:' || cik) as party_labels from filing_parties where cik is not null group by all
    ),
    places as (
        select accession, part, item, topic, unnest(coalesce(spans, []) || coalesce(targets, []), recursive := true)
        from filing_sections where item is not null
    ),
    items as (
        select c.document_id, c.chunk_idx,
            flatten(list(['item:' || upper(p.item), 'item:' || p.part || '-' || upper(p.item), 'item:' || p.topic]))
                as item_labels
        from filing_chunks c join places p on c.document_id = p.document_id
            and (c.char_start + c.char_end) // 2 between p.char_start and p.char_end
        group by all
    )
    select c.*, c.document_id || '|' || c.chunk_idx as id, f.company_id, f.company_name, d.type as document_type,
        d.source_url as source_document_url, f.source_url as source_filing_url,
        list_distinct(coalesce(party_labels, []) || coalesce(item_labels, []) || [
            'company:' || f.company_id,
            'item:' || upper(c.item),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y-%m-%d'),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y-%m'),
            'filed:' || strftime(timezone('America/New_York', c.filed_at), '%Y'),
            'form:' || regexp_replace(upper(f.form), '[ -]', '', 'g'),
            'type:' || regexp_replace(upper(d.type), '[ -]', '', 'g'),
            'type:' || regexp_extract(regexp_replace(upper(d.type), '[ -]', '', 'g'), '^EX\d+')
        ]) as labels
    from filing_chunks c
    join filings f using (accession)
    join documents d on d.document_id = c.document_id
    left join parties on parties.accession = c.accession
    left join items on (items.document_id, items.chunk_idx) = (c.document_id, c.chunk_idx)
"""

# Tickers are reused, and one that is in use means its present holder.
_TICKERS = (
    "select ticker, cik::varchar from tickers qualify is_current or not bool_or(is_current) over (partition by ticker)"
)

_ITEM = re.compile(
    r"(?:(?:PART\s*)?(IV|I{1,3})(?![A-Z])[\s,./-]*)?(?:ITEM\s*)?(\d{1,2}(?:\.\d\d)?)\s*\(?([A-Z]?)\)?\.?"
)


@dataclass(frozen=True)
class Filters:
    companies: Values = None
    forms: Values = None
    items: Values = None
    exhibits: Values = None
    from_date: Moment | None = None
    to_date: Moment | None = None
    as_of: Moment | None = None

    def condition(self, store: Store) -> str | None:
        """For the index. A chunk must meet every filter, and any one of a filter's values."""
        choices = {
            "company": company_ids(store, _each(self.companies)),
            "form": [_squeezed(form).removeprefix("FORM") for form in _each(self.forms)],
            "item": [_item(item) for item in _each(self.items)],
            "type": [re.sub(r"^(?:EXHIBIT|(?=[\d.]+$))", "EX", _squeezed(type)) for type in _each(self.exhibits)],
        }
        terms = [_has_label(kind, values) for kind, values in choices.items() if values]
        first, last = (_day(moment) if moment else None for moment in (self.from_date, self.to_date))
        if first and last and first > last:
            raise InputError(f"The first date, {first}, is after the last, {last}.")
        ends = [instant(end) for end in (last, self.as_of) if end is not None]  # an empty as_of is an error
        if first or ends:
            terms.append(_filed_between(first, min(ends, default=None)))
        return " and ".join(terms) or None


def _has_label(kind: str, values: Iterable[str]) -> str:
    return f"array_has_any(labels, [{', '.join(literal(f'{kind}:{value}') for value in values)}])"


def _filed_between(first: date | None, end: datetime | None) -> str:
    """Whole days are found by label, which is many times faster than a range of times. The rest is by time."""
    low, high = _micros(_midnight(first)) if first else -FOREVER, _micros(end) if end else FOREVER
    start = max(first or FIRST_DAY, FIRST_DAY)
    stop = _day(min(end or now(), now()) + TICK)  # the first day that is not wholly included
    if start >= stop:
        return f"(filed_us between {low} and {high})"
    edges = [(low, _micros(_midnight(start)) - 1), (_micros(_midnight(stop)), high)]
    terms = [f"filed_us between {left} and {right}" for left, right in edges if left <= right]
    return f"({' or '.join([_has_label('filed', _calendar(start, stop)), *terms])})"


def _calendar(day: date, stop: date) -> Iterator[str]:
    """The fewest years, months and days that make up the time from one day until another."""
    while day < stop:
        year, month = day + relativedelta(years=1), day + relativedelta(months=1)
        if (day.month, day.day) == (1, 1) and year <= stop:
            label, day = f"{day:%Y}", year
        elif day.day == 1 and month <= stop:
            label, day = f"{day:%Y-%m}", month
        else:
            label, day = day.isoformat(), day + timedelta(days=1)
        yield label


def _each(values: Values) -> list[str]:
    given = [values] if isinstance(values, str | int) else values or []
    texts = [text for value in given if (text := str(value).strip())]
    if len(texts) > MOST_VALUES:
        raise InputError(f"A filter takes up to {MOST_VALUES:,} values.")
    if odd := [text for text in texts if not text.isprintable() or len(text) > 200]:
        raise InputError(f"{odd[0][:100]!r} is not a company, form, Item or exhibit type.")
    return texts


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
    from edgar_assets.filings.items.catalog import form_named  # loads the reader, which most searches do not need

    forms = filter(None, map(form_named, [*PERIOD_KINDS, "8-K"]))
    return {item.topic for form in forms for item in form.items}


def _day(moment: Moment) -> date:
    return max(instant(moment), EPOCH).astimezone(EASTERN).date()  # year 1 would overflow


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, EASTERN)


def _micros(moment: datetime) -> int:
    return (moment - EPOCH) // TICK


def company_ids(store: Store, companies: Sequence[str]) -> list[str]:
    """From CIKs, tickers, names and company_ids."""
    ciks = {text: re.fullmatch(r"(?i)(?:cik)?\s*(\d{1,10})", text, re.ASCII) for text in companies}
    found = [str(int(cik[1])) for cik in ciks.values() if cik]
    if not (others := [text for text, cik in ciks.items() if not cik]):
        return found
    tickers: dict[str, list[str]] = {}
    for ticker, cik in store.query(_TICKERS).rows():
        tickers.setdefault(_symbol(ticker), []).append(cik)
    found += [cik for text in others for cik in tickers.get(_symbol(text), [])]
    if others := [text for text in others if _symbol(text) not in tickers]:
        names = store.query("select distinct company_id, coalesce(company_name, '') from filings order by all").rows()
        found += [_by_name(text, names, tickers) for text in others]
    return found


def _by_name(text: str, names: Sequence[tuple[str, str]], tickers: Iterable[str]) -> str:
    words = _words(text)
    exact = {id: name for id, name in names if text == id or (words and _words(name) == words)}
    matches = exact or {id: name for id, name in names if words and _words(name)[: len(words)] == words}
    if len(matches) == 1:
        return next(iter(matches))
    if matches:
        some = "; ".join(f"{name} ({id})" for id, name in list(matches.items())[:5])
        raise InputError(f"{text!r} could be several companies: {some}. Give a CIK.")
    near = difflib.get_close_matches(text.upper(), {*tickers, *(name.upper() for _, name in names)})
    hint = f"Did you mean {' or '.join(near)}?" if near else "Give a CIK, a ticker or the start of a name."
    raise NotFoundError(f"The dataset has no company {text!r}. {hint}")


def _symbol(ticker: str) -> str:
    return re.sub(r"[./ ]", "-", ticker.upper())


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold().removeprefix("the "))
