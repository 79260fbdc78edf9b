"""Bringing the marts up to date: pending companies are built and tested in private, and only then committed."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts.definitions import load_definitions
from edgar_assets.pipeline.numbers.marts.project import load_project
from edgar_assets.pipeline.numbers.marts.runner import Runner
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.versions import version_of
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import Unit
from edgar_assets.store.schema import Stage, Table
from edgar_assets.store.tables import needed_by

COMPANIES_PER_BUILD = 500
STORED_ROWS_PER_BUILD = 1_000_000  # forty companies with their whole history, which take about a gigabyte


@dataclass
class Outcome:
    companies: set[str] = field(default_factory=set)  # brought up to date
    held_back: set[str] = field(default_factory=set)  # companies that failed a test, or broke a model
    failing_rows: Counter[str] = field(default_factory=Counter)  # by the name of the test


def build_marts(
    store: Store, names: Collection[str] | None = None, companies: Collection[str] | None = None
) -> Outcome:
    """Bring up to date the marts that use the dbt models of these names, or all.

    A build of named companies does not wait for one of all, which may take hours.
    """
    project, outcome = load_project(), Outcome()
    defined = load_definitions(store.settings.metrics_file)
    marts = {model: model.table.stage for model in project.models if model.table}
    with store.leases.hold("dbt") if companies is None else nullcontext():
        for stage in dict.fromkeys(marts.values()):
            models = project.needed_for(mart for mart in marts if marts[mart] is stage)
            if names is None or any(model.name in names for model in models):
                checks = [check for check in project.checks if check.model in models]
                given = {name: defined[name] for model in models for name in model.definitions}
                _Build(store, stage, Runner(models, checks, given), outcome).run(companies)
    return outcome


def failure_reason(test: str) -> str:
    return f"The dbt test {test} failed."


@dataclass
class _Build:
    """The work of one stage."""

    store: Store
    stage: Stage
    runner: Runner
    outcome: Outcome

    def run(self, companies: Collection[str] | None) -> None:
        pending = self.store.ledger.pending(
            self.stage, version_of(self.stage, self.store.settings), companies=companies
        )
        with progress("Building marts", len(pending)) as advance:
            for units in self._batches(pending):
                self._build(units)
                advance(len(units))

    def _batches(self, pending: Sequence[Unit]) -> Iterator[Sequence[Unit]]:
        """As few as fit in memory, since planning the models' queries costs more than running them for one company."""
        tables = [each.name for each in needed_by(" ".join(self.runner.sources)) if isinstance(each, Table)]
        count = "select " + " + ".join(f"(select count(*) from {name})" for name in tables)
        for units in in_slices(pending, COMPANIES_PER_BUILD):
            with self.store.reading(count, companies=[unit.key for unit in units]) as db:
                builds = db.execute(count).fetchall()[0][0] // STORED_ROWS_PER_BUILD + 1
            yield from in_slices(units, math.ceil(len(units) / builds))

    def _build(self, units: Sequence[Unit]) -> None:
        companies = [unit.key for unit in units]
        try:
            marts, failures = self.runner.run(self.store, companies)
        except (duckdb.DataError, duckdb.OutOfMemoryException) as error:
            if len(units) == 1:
                self._commit(units, {}, {companies[0]: f"Its marts cannot be computed: {str(error).splitlines()[0]}"})
            else:  # halve the batch until the company at fault is alone
                self._build(units[: len(units) // 2])
                self._build(units[len(units) // 2 :])
            return
        except duckdb.Error as error:
            raise RunError(f"The marts could not be built, and are as they were. {error}") from error
        reasons: dict[str, str] = {}
        for check, rows in failures.items():
            if len(rows):
                self.outcome.failing_rows[check.name] += len(rows)
                named = rows["company_id"].to_pylist() if "company_id" in rows.column_names else companies
                reasons |= dict.fromkeys(named, failure_reason(check.name))
        self._commit(units, {model.table: rows for model, rows in marts.items() if model.table}, reasons)

    def _commit(self, units: Sequence[Unit], marts: dict[Table, pa.Table], reasons: dict[str, str]) -> None:
        """The companies that have a reason are recorded as failed, and keep the rows that they had."""
        failed = [replace(unit, state="failed", reason=reasons[unit.key]) for unit in units if unit.key in reasons]
        passed = [unit for unit in units if unit.key not in reasons]
        if failed:
            marts = {table: rows.filter(~pc.field("company_id").isin(list(reasons))) for table, rows in marts.items()}
        self.store.commit(self.stage, passed + failed, marts)
        self.outcome.companies.update(unit.key for unit in passed)
        self.outcome.held_back.update(unit.key for unit in failed)
