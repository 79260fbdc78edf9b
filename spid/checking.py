"""Checks a backend's claims against the window that it read, and parses their amounts, dates and places."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from spid.dates import read_period
from spid.names import short_name
from spid.places import Gazetteer
from spid.quantities import MONEY, read_capacity, read_money
from spid.records import Claim, Mention, Money, Rejection, Window
from spid.taxonomy import STATUSES, Taxonomy
from spid.text import strip_markdown

CHECKS_VERSION = 3  # raise it when checks, or the reading of amounts, dates and places, change

_NOT_FOUND = "not in the source"
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[$€£¥%]")
_MIN_QUOTE_WORDS = 4
_MAX_AGE_YEARS = 4
_TIME_TO_FILE = timedelta(days=105)  # the latest deadline for a report, with its extension
_COPIED_FIELDS = ("name", "subject", "location", "capacity", "start", "completion")
_AMOUNT_FIELDS = ("total_cost", "spent_to_date")
_LIST_FIELDS = ("partners", "technologies")


@lru_cache(maxsize=32)
def _normalize(text: str) -> str:
    """The words and figures alone, so that spacing, case, markup and the shape of quotes make no difference."""
    return f" {' '.join(_WORD.findall(strip_markdown(text).lower()))} "


def locate(quote: str, source: str) -> tuple[int, int] | None:
    """Where `source` has the words and figures of `quote`, in order and unbroken."""
    wanted = _normalize(quote)
    if wanted.count(" ") <= _MIN_QUOTE_WORDS and wanted != _normalize(source):
        return None
    start = source.find(quote)
    if start >= 0 and quote.endswith(".") and not source[start + len(quote) :][:1].isdigit():
        return start, start + len(quote)
    words = list(_WORD.finditer(source.replace("<br>", "    ")))
    joined = f" {' '.join(word[0].lower() for word in words)} "
    if (position := joined.find(wanted)) < 0:
        return None
    first = joined.count(" ", 0, position)
    end = words[first + wanted.count(" ") - 2].end()
    while end < len(source) and source[end] in '.)”"' and source[end] in quote[-3:]:
        end += 1
    return words[first].start(), end


@dataclass(frozen=True)
class Checker:
    """Checks one filing's claims. It reads relative dates, so that a backend's reply need not depend on the filing."""

    taxonomy: Taxonomy
    gazetteer: Gazetteer
    filed: date | None = None
    fiscal_year_end: int = 12
    period_end: date | None = None  # tells past from future in a filing with no date

    @property
    def _latest_filing_date(self) -> date | None:
        return self.filed or (self.period_end and self.period_end + _TIME_TO_FILE)

    def check(self, window: Window, claims: Iterable[Claim]) -> tuple[list[Mention], list[Rejection]]:
        """A claim whose quote is not in the window is rejected. Any other unsupported field is dropped from it."""
        mentions: dict[object, Mention] = {}
        rejections: list[Rejection] = []
        for claim in claims:
            if (span := locate(claim.quote, window.text)) is None:
                field, reason = "quote", _NOT_FOUND
            elif claim.project_type not in self.taxonomy.types:
                field, reason = "project_type", "not in the taxonomy"
            elif self._is_old_opening(claim):
                field, reason = "completion", "finished long before the filing"
            elif not (kept := _drop_unsupported_fields(claim, window, rejections)).is_identified:
                field, reason = "quote", "no name, place, counterparty or amount"
            else:
                key = span, kept.project_type, kept.name, kept.location, kept.subject
                mentions.setdefault(key, self._mention(window, kept, *span))
                continue
            rejections.append(Rejection(claim.quote, field, getattr(claim, field), reason))
        return list(mentions.values()), rejections

    def _is_old_opening(self, claim: Claim) -> bool:
        """Whether it is like "Our first store opened in 1958", mere history. An old deal or closure still counts."""
        if claim.status != "completed" or claim.project_type != "new_facility" or not self._latest_filing_date:
            return False
        completion = read_period(claim.completion or "", self.filed)
        return completion is not None and self._latest_filing_date.year - completion.last.year > _MAX_AGE_YEARS

    def _mention(self, window: Window, claim: Claim, start: int, end: int) -> Mention:
        completion = read_period(claim.completion or "", self.filed, self.fiscal_year_end)
        is_future = completion and self._latest_filing_date and completion.first > self._latest_filing_date
        status = "planned" if claim.status == "completed" and is_future else claim.status
        return Mention(
            claim=replace(claim, quote=window.text[start:end], status=status),
            document_id=window.document_id,
            start=window.start + start,
            end=window.start + end,
            short_name=short_name(claim.name, strip_markdown(window.text)) if claim.name else None,
            place=self.gazetteer.read(claim.location) if claim.location else None,
            total_cost=read_money(claim.total_cost or "", window.scale),
            spent_to_date=read_money(claim.spent_to_date or "", window.scale),
            capacity=read_capacity(claim.capacity or ""),
            started=read_period(claim.start or "", self.filed, self.fiscal_year_end),
            completion=completion,
        )


def _drop_unsupported_fields(claim: Claim, window: Window, rejections: list[Rejection]) -> Claim:
    source = _normalize(f"{window.heading or ''} {window.text}")

    def is_supported(name: str, value: str | None) -> bool:
        if not (value and value.strip()):
            return False
        problem = _amount_problem(value, window) if name in _AMOUNT_FIELDS else None
        if problem := problem or (None if _normalize(value) in source else _NOT_FOUND):
            rejections.append(Rejection(claim.quote, name, value, problem))
        return not problem

    kept = replace(claim, status=claim.status if claim.status in STATUSES else "unknown")
    for name in (*_COPIED_FIELDS, *_AMOUNT_FIELDS):
        value = getattr(claim, name)
        setattr(kept, name, strip_markdown(value) if is_supported(name, value) else None)
    for name in _LIST_FIELDS:
        supported = (strip_markdown(each) for each in getattr(claim, name) if is_supported(name, each))
        setattr(kept, name, tuple(dict.fromkeys(supported)))
    return kept


def _amount_problem(value: str, window: Window) -> str | None:
    """Amounts are compared as values, so that "$1.1" cut from "$1.1 billion", or "$" put for "C$", does not pass."""
    claimed = read_money(strip_markdown(value), window.scale)
    if claimed is None:
        return "not an amount with a known currency and scale"
    stated: set[Money | None] = set()
    for match in MONEY.finditer(strip_markdown(window.text)):
        stated.add(read_money(match[0], window.scale))
        if match["high"]:
            upper_end = f"{match['high_sign'] or match['sign']}{match['high']} {match['scale']}"
            stated.add(read_money(upper_end, window.scale))
    return None if claimed in stated else _NOT_FOUND
