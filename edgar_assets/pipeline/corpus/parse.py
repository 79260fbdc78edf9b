"""Stored bytes to rows. Backfill, the live feed, `ingest` and `reprocess` share this one path."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pyarrow as pa

from edgar_assets.errors import FilingError
from edgar_assets.filings import read_filing
from edgar_assets.pipeline.corpus.identity import Hints, identify
from edgar_assets.pipeline.corpus.intake import hashes_to_read, hints_of, inputs_digest, recover_arrivals, versions_of
from edgar_assets.pipeline.corpus.revisions import Revision, Version
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.pipeline.corpus.workers import Workers
from edgar_assets.pipeline.numbers.facts import fact_rows
from edgar_assets.pipeline.numbers.ownership import ownership_rows
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import UnitState
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import TABLES
from edgar_assets.store.tables.corpus import PARSE_OUTCOMES, PARSED

PROCESSOR_VERSION = 2  # raise it when the reader's output changes, and every filing is read again from stored bytes

BATCH_BYTES = 128 << 20
BATCH_SECONDS = 60  # the most work that a killed run loses


@dataclass(frozen=True)
class Job:
    unit: Unit
    hashes: list[str]
    hints: Hints
    raw: RawObjects
    stylesheets: Path | None
    held: Unit | None = None  # the last reading of it


@dataclass(frozen=True)
class Reading:
    unit: Unit
    status: str
    rows: dict[str, bytes] = field(default_factory=dict)  # by table, in Arrow's format: far quicker than its pickles


@dataclass
class Parsed:
    counts: Counter[str] = field(default_factory=Counter)  # by status
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by accession
    batch_ids: list[str] = field(default_factory=list)  # staged, for `store.merge`


def parse_filings(
    store: Store, shards: Shards = ALL_SHARDS, *, retry_failed: bool = False, everything: bool = False
) -> Parsed:
    """Stage the rows of every filing that is new or stale, or with `everything` of all."""
    if retry_failed:
        recover_arrivals(store)
    version = "none yet" if everything else str(PROCESSOR_VERSION)
    pending = store.ledger.pending(PARSED, version, shards, retry_failed=retry_failed)
    if not pending:
        return Parsed()
    with Parser(store, replace_equal=everything) as parser, progress("Reading filings", len(pending)) as advance:
        return parser.parse(pending, advance)


class Parser:
    """Keeps its workers between calls, so that the live feed pays for starting them once."""

    def __init__(self, store: Store, *, urgent: bool = False, replace_equal: bool = False) -> None:
        self.store, self.replace_equal = store, replace_equal
        self.workers = Workers(read, store.settings, urgent=urgent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.workers.__exit__(*details)

    def parse(self, units: Sequence[Unit], advance: Callable[[int], None] = lambda _: None) -> Parsed:
        parsed, readings, size, started = Parsed(), [], 0, time.monotonic()
        for job, outcome in self.workers.map(self._jobs(units)):
            if isinstance(outcome, FilingError):
                outcome = _without_rows(job.unit, "failed", "failed", str(outcome))
            readings.append(outcome)
            parsed.counts[outcome.status] += 1
            if outcome.unit.reason and outcome.unit.state != "withdrawn":
                parsed.failures[outcome.unit.key] = outcome.unit.reason
            size += sum(map(len, outcome.rows.values()))
            advance(1)
            if size > BATCH_BYTES or time.monotonic() - started > BATCH_SECONDS:
                parsed.batch_ids.append(self._write(readings))
                readings, size, started = [], 0, time.monotonic()
        if readings:
            parsed.batch_ids.append(self._write(readings))
        return parsed

    def _jobs(self, units: Sequence[Unit]) -> Iterator[Job]:
        for some in in_slices(units):
            keys = [unit.key for unit in some]
            stored, parsed = versions_of(self.store, keys), self.store.ledger.units(PARSED, keys)
            for unit in some:
                versions = stored.get(unit.key, [])
                digest = None if self.replace_equal else inputs_digest(versions)
                yield Job(
                    replace(unit, version=str(PROCESSOR_VERSION), digest=digest),
                    hashes_to_read(versions),
                    hints_of(versions),
                    self.store.raw,
                    self.store.settings.stylesheets,
                    parsed.get(unit.key),
                )

    def _write(self, readings: Sequence[Reading]) -> str:
        parts = defaultdict(list)
        for reading in sorted(readings, key=lambda reading: reading.unit.key):
            for name, message in reading.rows.items():
                parts[name].append(pa.ipc.read_record_batch(message, TABLES[name].arrow_schema))
        rows = {TABLES[name]: pa.Table.from_batches(batches) for name, batches in parts.items()}
        rows[PARSE_OUTCOMES] = PARSE_OUTCOMES.from_tuples((r.unit.key, r.status, r.unit.reason) for r in readings)
        return self.store.write(PARSED, [reading.unit for reading in readings], rows)


def read(job: Job) -> Reading:
    """Runs in a worker."""
    if job.hints.is_gone:  # this needs no bytes, which a restored store may lack
        unit = replace(job.unit, revision=job.held.revision if job.held else "")
        return _without_rows(unit, "withdrawn", "withdrawn", "The SEC deleted it.")
    # A backup may have left out the versions that came before it.
    hashes = [sha256 for sha256 in job.hashes if len(job.hashes) == 1 or job.raw.locations(sha256)]
    if not hashes:
        raise FilingError("Its raw bytes are not in this store. Fetch or ingest it again.")
    revision = Revision.of([Version.of(sha256, job.raw.get(sha256)) for sha256 in hashes])
    unit = replace(job.unit, revision=revision.order(PROCESSOR_VERSION))
    if job.hints.moved_to:
        return _without_rows(unit, "withdrawn", "withdrawn", f"It is now known as {job.hints.moved_to}.")
    if revision.header.is_deletion:
        return _without_rows(unit, "withdrawn", "withdrawn", "The SEC deleted it.")
    if not revision.body and job.held and job.held.state == "done":
        raise FilingError("A correction to its header waits until the filing is fetched or ingested again.")
    if not revision.body:
        return _without_rows(unit, "withdrawn", "correction_only", "Only a correction to its header is held.")
    header = None if revision.header.dialect == "document" else revision.header
    filing = read_filing(revision.body.raw, job.hints.form, stylesheets=job.stylesheets, header=header)
    who = identify(unit.key, filing.header, job.hints)
    rows = corpus_rows(filing, who, revision.body.sha256, PROCESSOR_VERSION)
    rows |= fact_rows(filing, who) | ownership_rows(filing, who)
    unread = f"{revision.unread} more lone document(s) have this accession; they are stored but not read."
    unit = replace(unit, company=who.company_id, reason=unread if revision.unread else None)
    return Reading(unit, "parsed", {table.name: _packed(table, data) for table, data in rows.items() if len(data)})


def _packed(table: Table, data: pa.Table) -> bytes:
    assert data.schema == table.arrow_schema  # the message does not carry it
    return bytes(pa.concat_batches(data.to_batches()).serialize())


def _without_rows(unit: Unit, state: UnitState, status: str, reason: str) -> Reading:
    return Reading(replace(unit, state=state, reason=reason), status)
