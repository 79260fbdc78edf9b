"""What the gate and extraction share: each applies one function to every filing of a batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from edgar_assets.errors import FilingError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.store import Unit
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables import TABLES

FILINGS_WORTH_A_POOL = 500  # starting workers costs as much as gating a few hundred filings

Row = dict[str, Any]
RowsByName = dict[str, list[Row]]  # by the name of the table


class _FilingJob(Protocol):
    @property
    def unit(self) -> Unit: ...


Job = TypeVar("Job", bound=_FilingJob)


class FilingBuilder(Builder):
    batch_size = 1000
    skipped_with = "projects"

    def process(self, units: Sequence[Unit]) -> None:
        self._in_workers = len(units) >= FILINGS_WORTH_A_POOL and self.settings.workers > 1
        super().process(units)

    def rows_of(self, batch: Batch, function: Callable[[Job], RowsByName], jobs: Iterable[Job]) -> Rows:
        rows: RowsByName = defaultdict(list)
        for done, (job, result) in enumerate(self.map(function, jobs, in_workers=self._in_workers), 1):
            if isinstance(result, FilingError):
                batch.fail(job.unit.key, result)
            else:
                for name, some in result.items():
                    rows[name] += some
                    batch.counts[name.rpartition("_")[2]] += len(some)  # "mentions", "sections"
            self.show_progress(self.finished + done)
        return {TABLES[name]: TABLES[name].from_dicts(some) for name, some in rows.items()}
