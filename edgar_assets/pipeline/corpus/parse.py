"""Stored bytes to rows. Backfill, the live feed, `ingest` and `reprocess` share this one path."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import pyarrow as pa

from edgar_assets.errors import FilingError
from edgar_assets.filings import read_filing
from edgar_assets.filings.ownership import is_structured
from edgar_assets.pipeline.corpus.identity import HASH_ID_PREFIX, Hints, identify
from edgar_assets.pipeline.corpus.intake import expected_hashes, hints_of, inputs_digest, versions_of
from edgar_assets.pipeline.corpus.revisions import Revision, Version, is_of_a_lone_document
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.pipeline.corpus.workers import Workers
from edgar_assets.pipeline.numbers.facts import fact_rows
from edgar_assets.pipeline.numbers.ownership import ownership_rows
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import TABLES
from edgar_assets.store.tables.corpus import PARSE_OUTCOMES, PARSED

# Raise one when the reader's output changes, and filings are read again from stored bytes. Only those whose rows then
# differ make anything stale.
PROCESSOR_VERSION = 3  # of text and XBRL, and so of every filing
FORMS_VERSION = 1  # of the structured forms in `filings/ownership`, and so of those filings alone

BATCH_BYTES = 128 << 20
BATCH_SECONDS = 60  # the most work that a killed run loses

WITHOUT_BYTES = "without_raw_bytes"  # the status of a filing that keeps its rows because it cannot be read again
_DELETED = "The SEC deleted it."
_ONLY_A_CORRECTION = "Only a correction to its header is held."


class ReaderVersions(NamedTuple):
    """The versions that a unit can have: one for most filings, and one for structured forms."""

    text: str
    forms: str


def reader_versions() -> ReaderVersions:
    return ReaderVersions(str(PROCESSOR_VERSION), f"{PROCESSOR_VERSION}.{FORMS_VERSION}")


@dataclass(frozen=True)
class Job:
    unit: Unit
    hashes: list[str]
    hints: Hints
    raw: RawObjects
    stylesheets: Path | None
    versions: ReaderVersions
    held: Unit | None = None  # the last reading of it


@dataclass(frozen=True)
class Reading:
    unit: Unit | None  # None if the last reading stands
    rows: dict[str, bytes] = field(default_factory=dict)  # by table, in Arrow's format: far quicker than its pickles


@dataclass
class Parsed:
    counts: Counter[str] = field(default_factory=Counter)  # by status
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by accession
    batch_ids: list[str] = field(default_factory=list)  # staged, for `store.merge`


def pending_filings(store: Store, shards: Shards = ALL_SHARDS, *, retry_failed: bool = False) -> list[Unit]:
    text, forms = reader_versions()
    return store.ledger.pending(PARSED, text, shards, retry_failed=retry_failed, also_current=[forms])


def parse_filings(
    store: Store, shards: Shards = ALL_SHARDS, *, retry_failed: bool = False, everything: bool = False
) -> Parsed:
    """Stage the rows of every filing that is new or stale, or with `everything` of all."""
    if everything:
        pending = store.ledger.pending(PARSED, "none yet", shards)
    elif not (pending := pending_filings(store, shards, retry_failed=retry_failed)):
        return Parsed()
    with Parser(store) as parser, progress("Reading filings", len(pending)) as advance:
        return parser.parse(pending, advance)


def status_of(unit: Unit) -> str:
    """What `parse_outcomes` says of a reading."""
    if unit.state == "withdrawn":
        return "correction_only" if unit.reason == _ONLY_A_CORRECTION else "withdrawn"
    if unit.state != "done" or unit.lost:
        return "failed"
    # A lone document that is known by its hash has no submission to be a part of.
    return "partial" if is_of_a_lone_document(unit.revision) and not unit.key.startswith(HASH_ID_PREFIX) else "parsed"


def outcome_rows(units: Iterable[Unit]) -> pa.Table:
    return PARSE_OUTCOMES.from_tuples(
        (unit.key, status_of(unit), f"Damage has taken any rows it had in {unit.lost}." if unit.lost else unit.reason)
        for unit in units
    )


class Parser:
    """Keeps its workers between calls, so that the live feed pays for starting them once."""

    def __init__(self, store: Store, *, urgent: bool = False) -> None:
        self.store = store
        self.workers = Workers(read, store.settings, urgent=urgent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.workers.__exit__(*details)

    def parse(self, units: Sequence[Unit], advance: Callable[[int], None] = lambda _: None) -> Parsed:
        parsed, readings, size, started = Parsed(), dict[Unit, dict[str, bytes]](), 0, time.monotonic()
        for job, outcome in self.workers.map(self._jobs(units)):
            if isinstance(outcome, FilingError):
                outcome = Reading(replace(job.unit, state="failed", reason=str(outcome)))
            parsed.counts[status_of(unit) if (unit := outcome.unit) else WITHOUT_BYTES] += 1
            if unit:
                readings[unit] = outcome.rows
            if unit and unit.reason and unit.state != "withdrawn":
                parsed.failures[unit.key] = unit.reason
            size += sum(map(len, outcome.rows.values()))
            advance(1)
            if readings and (size > BATCH_BYTES or time.monotonic() - started > BATCH_SECONDS):
                parsed.batch_ids.append(self._write(readings))
                readings, size, started = {}, 0, time.monotonic()
        if readings:
            parsed.batch_ids.append(self._write(readings))
        return parsed

    def _jobs(self, units: Sequence[Unit]) -> Iterator[Job]:
        current = reader_versions()
        for some in in_slices(units):
            keys = [unit.key for unit in some]
            stored, parsed = versions_of(self.store, keys), self.store.ledger.units(PARSED, keys)
            for unit in some:
                versions = stored.get(unit.key, [])
                yield Job(
                    replace(unit, version=current.text, digest=inputs_digest(versions)),
                    expected_hashes(versions),
                    hints_of(versions),
                    self.store.raw,
                    self.store.settings.stylesheets,
                    current,
                    parsed.get(unit.key),
                )

    def _write(self, readings: Mapping[Unit, Mapping[str, bytes]]) -> str:
        units, parts = sorted(readings, key=lambda unit: unit.key), defaultdict(list)
        for unit in units:
            for name, message in readings[unit].items():
                parts[name].append(pa.ipc.read_record_batch(message, TABLES[name].arrow_schema))
        rows = {TABLES[name]: pa.Table.from_batches(batches) for name, batches in parts.items()}
        return self.store.write(PARSED, self._with_citations(units), rows | {PARSE_OUTCOMES: outcome_rows(units)})

    def _with_citations(self, units: Sequence[Unit]) -> Sequence[Unit]:
        """Companyfacts gives a filing's figures to each of its registrants, whether or not the filing was held."""
        if not (withdrawn := {unit.key: {unit.company} for unit in units if status_of(unit) == "withdrawn"}):
            return units
        query = "select accession, company_id from companyfacts_filings where accession in (select unnest(?))"
        for accession, company in self.store.query(query, [list(withdrawn)]).iter_rows():
            withdrawn[accession].add(company)
        return [replace(unit, cited_by=tuple(filter(None, withdrawn.get(unit.key, ())))) for unit in units]


def read(job: Job) -> Reading:
    """Runs in a worker."""
    held = job.held
    if job.hints.is_gone:  # this needs no bytes, which a restored store may lack
        return _withdrawn(replace(job.unit, revision=held.revision if held else ""), _DELETED)
    # A backup may have left out some versions, or all.
    hashes = [sha256 for sha256 in job.hashes if job.raw.locations(sha256)]
    # What is left may be an earlier edition than the one that was read.
    stands = hashes != job.hashes and held and held.state != "failed" and held.digest == job.unit.digest
    if stands and held and not held.lost:
        return Reading(None)
    if stands or not hashes:
        raise FilingError("Its raw bytes are not in this store. Fetch or ingest it again.")
    revision = Revision.of([Version.of(sha256, job.raw.get(sha256)) for sha256 in hashes])
    processor_version = int(job.versions.text)
    unit = replace(job.unit, revision=revision.order(processor_version))
    if job.hints.moved_to:
        return _withdrawn(unit, f"It is now known as {job.hints.moved_to}.")
    if revision.header.is_deletion:
        return _withdrawn(unit, _DELETED)
    if not revision.body and held and held.state == "done":
        raise FilingError("A correction to its header waits until the filing is fetched or ingested again.")
    if not revision.body:
        return _withdrawn(unit, _ONLY_A_CORRECTION)
    header = None if revision.header.dialect == "document" else revision.header
    filing = read_filing(revision.body.raw, job.hints.form, stylesheets=job.stylesheets, header=header)
    who = identify(unit.key, filing.header, job.hints)
    rows = corpus_rows(filing, who, revision.body.sha256, processor_version)
    rows |= fact_rows(filing, who) | ownership_rows(filing, who)
    unread = f"{revision.unread} more lone document(s) have this accession; they are stored but not read."
    unit = replace(
        unit,
        company=who.company_id,
        version=job.versions.forms if is_structured(filing, who.form) else job.versions.text,
        reason=unread if revision.unread else None,
    )
    return Reading(unit, {table.name: _packed(table, data) for table, data in rows.items() if len(data)})


def _packed(table: Table, data: pa.Table) -> bytes:
    assert data.schema == table.arrow_schema  # the message does not carry it
    return bytes(pa.concat_batches(data.to_batches()).serialize())


def _withdrawn(unit: Unit, reason: str) -> Reading:
    return Reading(replace(unit, state="withdrawn", reason=reason))
