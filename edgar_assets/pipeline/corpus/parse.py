"""Stored bytes to rows. Backfill, the live feed, `ingest` and `reprocess` share this one path."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa

from edgar_assets.errors import FilingError
from edgar_assets.filings import read_filing
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.corpus.identity import HASH_ID_PREFIX, Hints, identify
from edgar_assets.pipeline.corpus.intake import expected_hashes, hints_of, inputs_digest, versions_of
from edgar_assets.pipeline.corpus.revisions import Revision, Version, is_of_a_lone_document
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.pipeline.forms import FORMS, form_rows
from edgar_assets.pipeline.numbers.facts import fact_rows
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.pipeline.workers import Workers
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit
from edgar_assets.store.batches import Rows
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import TABLES, tables_of
from edgar_assets.store.tables.corpus import PARSE_OUTCOMES, PARSED

# Raise it when the reader's output changes, and filings are read again from stored bytes. Only those whose rows then
# differ make anything stale. Each structured form has its own version too, in pipeline/forms.py.
PROCESSOR_VERSION = 3

FORM_TYPES = "form_types"  # in the shared state: those that had a reader at the last run
BATCH_BYTES = 128 << 20
BATCH_SECONDS = 60  # the most work that a killed run loses

WITHOUT_BYTES = "without_raw_bytes"  # the status of a filing that keeps its rows because it cannot be read again
_DELETED = "The SEC deleted it."
_ONLY_A_CORRECTION = "Only a correction to its header is held."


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
    unit: Unit | None  # None if the last reading stands
    rows: dict[str, bytes] = field(default_factory=dict)  # by table, in Arrow's format: far quicker than its pickles


def pending_filings(store: Store) -> list[Unit]:
    return store.ledger.pending(PARSED, Parser.versions(store))


def filings_of_new_forms(store: Store) -> list[str]:
    """Those that look current, but were read before their form had a reader."""
    if not (new := sorted(_form_types().keys() - store.state.get(FORM_TYPES).keys())):
        return []
    query = "select accession from filings where list_contains(?, regexp_replace(form, '/A$', ''))"
    held = store.ledger.units(PARSED, store.query(query, [new])["accession"].to_list())
    return [key for key, unit in held.items() if unit.version == Parser.code_version()]


def _form_types() -> dict[str, bool]:
    return {name: True for form in FORMS for name in form.types}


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


class Parser(Builder):
    """Writes the rows of new and stale filings for the next merge.

    It keeps its workers between calls of `parse`, so that the live feed pays for starting them once.
    """

    stage = PARSED
    activity = "Reading filings"
    assets: ClassVar = {"merge": tables_of(PARSED)}
    defined_by_hand = True

    def __init__(
        self,
        store: Store,
        shards: Shards = ALL_SHARDS,
        *,
        everything: bool = False,
        urgent: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(store, shards, **options)
        self.everything, self.urgent = everything, urgent
        self._rows: dict[str, dict[str, bytes]] = {}  # of the filings of the batch, by accession
        self._on_each: Callable[[int], None] = lambda _: None

    @cached_property
    def workers(self) -> Workers[Job, Reading]:
        return self._resources.enter_context(Workers(read, self.settings, urgent=self.urgent))

    @classmethod
    def code_version(cls) -> str:
        return str(PROCESSOR_VERSION)

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        return [cls.code_version(), *(f"{cls.code_version()}.{form.label}" for form in FORMS)]

    def pending(self) -> list[Unit]:
        if (types := _form_types()) != self.store.state.get(FORM_TYPES):
            self.store.ledger.make_stale(PARSED, filings_of_new_forms(self.store))
            with self.store.state.edit(FORM_TYPES) as state:
                state.clear()
                state |= types
        return self.store.ledger.pending(PARSED, ["none yet"], self.shards) if self.everything else super().pending()

    def parse(self, units: Sequence[Unit], on_each: Callable[[int], None] = lambda _: None) -> Outcome:
        """Read these filings now, with no progress bar. Several threads may call it at once."""
        call = Parser(self.store)
        call.workers, call._on_each = self.workers, on_each
        for some in call.batches(units, {}):
            call._build_or_split(some)
        return call.outcome

    def batches(self, units: Sequence[Unit], weights: Mapping[str, int]) -> Iterator[Sequence[Unit]]:
        """The reading happens here, since a batch ends by size and time, and the workers run on past its end."""
        done: list[Unit] = []
        size, started, results = 0, time.monotonic(), self.workers.map(self._jobs(units)) if units else ()
        for count, (job, reading) in enumerate(results, 1):
            if isinstance(reading, FilingError):
                reading = Reading(replace(job.unit, state="failed", reason=str(reading)))
            if reading.unit:
                done.append(reading.unit)
                self._rows[reading.unit.key] = reading.rows
                size += sum(map(len, reading.rows.values()))
            else:
                self.outcome.counts[WITHOUT_BYTES] += 1
            self.show_progress(count)
            self._on_each(1)
            if done and (count == len(units) or size > BATCH_BYTES or time.monotonic() - started > BATCH_SECONDS):
                yield sorted(done, key=lambda unit: unit.key)
                done, size, started, self._rows = [], 0, time.monotonic(), {}

    def build(self, batch: Batch) -> Rows:
        parts = defaultdict(list)
        for key in batch.keys:
            for name, message in self._rows[key].items():
                parts[name].append(pa.ipc.read_record_batch(message, TABLES[name].arrow_schema))
        return {TABLES[name]: pa.Table.from_batches(batches) for name, batches in parts.items()}

    def commit(self, units: Sequence[Unit], rows: Rows) -> None:
        rows = {**rows, PARSE_OUTCOMES: outcome_rows(units)}
        self.outcome.batch_ids.append(self.store.write(PARSED, self._with_citations(units), rows))

    def count(self, units: Sequence[Unit]) -> None:
        self.outcome.counts.update(status for status in map(status_of, units) if status != "failed")

    def finish(self) -> None:
        if self.outcome.counts[WITHOUT_BYTES]:
            cure = "`status --repair`, then `run` or `ingest`, gets them again."
            self.outcome.notices.append(f"The filings without raw bytes keep their rows. {cure}")

    def _jobs(self, units: Sequence[Unit]) -> Iterator[Job]:
        for some in in_slices(units):
            keys = [unit.key for unit in some]
            stored, parsed = versions_of(self.store, keys), self.store.ledger.units(PARSED, keys)
            for unit in some:
                versions = stored.get(unit.key, [])
                yield Job(
                    replace(unit, version=self.code_version(), digest=inputs_digest(versions)),
                    expected_hashes(versions),
                    hints_of(versions),
                    self.store.raw,
                    self.store.settings.stylesheets,
                    parsed.get(unit.key),
                )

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
    processor_version = int(job.unit.version)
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
    form, structured = form_rows(filing, who)
    rows |= fact_rows(filing, who) | structured
    unread = f"{revision.unread} more lone document(s) have this accession; they are stored but not read."
    unit = replace(
        unit,
        company=who.company_id,
        version=f"{unit.version}.{form.label}" if form else unit.version,
        reason=unread if revision.unread else None,
    )
    return Reading(unit, {table.name: _packed(table, data) for table, data in rows.items() if len(data)})


def _packed(table: Table, data: pa.Table) -> bytes:
    assert data.schema == table.arrow_schema  # the message does not carry it
    return bytes(pa.concat_batches(data.to_batches()).serialize())


def _withdrawn(unit: Unit, reason: str) -> Reading:
    return Reading(replace(unit, state="withdrawn", reason=reason))
