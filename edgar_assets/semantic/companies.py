"""Which companies a user means by CIKs, tickers or names."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.store import Store

_CIK = re.compile(r"(?:cik)?\s*(\d{1,10})", re.ASCII | re.IGNORECASE)
# Tickers are reused, and one that is in use means its present holder.
_TICKERS = (
    "select ticker, cik::varchar from tickers qualify is_current or not bool_or(is_current) over (partition by ticker)"
)
_NAMES = """
    select company_id, coalesce(company_name, '') from filings
    union select company_id, coalesce(name, '') from companies order by all
"""


def company_ids(store: Store, companies: Sequence[str]) -> list[str]:
    """The tables are read only for what is not a CIK."""
    found = [str(int(cik[1])) for cik in map(_CIK.fullmatch, companies) if cik]
    if not (others := [text for text in companies if not _CIK.fullmatch(text)]):
        return found
    tickers = defaultdict(list)
    for ticker, cik in _rows(store, _TICKERS):
        tickers[_symbol(ticker)].append(cik)
    found += [cik for text in others for cik in tickers.get(_symbol(text), [])]
    if others := [text for text in others if _symbol(text) not in tickers]:
        names = _rows(store, _NAMES)
        found += [_by_name(text, names, tickers) for text in others]
    return found


def _rows(store: Store, query: str) -> list[tuple[str, str]]:
    with store.reading(query) as db:  # not as a frame, which would make a command load Polars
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


def _symbol(ticker: str) -> str:
    return re.sub(r"[./ ]", "-", ticker.upper())


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold().removeprefix("the "))
