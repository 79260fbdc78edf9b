"""What was filed lately, by anyone: the current-filings feed and the daily index."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple

from edgar_assets.errors import BadReplyError, FilingError, MissingAtSourceError
from edgar_assets.filings.xml.parsing import Element, parse_xml
from edgar_assets.sources.archives import ACCESSION
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.submissions import parse_day

PAGE_ROWS = 100
LAST_START = 5000  # the feed answers 503 beyond it

_FEED = "/cgi-bin/browse-edgar?action=getcurrent&type=&owner=include&count={}&start={}&output=atom"
_ATOM = "{http://www.w3.org/2005/Atom}"
_INDEX_ROW = re.compile(rf"(\d+)\|.*\|([^|]*)\|(\d{{4}}-?\d\d-?\d\d)\|\S*({ACCESSION})\.txt\s*")


class IndexEntry(NamedTuple):
    """A filing as the feed or a daily index lists it, which is once for each of its parties."""

    accession: str
    cik: int
    form: str
    filing_date: date | None
    updated: datetime | None = None  # the feed's time of acceptance


def walk_feed(sec: Sec, is_old: Callable[[IndexEntry], bool], *, live: bool = False) -> tuple[list[IndexEntry], bool]:
    """Page back until a page ends in an old row. Returns the rows, newest first, and whether it got that far."""
    rows: dict[IndexEntry, None] = {}  # rows shift down as filings arrive, so pages overlap
    for start in range(0, LAST_START + 1, PAGE_ROWS):
        try:
            page = sec.get(_FEED.format(PAGE_ROWS, start), read_feed, live=live and not start, paging=start > 0).value
        except MissingAtSourceError:
            if not start:
                raise
            break
        if not page:  # what has dropped off the end is unknown
            break
        rows |= dict.fromkeys(page)
        if is_old(page[-1]):
            return list(rows), True
    return list(rows), False


def read_feed(body: bytes) -> list[IndexEntry]:
    try:
        feed = parse_xml(body)
    except FilingError as error:
        raise BadReplyError(f"The feed cannot be read. {error}") from error
    if feed.tag != f"{_ATOM}feed":
        raise BadReplyError("The reply is not the feed.")
    entries = feed.findall(f"{_ATOM}entry")
    rows = [row for entry in entries if (row := _feed_row(entry))]
    if entries and not rows:
        raise BadReplyError("The feed's entries are not in the layout that this version knows.")
    return rows


def daily_index_path(day: date) -> str:
    return f"/Archives/edgar/daily-index/{_quarter(day)}/master.{day:%Y%m%d}.idx"


def daily_archive_path(day: date) -> str:
    return f"/Archives/edgar/Feed/{_quarter(day)}/{day:%Y%m%d}.nc.tar.gz"


def read_daily_index(body: bytes) -> list[IndexEntry]:
    _, rule, rows = body.decode("latin-1").partition("-" * 40)
    lines = [line for line in rows.split("\n")[1:] if line.strip()]
    found = [_INDEX_ROW.fullmatch(line) for line in lines]
    if not rule or (found and not found[-1]):
        raise BadReplyError("The reply is not a whole daily index.")
    return [IndexEntry(row[4], int(row[1]), row[2], parse_day(row[3])) for row in found if row]


def _feed_row(entry: Element) -> IndexEntry | None:
    link, category = entry.find(f"{_ATOM}link"), entry.find(f"{_ATOM}category")
    address = re.search(rf"/data/(\d{{1,10}})/.*({ACCESSION})", "" if link is None else link.get("href", ""))
    filed = re.search(r"\d{4}-\d\d-\d\d", entry.findtext(f"{_ATOM}summary", ""))
    try:
        updated = datetime.strptime(entry.findtext(f"{_ATOM}updated", "").strip(), "%Y-%m-%dT%H:%M:%S%z")
    except ValueError:
        return None
    if not address or category is None:
        return None
    return IndexEntry(address[2], int(address[1]), category.get("term", ""), filed and parse_day(filed[0]), updated)


def _quarter(day: date) -> str:
    return f"{day.year}/QTR{(day.month + 2) // 3}"
