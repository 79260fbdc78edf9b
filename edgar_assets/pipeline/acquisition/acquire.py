"""The backfill: fetch every listed filing that is not held, newest first, and read them while more arrive."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from functools import partial

from edgar_assets.errors import SourceError
from edgar_assets.pipeline.acquisition.corrections import find_discrepancies, recheck_filing
from edgar_assets.pipeline.acquisition.daily_archives import days_worth_an_archive, import_daily_archive
from edgar_assets.pipeline.acquisition.downloads import ListedFiling, fetch_filing, fetched_filings, missing_filings
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.corpus.intake import Arrival, record_arrivals
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.sources.sec import Sec
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.tables.corpus import PARSED, RAW

FIRST_BATCH_SECONDS = 2.0  # doubles up to the longest: the first rows come soon, and a long run makes few files
LONGEST_BATCH_SECONDS = 60.0


@dataclass
class FetchOutcome(Outcome):
    """Its `failures` are those of downloads alone."""

    unreadable: dict[str, str] = field(default_factory=dict)  # by accession, why a fetched filing was not parsed


def acquire_filings(
    store: Store, sec: Sec, scope: Scope, shards: Shards = ALL_SHARDS, *, revalidate: bool = False
) -> FetchOutcome:
    fetch = partial(fetch_filing, store, sec)
    # A second run of the same scope waits here, and then finds nothing left to fetch.
    with store.leases.hold(f"filings:{scope.id}:{sorted(shards.chosen)}"), _ArrivalBatcher(store) as batcher:
        is_listed = find_discrepancies(store, scope, shards)
        batcher.fetch("Checking corrections", sec, partial(recheck_filing, store, sec, is_listed), [*is_listed])
        held = fetched_filings(store, scope, shards) if revalidate else []
        for day, filings in days_worth_an_archive(store, scope).items():
            batcher.add(import_daily_archive(store, sec, day, filings), "from_daily_archives")
            batcher.record()
        batcher.fetch("Fetching filings", sec, fetch, missing_filings(store, scope, shards))
        batcher.fetch("Revalidating filings", sec, partial(fetch, revalidate=True), held)
    return batcher.acquired


class _ArrivalBatcher(AbstractContextManager["_ArrivalBatcher"]):
    """Records arrivals in batches, and parses each batch in the background. The last is left to `Parser.run`."""

    def __init__(self, store: Store) -> None:
        self.store, self.acquired = store, FetchOutcome()
        self._arrivals: list[Arrival] = []
        self._seconds, self._started = FIRST_BATCH_SECONDS, time.monotonic()
        self._unparsed: list[Unit] = []
        self._parsing: Future[Outcome] | None = None
        self._is_abandoned = False
        self._parser, self._thread = Parser(store), ThreadPoolExecutor(1, "parse")

    def __exit__(self, error_type: object, *_: object) -> None:
        self._is_abandoned = bool(error_type)
        with self._parser, self._thread:
            self.record()
            if not error_type:
                self._wait_for_parsing()

    def fetch(self, title: str, sec: Sec, fetch: Callable[[ListedFiling], str], filings: list[ListedFiling]) -> None:
        with closing(fetch_each(sec, title, fetch, filings)) as outcomes:
            for filing, outcome in outcomes:
                if isinstance(outcome, SourceError):
                    failed = filing.arrival(str(outcome))
                    self.acquired.failures[filing.accession] = str(failed.failure)
                    self.add([failed])
                else:
                    self.add([filing.arrival()], outcome)

    def add(self, arrivals: Sequence[Arrival], outcome: str | None = None) -> None:
        self._arrivals += arrivals
        if outcome and arrivals:
            self.acquired.counts[outcome] += len(arrivals)
        if time.monotonic() - self._started >= self._seconds:
            self.record()
            self._seconds, self._started = min(2 * self._seconds, LONGEST_BATCH_SECONDS), time.monotonic()
            self._start_parsing()

    def record(self) -> None:
        self._unparsed += record_arrivals(self.store, self._arrivals)
        self._arrivals = []

    def _start_parsing(self) -> None:
        if self._parsing and not self._parsing.done():
            return
        self._wait_for_parsing()
        units, self._unparsed = unparsed_among(self.store, self._unparsed), []
        if units:
            self._parsing = self._thread.submit(self._parse, units)

    def _parse(self, units: Sequence[Unit]) -> Outcome:
        def stop_if_abandoned(_: int) -> None:
            if self._is_abandoned:
                raise CancelledError

        parsed = self._parser.parse(units, stop_if_abandoned)
        self.store.merge(parsed.batch_ids)
        self.store.publish()
        return parsed

    def _wait_for_parsing(self) -> None:
        if self._parsing:
            parsed, self._parsing = self._parsing.result(), None
            self.acquired.counts["parsed_meanwhile"] += parsed.counts["parsed"]
            self.acquired.unreadable |= parsed.failures


def unparsed_among(store: Store, units: Sequence[Unit]) -> list[Unit]:
    """The filings whose stored bytes have not been read yet."""
    keys = [unit.key for unit in units]
    raw, parsed = store.ledger.units(RAW, keys), store.ledger.units(PARSED, keys)
    read = {key for key, unit in parsed.items() if unit.digest == raw[key].digest and not unit.lost}
    return [unit for unit in units if unit.key not in read]
