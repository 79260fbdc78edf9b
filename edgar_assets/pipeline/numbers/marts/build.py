"""The marts' builders: dbt builds and tests pending companies in private, and only those that pass are committed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import duckdb

from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.numbers.marts.definitions import load_definitions
from edgar_assets.pipeline.numbers.marts.project import read_project, source_files
from edgar_assets.pipeline.numbers.marts.runner import Runner
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.schema import Table
from edgar_assets.store.tables import needed_by
from edgar_assets.store.tables.numbers.marts import MARTS
from edgar_assets.store.tables.projects.marts import SUMMARIZED

STORED_ROWS_PER_BUILD = 1_000_000  # forty companies with their whole history, which take about a gigabyte


class _UntracedFailureError(Exception):
    """A test failed without naming a company, so the batch must be halved."""


class MartBuilder(Builder):
    batch_size = 500
    activity = "Building marts"
    unit_errors = (duckdb.DataError, _UntracedFailureError)
    defined_by_hand = True
    sharded = False

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        definitions = load_definitions(store.settings.metrics_file)
        return [digest_of(sorted(source_files().items()), sorted(definitions.items()))]

    @cached_property
    def runner(self) -> Runner:
        return Runner(read_project(), self.stage)

    def batches(self, units: Sequence[Unit], weights: Mapping[str, int]) -> Iterator[Sequence[Unit]]:
        """As few as fit in memory, since planning the models' queries costs more than running them for one company."""
        tables = [each.name for each in needed_by(self.runner.sources) if isinstance(each, Table)]
        count = "select " + " + ".join(f"(select count(*) from {name})" for name in tables)
        for some in in_slices(units, self.batch_size):
            builds = self.store.query(count, companies=[unit.key for unit in some]).item() // STORED_ROWS_PER_BUILD + 1
            yield from in_slices(some, math.ceil(len(some) / builds))

    def build(self, batch: Batch) -> Rows:
        companies = set(batch.keys)
        while companies:  # dbt skips whatever comes after a failed test, so the other companies are built again
            try:
                marts, failures = self.runner.run(self.store, sorted(companies))
            except (duckdb.DataError, duckdb.OutOfMemoryException) as error:
                raise duckdb.DataError(f"Its marts cannot be computed: {str(error).splitlines()[0]}") from error
            if not failures:
                return marts
            reasons: dict[str, list[str]] = {}
            for test, rows in sorted(failures.items()):
                named = set(rows["company_id"].to_pylist()) if "company_id" in rows.column_names else set()
                if not (named and named <= companies) and len(companies) > 1:
                    raise _UntracedFailureError
                batch.counts[f"failing_rows/{test}"] += len(rows)
                for company in named & companies or companies:
                    reasons.setdefault(company, []).append(failure_reason(test))
            for company, said in reasons.items():
                batch.fail(company, " ".join(said))
            companies -= reasons.keys()
        return {}


class StatementMartBuilder(MartBuilder):
    stage = MARTS
    assets: ClassVar = {"derived_metrics": ()}


class ProjectMartBuilder(MartBuilder):
    stage = SUMMARIZED
    assets: ClassVar = {"project_overrun_versions": ()}


def failure_reason(test: str) -> str:
    return f"The dbt test {test} failed."
