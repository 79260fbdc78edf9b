"""The live path: poll the feed, and take each new filing through the same fetch, parse and merge as a backfill.

Each day's index is then compared with what is held, which fills whatever the feed did not show or no longer holds.
"""

import heapq
import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import datetime

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, EdgarAssetsError, MissingAtSourceError, SourceError
from edgar_assets.pipeline.acquisition.acquire import unparsed_among
from edgar_assets.pipeline.acquisition.downloads import ListedFiling, fetch_filing
from edgar_assets.pipeline.acquisition.feed_cursor import FeedCursor, feed_timestamp
from edgar_assets.pipeline.acquisition.fetching import fetch_threads, result_or_error
from edgar_assets.pipeline.acquisition.live_tasks import OnUpdate, background_tasks
from edgar_assets.pipeline.acquisition.recent_filings import record_index_entries
from edgar_assets.pipeline.acquisition.scope import ALL, Scope, complete_scope, members, remembered_scope
from edgar_assets.pipeline.corpus.intake import hints_of, record_arrivals, versions_of
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.sources.indexes import IndexEntry, walk_feed
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.corpus import PARSED

LEASE = "live"
POLL_SECONDS = 5.0
JITTER = 0.06  # of the interval, so that many pollers do not fall into step
INDEX_WAIT_SECONDS = 600.0  # between looks for a daily index that is not out yet
THREADS = 8
RETRY_AFTER_POLLS = (1, 1, 2, 4, 8, 16, 32)  # a filing can take minutes to reach the Archives

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProcessedFiling:
    """What became of one filing from the feed or a daily index."""

    row: IndexEntry
    outcome: str  # fetched, revised, unchanged, reused or failed
    reason: str | None = None
    companies: frozenset[str] = frozenset()  # whose filing it is, or was until now
    has_arrived: bool = True  # False if it is the download that failed


def live_scope(store: Store, asked: Scope | None = None) -> Scope:
    """With no companies named and no earlier run, every filer is followed."""
    asked = asked or Scope()
    if asked.names_companies or remembered_scope(store).names_companies:
        return complete_scope(store, asked)
    return Scope(universes=(ALL,), forms=asked.forms, since=asked.since)


def follow_feed(
    store: Store,
    sec: Sec,
    *,
    asked: Scope | None = None,
    until: datetime | None = None,
    on_filing: Callable[[ProcessedFiling], None] = lambda _: None,
    on_update: OnUpdate = lambda _: None,
    poll_seconds: float = POLL_SECONDS,
    stop: threading.Event | None = None,
) -> None:
    """Without `asked`, it follows the store's remembered scope, also when a later run changes that."""
    with (
        store.leases.hold(LEASE),
        background_tasks(store, on_update) as notify_tasks,
        Parser(store, urgent=True) as parser,
        fetch_threads(sec, THREADS) as threads,
    ):
        _warm_up(parser)
        follower = _FeedFollower(store, sec, parser, threads, asked, FeedCursor.load(store, asked or live_scope(store)))
        next_poll = 0.0
        while not (stop and stop.is_set()) and not (until and now() >= until):
            if time.monotonic() >= next_poll:
                next_poll = time.monotonic() + poll_seconds * random.uniform(1 - JITTER, 1 + JITTER)
                follower.poll()
                follower.reconcile()
            for processed in follower.collect_finished(min(next_poll - time.monotonic(), 0.5)):
                notify_tasks(processed.companies)
                on_filing(processed)


@dataclass
class _FeedFollower:
    store: Store
    sec: Sec
    parser: Parser
    threads: ThreadPoolExecutor
    asked: Scope | None
    cursor: FeedCursor
    polls: int = 0
    next_reconcile: float = 0
    running: dict[Future[ProcessedFiling], IndexEntry] = field(default_factory=dict)
    retries: dict[str, tuple[int, int]] = field(default_factory=dict)  # failures so far, and the poll to wait for

    def poll(self) -> None:
        self.polls += 1
        self.cursor.add_days_since_last_poll()
        seen = set(self.cursor.seen)
        try:
            rows, is_complete = walk_feed(self.sec, seen.__contains__, live=True)
        except (BadReplyError, MissingAtSourceError) as error:
            log.warning("%s The next poll will try again.", error)
            return
        if seen and not is_complete:
            log.warning("The feed no longer reaches back to the last poll. The daily indexes will fill the gap.")
        if new := [row for row in rows if row not in seen]:
            self.cursor.mark_seen(rows)
            self._enqueue(self._in_scope(new))

    def reconcile(self) -> None:
        """Queue what one day's index has and we lack, but only when there is little else to do."""
        if time.monotonic() < self.next_reconcile or len(self._ready()) > THREADS:
            return
        rows = self.cursor.next_index(self.store, self.sec)
        if rows is None:
            self.next_reconcile = time.monotonic() + INDEX_WAIT_SECONDS
            return
        wanted = self._in_scope(rows)
        units = self.store.ledger.units(PARSED, [row.accession for row in wanted])
        known = self.cursor.pending.keys() | {key for key, unit in units.items() if unit.state != "withdrawn"}
        self._enqueue([row for row in wanted if row.accession not in known])

    def collect_finished(self, seconds: float) -> Iterator[ProcessedFiling]:
        self._start_fetches()
        if not self.running:
            time.sleep(max(seconds, 0))
            return
        pending = len(self.cursor.pending)
        for future in wait(self.running, max(seconds, 0), FIRST_COMPLETED).done:
            row, outcome = self.running.pop(future), _result_or_error(future)
            if processed := self._finish_or_retry(row, outcome):
                yield processed
                if self.cursor.pending[row.accession] == row:  # unless it came back on the feed meanwhile
                    del self.cursor.pending[row.accession]
        if len(self.cursor.pending) < pending:
            self.cursor.save(self.store)

    def _in_scope(self, rows: list[IndexEntry]) -> list[IndexEntry]:
        scope = self.asked or live_scope(self.store)
        wanted = [row for row in rows if scope.wants(row.form, row.filing_date)]
        if not wanted or scope.is_all_filers:
            return wanted
        ciks = members(self.store, scope)
        return [row for row in wanted if row.cik in ciks]

    def _enqueue(self, rows: list[IndexEntry]) -> None:
        self.cursor.add_pending(rows)
        self._start_fetches()
        record_index_entries(self.store, rows)
        self.cursor.save(self.store)

    def _finish_or_retry(self, row: IndexEntry, outcome: ProcessedFiling | SourceError) -> ProcessedFiling | None:
        """None if the filing is to be tried again."""
        failures, _ = self.retries.pop(row.accession, (0, 0))
        if isinstance(outcome, ProcessedFiling):
            return outcome
        if failures < len(RETRY_AFTER_POLLS):
            self.retries[row.accession] = failures + 1, self.polls + RETRY_AFTER_POLLS[failures]
            return None
        record_arrivals(self.store, [ListedFiling(*row).arrival(str(outcome))])
        return ProcessedFiling(row, "failed", str(outcome), has_arrived=False)

    def _ready(self) -> list[IndexEntry]:
        busy = {row.accession for row in self.running.values()}
        busy |= {accession for accession, (_, poll) in self.retries.items() if poll > self.polls}
        return [row for row in self.cursor.pending.values() if row.accession not in busy]

    def _start_fetches(self) -> None:
        """Newest first, so that a backlog does not hold up what has just been filed."""
        for row in heapq.nlargest(THREADS - len(self.running), self._ready(), key=feed_timestamp):
            self.running[self.threads.submit(self._process, row)] = row

    def _process(self, row: IndexEntry) -> ProcessedFiling:
        versions = versions_of(self.store, [row.accession]).get(row.accession, [])
        first_feed_time = hints_of(versions).feed_time
        held_since = first_feed_time or (versions[-1].fetched_at if versions else None)
        filing = ListedFiling(*row)._replace(feed_time=first_feed_time or row.updated)
        is_relisted = bool(held_since and row.updated and row.updated > held_since)
        outcome = fetch_filing(self.store, self.sec, filing, revalidate=is_relisted, live=bool(row.updated))
        before = self.store.ledger.units(PARSED, [row.accession])
        parsed = self.parser.parse(unparsed_among(self.store, record_arrivals(self.store, [filing.arrival()])))
        if parsed.batch_ids:
            self.store.merge(parsed.batch_ids)
        reason = parsed.failures.get(row.accession)
        units = [*before.values(), *self.store.ledger.units(PARSED, [row.accession]).values()]
        companies = frozenset(unit.company for unit in units if unit.company)
        return ProcessedFiling(row, "failed" if reason else outcome, reason, companies)


def _result_or_error(future: Future[ProcessedFiling]) -> ProcessedFiling | SourceError:
    """A bug that one filing meets is that filing's failure, or the run would end and start again on it all day."""
    if (error := future.exception()) and not isinstance(error, EdgarAssetsError):
        log.warning("A filing met a bug, and will be tried again.", exc_info=error)
        return SourceError(f"Taking it in met a bug in edgar-assets ({type(error).__name__}: {error}).")
    return result_or_error(future)


def _warm_up(parser: Parser) -> None:
    """Pays for starting the workers, and for first uses, before a filing has to wait for them."""
    started = [parser.workers.schedule(_load_schemas) for _ in range(parser.store.settings.workers)]
    _load_schemas()
    wait(started)


def _load_schemas() -> None:
    for table in tables_of(PARSED):
        table.from_tuples([])
