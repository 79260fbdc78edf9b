"""What `sql --as-of` says of tickers that were not known yet, for which a query finds nothing and gives no error."""

import re
from collections.abc import Iterator

import duckdb

from edgar_assets.dataset import Dataset

_MAX_NAMED = 5
_TICKER_COLUMN = re.compile(r'"?tickers?\b', re.IGNORECASE)
_TICKER_TEXT = re.compile(r"'([A-Za-z]{1,6}(?:[-.][A-Za-z]{1,3})?)'")
_NEW_CONDITION = re.compile(r"(?:select|from|join|on|where|and|or|having|qualify|then|group|order)\b", re.IGNORECASE)
_HOLDERS = "select ticker, cik, name from tickers where is_current and list_contains(?, ticker) order by all"
_KNOWN = "select ticker from tickers where list_contains(?, ticker)"
_WITH_TICKER = "select company_id from companies where ticker is not null"
_WITHOUT_TICKER = "select company_id from companies where ticker is null"


def ticker_notes(data: Dataset, query: str) -> list[str]:
    """Of the tickers that the query names or, if it uses the column and names none, of the companies that lack one."""
    words = set(re.findall(r"\w+", query.lower()))
    if not words & {"companies", "tickers"} or not words & {"ticker", "tickers"}:
        return []
    if named := list(dict.fromkeys(_named_tickers(query))):
        return _not_yet_known(data, named)
    lacking = set(data.rows(_WITHOUT_TICKER)) & set(data.today.rows(_WITH_TICKER))
    note = f"At that time no ticker was known for {len(lacking):,} of the companies that have one now. Use cik."
    return [note] if lacking else []


def _named_tickers(query: str) -> Iterator[str]:
    """The strings that stand in one condition with a ticker column."""
    text, conditions = query.encode(), [list[str]()]  # the tokens' offsets count bytes
    starts = [start for start, _ in duckdb.tokenize(query)]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        if _NEW_CONDITION.match(token := text[start:end].decode()):
            conditions.append([])
        conditions[-1].append(token)
    for tokens in conditions:
        if any(map(_TICKER_COLUMN.match, tokens)):
            yield from (found[1].upper() for found in map(_TICKER_TEXT.match, tokens) if found)


def _not_yet_known(data: Dataset, named: list[str]) -> list[str]:
    known = {ticker for (ticker,) in data.rows(_KNOWN, tuple(named))}
    if not (unknown := [ticker for ticker in named if ticker not in known]):
        return []
    holders = {
        ticker: f"It now belongs to {name or 'one company'}: select that by cik = {cik}."
        for ticker, cik, name in data.today.rows(_HOLDERS, tuple(unknown))
    }
    notes = [
        f"The ticker {ticker} was not known{data.as_of_phrase}. {holders.get(ticker, 'No company here has it now.')}"
        for ticker in unknown[:_MAX_NAMED]
    ]
    more = unknown[_MAX_NAMED:]
    return [*notes, f"Nor were these: {', '.join(more)}."] if more else notes
