"""The backfill: fetch every listed filing that is not held, newest first, and read them while more arrive."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from edgar_assets.errors import SourceError
from edgar_assets.pipeline.acquisition.corrections import doubted_filings
from edgar_assets.pipeline.acquisition.daily_archives import crowded_days, take_daily_archive
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.acquisition.wanted import Wanted, fetch_filing, fetched_filings, missing_filings
from edgar_assets.pipeline.corpus.intake import Arrival, record_arrivals
from edgar_assets.pipeline.corpus.parse import Parsed, Parser
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.sec import Sec
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.tables.corpus import PARSED, RAW

FIRST_BATCH_SECONDS = 2.0  # doubles up to the longest: the first rows come soon, and a long run makes few files
LONGEST_BATCH_SECONDS = 60.0


@dataclass
class Acquired:
    counts: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by accession
    unreadable: dict[str, str] = field(default_factory=dict)  # the same, for those that arrived


def acquire_filings(
    store: Store, sec: Sec, scope: Scope, shards: Shards = ALL_SHARDS, *, revalidate: bool = False
) -> Acquired:
    fetch = partial(fetch_filing, store, sec)
    # A second run of the same scope waits here, and then finds nothing left to fetch.
    with store.leases.hold(f"filings:{scope.id}:{sorted(shards.chosen)}"), _Intake(store) as intake:
        doubts = doubted_filings(store, scope, shards)
        intake.take("Checking corrections", sec, partial(doubts.settle, store, sec), doubts.filings)
        held = fetched_filings(store, scope, shards) if revalidate else []
        for day, filings in crowded_days(store, scope).items():
            intake.add(take_daily_archive(store, sec, day, filings), "from_daily_archives")
            intake.record()
        intake.take("Fetching filings", sec, fetch, missing_filings(store, scope, shards))
        intake.take("Revalidating filings", sec, partial(fetch, revalidate=True), held)
    return intake.acquired


class _Intake:
    """Records arrivals in batches, and parses each batch in the background. The last is left to `parse_filings`."""

    def __init__(self, store: Store) -> None:
        self.store, self.acquired = store, Acquired()
        self._arrivals: list[Arrival] = []
        self._seconds, self._started = FIRST_BATCH_SECONDS, time.monotonic()
        self._unparsed: list[Unit] = []
        self._parsing: Future[Parsed] | None = None
        self._parser: Parser | None = None
        self._is_abandoned = False
        self._stack = ExitStack()
        self._thread = ThreadPoolExecutor(1, "parse")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._is_abandoned = bool(error_type)
        with self._stack, self._thread:
            self.record()
            if not error_type:
                self._collect()

    def take(self, title: str, sec: Sec, fetch: Callable[[Wanted], str], filings: Sequence[Wanted]) -> None:
        with progress(title, len(filings)) as advance, closing(fetch_each(sec, fetch, filings)) as outcomes:
            for filing, outcome in outcomes:
                if isinstance(outcome, SourceError):
                    failed = filing.arrival(str(outcome))
                    self.acquired.failures[filing.accession] = str(failed.failure)
                    self.add([failed])
                else:
                    self.add([filing.arrival()], outcome)
                advance(1)

    def add(self, arrivals: Iterable[Arrival], outcome: str | None = None) -> None:
        for arrival in arrivals:
            self._arrivals.append(arrival)
            if outcome:
                self.acquired.counts[outcome] += 1
        if time.monotonic() - self._started >= self._seconds:
            self.record()
            self._seconds, self._started = min(2 * self._seconds, LONGEST_BATCH_SECONDS), time.monotonic()
            self._parse_more()

    def record(self) -> None:
        self._unparsed += record_arrivals(self.store, self._arrivals)
        self._arrivals = []

    def _parse_more(self) -> None:
        if self._parsing and not self._parsing.done():
            return
        self._collect()
        units, self._unparsed = stale_among(self.store, self._unparsed), []
        if units:
            self._parser = self._parser or self._stack.enter_context(Parser(self.store))
            self._parsing = self._thread.submit(self._parse, self._parser, units)

    def _parse(self, parser: Parser, units: Sequence[Unit]) -> Parsed:
        def stop_if_abandoned(_: int) -> None:
            if self._is_abandoned:
                raise CancelledError

        parsed = parser.parse(units, stop_if_abandoned)
        self.store.merge(parsed.batch_ids)
        self.store.publish()
        return parsed

    def _collect(self) -> None:
        if self._parsing:
            parsed, self._parsing = self._parsing.result(), None
            self.acquired.counts["parsed_meanwhile"] += parsed.counts["parsed"]
            self.acquired.unreadable |= parsed.failures


def stale_among(store: Store, units: Sequence[Unit]) -> list[Unit]:
    """Those whose stored bytes have not been read yet."""
    keys = [unit.key for unit in units]
    raw, parsed = store.ledger.units(RAW, keys), store.ledger.units(PARSED, keys)
    read = {key for key, unit in parsed.items() if unit.digest == raw[key].digest and not unit.lost}
    return [unit for unit in units if unit.key not in read]
