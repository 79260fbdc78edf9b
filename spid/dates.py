"""Reads dates as filings word them, from "June 5, 2024" to "early next year"."""

import calendar
import re
from datetime import date

from spid.records import Period

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_PARTS = {
    "first quarter": (1, 3), "second quarter": (4, 6), "third quarter": (7, 9), "fourth quarter": (10, 12),
    "last quarter": (10, 12), "q1": (1, 3), "q2": (4, 6), "q3": (7, 9), "q4": (10, 12), "first half": (1, 6),
    "second half": (7, 12), "latter half": (7, 12), "early": (1, 4), "beginning": (1, 3), "mid": (5, 8),
    "middle": (5, 8), "late": (9, 12), "end": (10, 12), "year-end": (10, 12), "spring": (3, 5), "summer": (6, 8),
    "fall": (9, 11), "autumn": (9, 11),
    **{month.lower(): (number, number) for number, month in enumerate(MONTHS, 1)},
}  # fmt: skip
_YEARS_AHEAD = {"last": -1, "this": 0, "the current": 0, "next": 1, "the coming": 1}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "twelve": 12, "eighteen": 18}
DATE = re.compile(
    rf"\b(?:(?P<part>{'|'.join(_PARTS)})(?: (?P<day>\d\d?),?)?(?: of)?[ -](?:the )?)?"
    r"(?P<fiscal>(?:fiscal|FY)(?: year)? ?|calendar(?: year)? )?"
    rf"(?:(?<![$\d,.])(?P<year>(?:19|20)\d\d)(?![,.]?\d)|(?P<relative>{'|'.join(_YEARS_AHEAD)}) (?:fiscal )?year)\b"
    rf"|\b(?:within|in|over) (?:the next )?(?P<count>{'|'.join(_COUNTS)}|\d\d?) (?P<span>month|year)s?\b",
    re.IGNORECASE,
)


def _months(first: int, last: int) -> Period:
    """From the start of one month to the end of another, each counted from January of year 0."""
    year, month = divmod(last, 12)
    return Period(date(first // 12, first % 12 + 1, 1), date(year, month + 1, calendar.monthrange(year, month + 1)[1]))


def read_period(text: str, today: date | None, fiscal_year_end: int = 12) -> Period | None:
    """The first date in `text`. `today` is the filing's date, without which "next year" means nothing.

    A fiscal year is taken to end in the calendar year that names it, in the month `fiscal_year_end`. One that ends in
    January or February is as often named for the year in which it starts, so its period spans both readings.
    """
    match = DATE.search(text)
    if match is None:
        return None
    if match["span"]:
        if today is None:
            return None
        count = _COUNTS.get(match["count"].lower()) or int(match["count"])
        month = today.year * 12 + today.month - 1
        return _months(month, month + count * (12 if match["span"].lower() == "year" else 1))

    part = (match["part"] or "").lower()
    is_fiscal = bool(re.search("fiscal|fy", match[0], re.IGNORECASE)) and part.title() not in MONTHS
    shift = fiscal_year_end - 12 if is_fiscal else 0
    if match["year"]:
        year = int(match["year"])
    elif today is None:
        return None
    else:
        year = (today.year * 12 + today.month - 1 - shift) // 12 + _YEARS_AHEAD[match["relative"].lower()]
    first, last = _PARTS.get(part, (1, 12))
    extra_months = 12 if is_fiscal and match["year"] and fiscal_year_end <= 2 else 0
    period = _months(year * 12 + first - 1 + shift, year * 12 + last - 1 + shift + extra_months)
    if match["day"] and first == last and 1 <= int(match["day"]) <= period.last.day:
        day = period.first.replace(day=int(match["day"]))
        return Period(day, day)
    return period
