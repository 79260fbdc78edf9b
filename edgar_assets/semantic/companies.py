"""Which companies a user means by CIKs, tickers or names."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from edgar_assets.clock import Moment
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.store import Store

_CIK = re.compile(r"(?:cik)?\s*(\d{1,10})", re.ASCII | re.IGNORECASE)
# Tickers are reused, and one that is in use means its present holder.
_TICKERS = (
    "select ticker, cik::varchar from tickers qualify is_current or not bool_or(is_current) over (partition by ticker)"
)
_HOLDERS = "select ticker, cik::varchar from tickers where is_current order by all"
_NAMES = """
    select company_id, coalesce(company_name, '') from filings
    union select company_id, coalesce(name, '') from companies order by all
"""


def company_ids(store: Store, companies: Sequence[str], as_of: Moment | None = None) -> list[str]:
    """A ticker means its holder at `as_of` if one was known, or else today's. No table is read for a CIK."""
    found = [str(int(cik[1])) for cik in map(_CIK.fullmatch, companies) if cik]
    if not (others := [text for text in companies if not _CIK.fullmatch(text)]):
        return found
    tickers = _by_ticker(_rows(store, _TICKERS)) | (ticker_holders(store, as_of) if as_of else {})
    found += [cik for text in others for cik in tickers.get(ticker_key(text), [])]
    if others := [text for text in others if ticker_key(text) not in tickers]:
        names = _rows(store, _NAMES)
        found += [_by_name(text, names, tickers) for text in others]
    return found


def ticker_holders(store: Store, as_of: Moment | None) -> dict[str, list[str]]:
    """The company_ids that had each ticker then, by `ticker_key`."""
    return _by_ticker(_rows(store, _HOLDERS, as_of))


def ticker_key(ticker: str) -> str:
    return re.sub(r"[./ ]", "-", ticker.upper())


def _by_ticker(rows: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    ciks = defaultdict(list)
    for ticker, cik in rows:
        ciks[ticker_key(ticker)].append(cik)
    return dict(ciks)


def _rows(store: Store, query: str, as_of: Moment | None = None) -> list[tuple[str, str]]:
    with store.reading(query, as_of=as_of) as db:  # not as a frame, which would make a command load Polars
        return db.execute(query).fetchall()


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


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold().removeprefix("the "))
