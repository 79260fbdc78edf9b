"""The archive header names the Items of an 8-K by title; the dissemination header numbers them."""

import re
from datetime import date

_RENUMBERED = date(2004, 8, 23)
_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})?|[0-9][A-Z](?:\.\d+)?")

# By the opening words, which stayed the same when a title was reworded.
_SINCE_RENUMBERING = {
    "entry into a material": "1.01",
    "termination of a material": "1.02",
    "bankruptcy": "1.03",
    "mine safety": "1.04",
    "material cybersecurity": "1.05",
    "cybersecurity": "1.05",
    "completion of acquisition": "2.01",
    "results of operations": "2.02",
    "creation of a direct": "2.03",
    "triggering events": "2.04",
    "cost": "2.05",
    "material impairment": "2.06",
    "notice of delisting": "3.01",
    "unregistered sales": "3.02",
    "material modification": "3.03",
    "changes in registrant": "4.01",
    "non-reliance": "4.02",
    "changes in control": "5.01",
    "departure of directors": "5.02",
    "amendments to articles": "5.03",
    "temporary suspension": "5.04",
    "amendments to the registrant": "5.05",
    "amendment to registrant": "5.05",
    "change in shell": "5.06",
    "submission of matters": "5.07",
    "shareholder": "5.08",
    "abs informational": "6.01",
    "change of servicer": "6.02",
    "change in credit": "6.03",
    "failure to make": "6.04",
    "securities act updating": "6.05",
    "static pool": "6.06",
    "regulation fd": "7.01",
    "other events": "8.01",
    "financial statements": "9.01",
}
_BEFORE_RENUMBERING = {
    "changes in control": "1",
    "acquisition or disposition": "2",
    "bankruptcy": "3",
    "changes in registrant": "4",
    "other events": "5",
    "resignation": "6",
    "financial statements": "7",
    "change in fiscal": "8",
    "regulation fd": "9",
    "amendments to the registrant": "10",
    "temporary suspension": "11",
    "results of operations": "12",
}


def item_numbers(items: list[str], filed: date | None) -> list[str]:
    """A title that is not known is left out; it stays in the header's fields."""
    titles = _BEFORE_RENUMBERING if filed and filed < _RENUMBERED else _SINCE_RENUMBERING
    numbers = (
        item if _NUMBER.fullmatch(item) else next((titles[key] for key in titles if item.lower().startswith(key)), None)
        for item in items
    )
    return list(dict.fromkeys(filter(None, numbers)))
