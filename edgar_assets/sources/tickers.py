"""The SEC's list of tickers, and how the ways that people write a ticker or a CIK are matched to it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from edgar_assets.errors import BadReplyError, InputError, MissingAtSourceError
from edgar_assets.sources.sec import Reply, Sec
from edgar_assets.store import Extract

PATH = "/files/company_tickers.json"
EXCHANGE_PATH = "/files/company_tickers_exchange.json"

_CIK = re.compile(r"(?i)'?(?:CIK[\s:-]*)?([0-9]{1,10}|[0-9]{1,3}(?:[,.\s'][0-9]{3}){1,2})(?:[.,]00?)?")
_DECORATION = re.compile(r"^\$|^(?:NYSE|NASDAQ|AMEX)[A-Z ]*:\s*| US(?: EQUITY)?$")
_SEPARATORS = re.compile(r"[\s./_–-]+")


class ListedTicker(NamedTuple):
    ticker: str
    cik: int
    name: str


class _Entry(BaseModel):
    cik: int = Field(validation_alias=AliasChoices("cik_str", "cik"))
    ticker: str | None
    name: str = Field(validation_alias=AliasChoices("title", "name"))


def get_tickers(sec: Sec, held: Extract | None) -> Reply[list[ListedTicker]] | None:
    """None if `held` is current. The SEC publishes the list in two layouts, and either will do."""

    def get(path: str) -> Reply[list[ListedTicker]] | None:
        return sec.get_if_changed(path, read_tickers, held if held and held.url == sec.url(path) else None)

    try:
        return get(PATH)
    except MissingAtSourceError:
        with suppress(MissingAtSourceError):
            return get(EXCHANGE_PATH)
        raise


def read_tickers(body: bytes) -> list[ListedTicker]:
    try:
        match json.loads(body):
            case {"fields": fields, "data": data}:
                rows = [dict(zip(fields, row, strict=True)) for row in data]
            case numbered:
                rows = list(dict(numbered).values())
        entries = TypeAdapter(list[_Entry]).validate_python(rows)
    except (ValueError, TypeError):
        entries = []
    if not entries:
        raise BadReplyError("The reply is not the SEC's list of tickers.")
    return [ListedTicker(entry.ticker, entry.cik, entry.name) for entry in entries if entry.ticker]


def as_cik(text: str) -> int | None:
    match = _CIK.fullmatch(text.strip())
    return int(re.sub(r"\D", "", match[1])) if match else None


def spelled_as_sec(ticker: str) -> str:
    """BRK.B, brk/b and BRK B are all BRK-B."""
    return _SEPARATORS.sub("-", _DECORATION.sub("", ticker.strip().upper()))


class TickerIndex:
    """Finds the company that has or had a ticker, however the ticker is written."""

    def __init__(self, current: Iterable[ListedTicker], former: Iterable[ListedTicker] = ()) -> None:
        self._exact = {spelled_as_sec(each.ticker): each for each in (*former, *current)}
        self._loose: dict[str, list[ListedTicker]] = defaultdict(list)
        for ticker, each in self._exact.items():
            self._loose[ticker.replace("-", "")].append(each)

    def find(self, text: str) -> ListedTicker | None:
        """None if no company has the ticker, or if several would match it."""
        ticker = spelled_as_sec(text)
        matches = [self._exact[ticker]] if ticker in self._exact else self._loose.get(ticker.replace("-", ""), [])
        return matches[0] if len({each.cik for each in matches}) == 1 else None

    def unknown_ticker_error(self, texts: Iterable[str]) -> InputError:
        sentences = []
        for text in texts:
            near = ", ".join(f"{each.ticker} ({each.name})" for each in self._suggestions(spelled_as_sec(text)))
            sentences.append(f"The SEC lists no ticker {text!r}." + (f" Did you mean {near}?" if near else ""))
        return InputError(" ".join(sentences) + " A company that is no longer listed can be named by its CIK.")

    def _suggestions(self, text: str) -> list[ListedTicker]:
        """By spelling or by company name. The SEC's list is in order of size, which breaks ties."""
        listed = list(self._exact.values())
        name = text.replace("-", " ")
        by_name = [each for each in listed if len(name) > 3 and fuzz.ratio(each.name.upper()[: len(name)], name) > 85]
        close = process.extract(text, list(self._exact), scorer=OSA.distance, score_cutoff=2, limit=None)
        fewest = min((distance for _, distance, _ in close), default=0)
        by_spelling = [listed[at] for _, distance, at in close if distance == fewest]
        return list(dict.fromkeys([*by_name[:2], *by_spelling]))[:4]
