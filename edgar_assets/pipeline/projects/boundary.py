"""What the project stages share: `spid`'s errors as ours, and a way to work on filings that isolates each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Protocol, TypeVar

from edgar_assets.errors import ConfigurationError, FilingError
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.schema import Stage, Table
from spid.errors import DefinitionError
from spid.overrides import Overrides, load_overrides
from spid.taxonomy import Taxonomy, load_taxonomy


class _OfAFiling(Protocol):
    @property
    def unit(self) -> Unit: ...


Job = TypeVar("Job", bound=_OfAFiling)
Row = dict[str, Any]
Rows = dict[str, list[Row]]  # by what they are, such as "windows"

FILINGS_PER_COMMIT = 1000
FILINGS_WORTH_A_POOL = 500  # starting workers costs as much as gating a few hundred filings
NOTICES_SHOWN = 10


@dataclass
class Outcome:
    """What a stage did, for its asset's metadata."""

    counts: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)

    @property
    def metadata(self) -> dict[str, float | str]:
        notice = {"notice": "\n".join(self.notices[:NOTICES_SHOWN])} if self.notices else {}
        return {**self.counts, **notice}


@contextmanager
def as_our_errors() -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        raise ConfigurationError(str(error)) from None


def taxonomy_of(settings: Settings) -> Taxonomy:
    with as_our_errors():
        return load_taxonomy(settings.taxonomy_file)


def overrides_of(settings: Settings) -> Overrides:
    with as_our_errors():
        return load_overrides(settings.project_overrides_file)


@dataclass(frozen=True)
class FilingWriter:
    """Commits what a stage makes of each filing. A filing that breaks is recorded as failed, and the rest go on."""

    store: Store
    stage: Stage
    tables: Mapping[str, Table]  # under the keys of `Rows`
    outcome: Outcome
    advance: Callable[[int], None]

    def write(self, function: Callable[[Job], Rows], jobs: Iterable[Job], count: int) -> None:
        results = _each_filing(function, jobs, count, self.store.settings)
        for _ in range(0, count, FILINGS_PER_COMMIT):
            self._commit(islice(results, FILINGS_PER_COMMIT))

    def _commit(self, results: Iterable[tuple[Job, Rows | FilingError]]) -> None:
        units: list[Unit] = []
        rows: Rows = {name: [] for name in self.tables}
        for job, result in results:
            if isinstance(result, FilingError):
                self.outcome.counts["failed"] += 1
                self.outcome.notices.append(f"{job.unit.key}: {result}")
                units.append(replace(job.unit, state="failed", reason=str(result)))
            else:
                units.append(job.unit)
                for name, some in result.items():
                    rows[name] += some
            self.advance(1)
        tables = {table: table.from_dicts(rows[name]) for name, table in self.tables.items()}
        self.outcome.counts["filings"] += self.store.commit(self.stage, units, tables)
        self.outcome.counts.update({name: len(some) for name, some in rows.items()})


def _each_filing(
    function: Callable[[Job], Rows], jobs: Iterable[Job], count: int, settings: Settings
) -> Iterator[tuple[Job, Rows | FilingError]]:
    if count >= FILINGS_WORTH_A_POOL and settings.workers > 1:
        from edgar_assets.pipeline.corpus.workers import Workers  # slow to import, and the commands that read need none

        with Workers(function, settings) as workers:
            yield from workers.map(jobs)
        return
    for job in jobs:
        try:
            result: Rows | FilingError = function(job)
        except Exception as error:  # noqa: BLE001 - one filing's text must not stop the rest
            result = FilingError(f"Reading it met a bug in edgar-assets ({type(error).__name__}: {error}).")
        yield job, result
