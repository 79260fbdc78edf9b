"""Lists of companies: a user's CSV file, and the holdings of the iShares funds that track an index."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edgar_assets.errors import InputError, SourceError
from edgar_assets.sources.sec import copy_body, http_client, transport_errors
from edgar_assets.sources.tickers import as_cik
from edgar_assets.user_csv import SEPARATORS, Row, Sheet, find_sheet, parse_date, read_text

FUNDS = {
    "sp500": "/us/products/239726/ishares-core-s-p-500-etf/latest-holdings.csv",
    "russell3000": "/us/products/239714/ishares-russell-3000-etf/latest-holdings.csv",
}
MAX_HOLDINGS_BYTES = 32 << 20

_BLANK = re.compile(r"-*|#?[Nn]/[Aa]|NaN|nan")  # in capitals and without the slash, NA and NAN are tickers
_NOT_SHARES = re.compile(r"cash|money market|futures?|forward|\bfx\b|swap|fixed income|derivative", re.IGNORECASE)
_COLUMNS = {
    "ticker": ("tickers", "symbol", "symbols", "ticker symbol", "stock symbol", "trading symbol", "tic", "stock"),
    "cik": ("ciks", "cik_str", "central index key", "cik number", "cik code"),
    "predecessor_cik": ("predecessor",),
    "asset_class": (),
    "exchange": (),
}


class CompanyEntry(NamedTuple):
    """A company as a list or the user names it."""

    text: str  # a ticker, or a CIK if there is no ticker
    cik: int | None = None
    predecessor_cik: int | None = None


@dataclass(frozen=True)
class CompanyList:
    entries: Sequence[CompanyEntry]
    dated: date | None = None


def parse_entry(text: str) -> CompanyEntry:
    return CompanyEntry(text, as_cik(text))


def read_company_list(source: Path | bytes, name: str) -> CompanyList:
    text = read_text(source, name)
    sheet = find_sheet(text, _COLUMNS, name)
    if sheet and {"ticker", "cik"} & set(sheet.columns):
        dated = _holdings_date(sheet)
        rows = [row for row in sheet.rows if _may_be_shares(row)]
        if dated and "asset_class" in sheet.columns:
            rows = [row for row in rows if row["asset_class"]]  # the others are the fund's legal text
        found = CompanyList([entry for row in rows if (entry := _entry(row))], dated)
    else:
        found = CompanyList(_entries_without_header(text, name))
    if not found.entries:
        raise InputError(f"{name} names no company.")
    return found


def download_holdings(base_url: str, fund: str, timeout: float = 30) -> tuple[bytes, CompanyList]:
    url, body = base_url + FUNDS[fund], io.BytesIO()
    advice = f"Save {url} from a browser and give that file to --universe."
    try:
        # The contact address in the SEC's User-Agent is not for iShares.
        with transport_errors(url), http_client(url, "edgar-assets", timeout) as http, http.stream("GET", url) as reply:
            copy_body(reply, body, MAX_HOLDINGS_BYTES)
        if reply.status_code == 200 and (holdings := read_company_list(body.getvalue(), fund)).dated:
            return body.getvalue(), holdings
    except SourceError as error:
        raise SourceError(f"{error} {advice}") from error
    except InputError:
        pass  # a web page, which iShares labels text/csv
    raise SourceError(f"iShares did not send the holdings for {fund} (status {reply.status_code}). {advice}")


def _may_be_shares(row: Row) -> bool:
    return not _NOT_SHARES.search(row["asset_class"]) and not row["exchange"].upper().startswith("NO MARKET")


def _entry(row: Row) -> CompanyEntry | None:
    ticker, cik = ("" if _BLANK.fullmatch(row[column]) else row[column] for column in ("ticker", "cik"))
    if ticker.lower() in ("total", "totals", "grand total") or not (ticker or cik):  # a total of CIKs is a CIK too
        return None
    number = as_cik(cik) or as_cik(ticker)
    # The label keeps a word in the CIK column from passing for a ticker.
    return CompanyEntry(ticker or (cik if number else f"CIK {cik}"), number, as_cik(row["predecessor_cik"]))


def _entries_without_header(text: str, name: str) -> list[CompanyEntry]:
    """With no header, only one column or one row can be told to hold tickers: "F,Ford" would also match FORD."""
    lines = (line.strip() for line in text.splitlines())
    split = ([cell.strip('" \xa0') for cell in re.split(f"[{SEPARATORS}]", line)] for line in lines if line[:1] != "#")
    rows = [cells for row in split if (cells := list(filter(None, row)))]
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        raise InputError(f"{name} has several columns, so it needs a header row that names one ticker or cik.")
    return [parse_entry(cell) for row in rows for cell in row if not _BLANK.fullmatch(cell)]


def _holdings_date(sheet: Sheet) -> date | None:
    for label, *values in sheet.title:
        if "holdings as of" in label.lower():
            try:
                return parse_date(" ".join(values))
            except ValueError:
                return None
    return None
