"""The one runner of stages: it finds what is pending, batches it, isolates a bad unit, commits and counts."""

import inspect
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import duckdb
from sqlalchemy.exc import SQLAlchemyError

from edgar_assets.errors import QUERY_INTERRUPTED, EdgarAssetsError, FilingError, RunError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import ALL_SHARDS, Shards, Store, Unit, digest_of
from edgar_assets.store.schema import Relation, Stage
from edgar_assets.store.tables import tables_of

if TYPE_CHECKING:
    from edgar_assets.pipeline.workers import Workers
    from edgar_assets.store.batches import Rows

# After this many new crashes in a row, over so many companies, the fault is in the code and not in the units.
MOST_CRASHES, MOST_COMPANIES_CRASHED = 50, 10

Job = TypeVar("Job")
Result = TypeVar("Result")


def source_digest(code: Any) -> str:
    """A hash of the file that defines a class or function."""
    return digest_of(Path(inspect.getfile(code)).read_bytes())


class Builder:
    """Fills the tables of one stage. A subclass names the `stage` and writes `build`; the rest have defaults.

    Its docstring describes its asset.
    """

    stage: ClassVar[Stage]
    version: ClassVar[int | str | None] = None  # raise it when the output changes; None stands for a hash of the file
    batch_size: int = 200  # units for each commit, or the sum of their `weights`
    activity: ClassVar[str | None] = None  # the label of its progress bar
    unit_errors: ClassVar[tuple[type[Exception], ...]] = (FilingError,)  # their message is why a unit failed
    committed_with: ClassVar[tuple[Stage, ...]] = ()  # more stages that it fills, since views join their tables

    # Its place in Dagster
    assets: ClassVar[Mapping[str, Sequence[Relation]] | None] = None  # by default one, named after the stage
    defined_by_hand: ClassVar[bool] = False  # those assets are written out in `defs`
    sharded: ClassVar[bool] = True  # if not, one process at a time builds every shard
    after: ClassVar[tuple[str, ...]] = ()  # for a stage with no inputs: the assets that store what it reads
    skipped_with: ClassVar[str | None] = None  # the value of `--skip` that leaves it out
    pool: ClassVar[str | None] = None  # limits how many of its runs go at once
    can_spend: ClassVar[bool] = False  # and so it must honour `offline`

    def __init__(
        self,
        store: Store,
        shards: Shards = ALL_SHARDS,
        *,
        companies: Collection[str] | None = None,
        retry_failed: bool = False,
        offline: bool = False,
    ) -> None:
        self.store, self.settings, self.shards = store, store.settings, shards
        self.companies, self.retry_failed, self.offline = companies, retry_failed, offline
        self.outcome = Outcome()
        self.finished = 0  # the weight of the batches that are done
        self._resources = ExitStack()
        self._pools: dict[object, Workers[Any, Any]] = {}
        self._advance: Callable[[int], None] = lambda _: None
        self._shown = 0
        self._crashed: list[Unit] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @classmethod
    def run(cls, store: Store, shards: Shards = ALL_SHARDS, **options: Any) -> Outcome:
        """Bring the stage up to date. A run for named `companies` does not wait for one of all, which may be long."""
        with cls(store, shards, **options) as builder:
            if not cls.sharded and builder.companies is None:
                builder._resources.enter_context(store.leases.hold(cls.stage.name))
            builder.process(builder.pending())
            builder.finish()
            return builder.outcome

    @classmethod
    def code_version(cls) -> str:
        return source_digest(cls) if cls.version is None else str(cls.version)

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        """The versions that count as current; new units get the first. Override it if settings shape the output."""
        return [cls.code_version()]

    @classmethod
    def asset_relations(cls) -> Mapping[str, Sequence[Relation]]:
        """Its assets in order, each with the relations whose rows it counts."""
        return cls.assets or {cls.stage.name: tables_of(cls.stage)}

    def pending(self) -> list[Unit]:
        """The units to build. A stage with no inputs must say for itself what has changed."""
        versions = self.versions(self.store)
        due = {
            unit.key: unit
            for stage in (*self.committed_with, self.stage)
            for unit in self.store.ledger.pending(
                stage, versions, self.shards, retry_failed=self.retry_failed, companies=self.companies
            )
        }
        return list(due.values())

    def weights(self, units: Sequence[Unit]) -> Mapping[str, int]:
        """How much work each unit is, by key, where that is more than 1."""
        return {}

    def batches(self, units: Sequence[Unit], weights: Mapping[str, int]) -> Iterator[Sequence[Unit]]:
        start = size = 0
        for end, unit in enumerate(units, 1):
            size += weights.get(unit.key, 1)
            if size >= self.batch_size or end == len(units):
                yield units[start:end]
                start, size = end, 0

    def build(self, batch: Batch) -> "Rows":
        """All the rows of the batch's units, as a Polars frame or Arrow table for each table.

        If it raises, it is called again on halves of the batch, until the unit at fault is alone.
        """
        raise NotImplementedError

    def commit(self, units: Sequence[Unit], rows: "Rows") -> None:
        self.store.commit_together(dict.fromkeys((self.stage, *self.committed_with), units), rows)

    def finish(self) -> None:
        """Called after the last batch, even if there was none."""

    def process(self, units: Sequence[Unit]) -> None:
        weights = self.weights(units) if units else {}
        self.finished = self._shown = 0
        total = sum(weights.get(unit.key, 1) for unit in units)
        with progress(self.activity or f"Building {self.stage.name}", total) as self._advance:
            for some in self.batches(units, weights):
                self._build_or_split(some)
                self.finished += sum(weights.get(unit.key, 1) for unit in some)
                self.show_progress(self.finished)

    def show_progress(self, finished: float) -> None:
        """Move the bar in the middle of a long batch."""
        self._advance(step := max(round(finished) - self._shown, 0))
        self._shown += step

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], *, in_workers: bool = True
    ) -> Iterator[tuple[Job, Result | FilingError]]:
        """Apply a module's function to each job, in a pool of processes that lasts as long as the builder."""
        if not in_workers:
            return ((job, function(job)) for job in jobs)
        from edgar_assets.pipeline.workers import Workers

        if function not in self._pools:
            self._pools[function] = self._resources.enter_context(Workers(function, self.settings))
        return self._pools[function].map(jobs)

    def _build_or_split(self, units: Sequence[Unit]) -> None:
        batch = self._batch(units)
        try:
            self._record(batch, self.build(batch))
            self._crashed.clear()
        except Exception as error:
            if not isinstance(error, self.unit_errors) and _would_fail_any_unit(error):
                if isinstance(error, duckdb.ProgrammingError):
                    raise RunError(f"The stage {self.stage.name} cannot be built. {error}") from error
                raise
            if len(units) == 1:
                return self._record_failure(units[0], error)
            self._build_or_split(units[: len(units) // 2])
            self._build_or_split(units[len(units) // 2 :])

    def _record_failure(self, unit: Unit, error: Exception) -> None:
        is_expected = isinstance(error, self.unit_errors)
        before = self.store.ledger.units(self.stage, [unit.key]).get(unit.key)
        self._crashed += [] if is_expected or (before and before.reason) else [unit]
        batch = self._batch([unit])
        batch.fail(unit.key, reason := error if is_expected else f"Building it raised {describe(error, type(self))}")
        self._record(batch, {})
        if (
            len(self._crashed) >= MOST_CRASHES
            and len({each.company for each in self._crashed}) >= MOST_COMPANIES_CRASHED
        ):
            raise RunError(
                f"The stage {self.stage.name} stopped after {len(self._crashed)} failures in a row. {reason}"
            )

    def _batch(self, units: Sequence[Unit]) -> Batch:
        return Batch(self.store, self.stage, {unit.key: unit for unit in units})

    def _record(self, batch: Batch, rows: "Rows") -> None:
        units = list(batch.units.values())
        if failed := [unit.key for unit in units if unit.state == "failed"]:
            from edgar_assets.store.batches import without_units

            rows = without_units(rows, failed)
        if units:
            self.commit(units, rows)
        self.outcome.counts += batch.counts
        self.count(units)
        for unit in units:
            if unit.reason and unit.state != "withdrawn":
                self.outcome.fail(unit.key, unit.reason)

    def count(self, units: Sequence[Unit]) -> None:
        """Add a committed batch to the outcome."""
        noun = "filings" if self.stage.per_filing else "companies" if self.stage.per_company else "loaded"
        self.outcome.counts += Counter(noun for unit in units if unit.state == "done")


PLUGIN_BUILDERS: list[type[Builder]] = []


def _would_fail_any_unit(error: Exception) -> bool:
    """Whether the fault is with a setting, the store or the machine, or the user pressed Ctrl-C."""
    if isinstance(error, duckdb.InvalidInputException):  # a value that a function refuses, or a damaged file
        return ".parquet" in str(error)
    if isinstance(error, duckdb.Error):
        return not isinstance(error, duckdb.DataError | duckdb.OutOfMemoryException)
    return (
        isinstance(error, EdgarAssetsError | OSError | ImportError | SQLAlchemyError) or str(error) == QUERY_INTERRUPTED
    )


def describe(error: Exception, code: Any) -> str:
    """The error in one line, with the last place that it passed in the file of a class or function."""
    path = inspect.getfile(code)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    place = f" at {Path(path).name}:{lines[-1]}" if lines else ""
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}{place}: {first_line}"
