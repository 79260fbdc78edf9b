"""Finding out what has been filed since a given time, from the daily indexes and the feed."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from edgar_assets.clock import end_of_day, now
from edgar_assets.errors import BadReplyError, MissingAtSourceError
from edgar_assets.sources.calendar import CLOSES, SAME_DAY_CUTOFF, Calendar, eastern, eastern_day, weekdays
from edgar_assets.sources.indexes import IndexEntry, daily_index_path, read_daily_index, walk_feed
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.tables.acquisition import INDEX_LISTED, INDEX_LISTINGS

LAG = timedelta(minutes=15)  # how long a filing may take to show in its company's JSON


def filed_since(store: Store, sec: Sec, moment: datetime) -> tuple[list[IndexEntry], bool]:
    """Everything filed since `moment` and a little before, and whether that is certain to be all of it."""
    calendar, covered, has_gap = Calendar(store.settings.closures), moment - LAG, False
    found: list[IndexEntry] = []
    # The day before is read again because its index may have been late, and holidays in case EDGAR was open.
    for day in weekdays(calendar.previous_business_day(eastern_day(covered)), eastern_day(now())):
        rows = daily_index(store, sec, day)
        found += rows or []
        if rows is None:
            has_gap |= calendar.is_business_day(day) and end_of_day(day) > covered
        elif not has_gap:
            covered = max(covered, eastern(day, SAME_DAY_CUTOFF))
    try:
        recent, is_complete = walk_feed(sec, lambda row: row.updated is not None and row.updated < covered)
    except (MissingAtSourceError, BadReplyError):
        return found, False
    return found + recent, is_complete


def daily_index(store: Store, sec: Sec, day: date) -> list[IndexEntry] | None:
    """None while it is unpublished. Once published it never changes, so it is fetched once."""
    if held := store.extracts.current("edgar", "daily_index", day.isoformat()):
        return read_daily_index(store.raw.get(held.sha256))
    if now() <= eastern(day, CLOSES):
        return None
    try:
        reply = sec.get(daily_index_path(day), read_daily_index)
    except (MissingAtSourceError, BadReplyError):
        return None
    store.extracts.put("edgar", "daily_index", day.isoformat(), reply.body, **reply.fields)
    return reply.value


def record_index_entries(store: Store, entries: Sequence[IndexEntry]) -> None:
    """A row from the feed has the time of acceptance, so it outranks one from an index."""
    ranked = sorted(entries, key=_rank)
    best = {f"{row.accession}|{row.cik}": row for row in ranked}
    held = store.ledger.units(INDEX_LISTED, list(best))
    new = {key: row for key, row in best.items() if key not in held or held[key].revision < _rank(row)}
    if new:
        units = [Unit(key, revision=_rank(row), digest=digest_of(*row)) for key, row in new.items()]
        rows = [
            (key, *row, row.updated or end_of_day(row.filing_date or eastern_day(now()))) for key, row in new.items()
        ]
        store.commit(INDEX_LISTED, units, {INDEX_LISTINGS: INDEX_LISTINGS.from_tuples(rows)})


def _rank(row: IndexEntry) -> str:
    """Highest for the earliest timestamp, which is the acceptance; a later one means a correction."""
    return f"{10**11 - row.updated.timestamp():012.0f}" if row.updated else ""
