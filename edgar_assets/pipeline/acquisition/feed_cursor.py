"""Where the live path stands: the feed's rows that it has seen, and the filings and days that are pending."""

import logging
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Self

from pydantic import BaseModel, Field

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.list_checks import all_filers_key, checked_at
from edgar_assets.pipeline.acquisition.recent_filings import daily_index
from edgar_assets.pipeline.acquisition.scope import Scope, members, remembered_scope
from edgar_assets.sources.calendar import Calendar, eastern_day, weekdays
from edgar_assets.sources.indexes import IndexEntry
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store

STATE = "feed"
ROWS_REMEMBERED = 1000
MAX_INDEX_DELAY = timedelta(days=7)  # after this, a day with no index was a closure that the calendar does not know
MAX_UNREQUESTED_BACKFILL = timedelta(days=7)  # how far back to fill for a scope whose history no run has asked for

_LEFT_OUT = "Filings from %s to %s are left out. To fetch them, give `edgar-assets run` this scope and --since %s."

log = logging.getLogger(__name__)


class FeedCursor(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """Saved as one value, so that a row or a day is never marked as seen without its filings being pending."""

    scope_id: str | None = None  # what the rows and days below were checked for
    seen: list[IndexEntry] = []  # the top of the feed, in its order
    pending: dict[str, IndexEntry] = Field({}, alias="owed")  # by accession; the alias is its stored name
    last_day: date | None = None  # up to which days have been put in `unchecked`
    unchecked: list[date] = []  # days whose index has not been compared with what is held

    @classmethod
    def load(cls, store: Store, scope: Scope) -> Self:
        """A first start with a scope takes over from the last run of its companies, if there was one."""
        cursor = cls(**store.state.get(STATE))
        if cursor.scope_id not in (None, scope.id):
            cursor = cls(pending={key: row for key, row in cursor.pending.items() if row.updated})
        cursor.scope_id = scope.id
        if not cursor.last_day:
            names = [all_filers_key(scope)] if scope.is_all_filers else map(str, members(store, scope))
            polled = [row.updated for row in cursor.seen[:1] if row.updated]
            start = min([now(), *polled, *checked_at(store, scope, names).values()])
            cursor.last_day = eastern_day(start) - timedelta(days=1)
        if scope.id != remembered_scope(store).id:
            cursor._leave_out_before(eastern_day(now() - MAX_UNREQUESTED_BACKFILL))
        return cursor

    def _leave_out_before(self, first: date) -> None:
        self.add_days_since_last_poll()
        if left_out := [day for day in self.unchecked if day < first]:
            self.unchecked = [day for day in self.unchecked if day >= first]
            log.warning(_LEFT_OUT, left_out[0], left_out[-1], left_out[0])

    def save(self, store: Store) -> None:
        with store.state.edit(STATE) as kept:
            kept.update(self.model_dump(mode="json"))

    def mark_seen(self, rows: Iterable[IndexEntry]) -> None:
        self.seen = list(dict.fromkeys([*rows, *self.seen]))[:ROWS_REMEMBERED]

    def add_pending(self, rows: Iterable[IndexEntry]) -> None:
        """A filing is kept once: with its latest timestamp and its lowest CIK."""
        for row in sorted(rows, key=lambda row: (feed_timestamp(row), -row.cik)):
            self.pending[row.accession] = row

    def add_days_since_last_poll(self) -> None:
        """Every day since the last poll is to be checked."""
        today = eastern_day(now())
        if self.last_day and self.last_day < today:
            self.unchecked += weekdays(self.last_day + timedelta(days=1), today)
            self.last_day = today

    def next_index(self, store: Store, sec: Sec) -> list[IndexEntry] | None:
        """The rows of the oldest unchecked day whose index is out, which then counts as checked."""
        calendar = Calendar(store.settings.closures)
        for day in list(self.unchecked):
            if (rows := daily_index(store, sec, day)) is not None:
                self.unchecked.remove(day)
                return rows
            if day < eastern_day(now()) and not calendar.is_business_day(day):
                self.unchecked.remove(day)
            elif day < eastern_day(now() - MAX_INDEX_DELAY):
                self.unchecked.remove(day)
                log.warning("The SEC has no index for %s. `edgar-assets run` checks that day another way.", day)
        return None


def feed_timestamp(row: IndexEntry) -> float:
    """A row from a daily index has none, and so waits for those from the feed."""
    return row.updated.timestamp() if row.updated else 0
