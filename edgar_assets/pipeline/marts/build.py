"""Building the marts of pending companies: in a private database, tested there, and only then committed."""

import math
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import duckdb
import pyarrow as pa

from edgar_assets.errors import RunError
from edgar_assets.pipeline.marts import definitions
from edgar_assets.pipeline.marts.project import STORE_SCHEMA, Check, Model, load_project
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import Unit, digest_of
from edgar_assets.store.publish import open_duckdb
from edgar_assets.store.schema import Stage, Table
from edgar_assets.store.tables import needed_by

COMPANIES_PER_BUILD = 500
STORED_ROWS_PER_BUILD = 1_000_000  # forty companies with their whole history, which take about 0.7 GB
MEMORY_LIMIT = "2GB"  # beyond it, work spills to a temporary folder

# Only what the models can use is copied, which of `facts` is about a tenth.
_COPIED = {
    "facts": f"""select company_id, cik, accession, form, concept, period_start, period_end, value, unit, dimensions,
            fact_idx, document_id, chunk_idx, filed_at
        from facts
        where concept in (select concept from {definitions.SCHEMA}.line_terms union select 'dei:DocumentType')
            and (dimensions = '{{}}' or starts_with(concept, 'dei:') or starts_with(concept, 'us-gaap:Revenue'))""",
}


@dataclass
class Outcome:
    companies: set[str] = field(default_factory=set)  # brought up to date
    held_back: set[str] = field(default_factory=set)  # companies that failed a test, or broke a model
    failing_rows: Counter[str] = field(default_factory=Counter)  # by the name of the test


def build_marts(store: Store, names: Collection[str] | None = None) -> Outcome:
    """Bring up to date the marts that use the dbt models of these names, or all."""
    project, outcome = load_project(), Outcome()
    defined = definitions.load_definitions(store.settings.metrics_file)
    marts = {model: model.table.stage for model in project.models if model.table}
    with store.leases.hold("dbt"):
        for stage in dict.fromkeys(marts.values()):
            models = project.needed_for(mart for mart in marts if marts[mart] is stage)
            if names is None or any(model.name in names for model in models):
                checks = [check for check in project.checks if check.model in models]
                given = {name: defined[name] for model in models for name in model.definitions}
                _Build(store, stage, models, checks, given, outcome).run()
    return outcome


def failure_reason(check: Check) -> str:
    return f"The dbt test {check.name} failed."


@dataclass
class _Build:
    """The work of one stage."""

    store: Store
    stage: Stage
    models: list[Model]
    checks: list[Check]
    defined: dict[str, definitions.Rows]
    outcome: Outcome

    def run(self) -> None:
        version = digest_of(sorted(model.sql for model in self.models), sorted(self.defined.items()))
        pending = self.store.ledger.pending(self.stage, version)
        with progress("Building marts", len(pending)) as advance:
            for units in in_slices(pending, COMPANIES_PER_BUILD):
                builds = self._stored_rows(units) // STORED_ROWS_PER_BUILD + 1
                for some in in_slices(units, math.ceil(len(units) / builds)):
                    self._commit(some)
                    advance(len(some))

    @property
    def sources(self) -> list[str]:
        return sorted({source.name for model in self.models for source in model.sources})

    def _stored_rows(self, units: Sequence[Unit]) -> int:
        tables = [each.name for each in needed_by(" ".join(self.sources)) if isinstance(each, Table)]
        query = "select " + " + ".join(f"(select count(*) from {name})" for name in tables)
        with self.store.reading(query, companies=[unit.key for unit in units]) as db:
            return int(db.execute(query).fetchall()[0][0])

    def _commit(self, units: Sequence[Unit]) -> None:
        try:
            rows, reasons = self._build([unit.key for unit in units])
        except (duckdb.DataError, duckdb.OutOfMemoryException) as error:
            if len(units) > 1:  # halve the batch until the company at fault is alone
                self._commit(units[: len(units) // 2])
                self._commit(units[len(units) // 2 :])
                return
            rows, reasons = {}, {units[0].key: f"Its marts cannot be computed: {str(error).splitlines()[0]}"}
        except duckdb.Error as error:
            raise RunError(f"The marts could not be built, and are as they were. {error}") from error
        done = [
            replace(unit, state="failed", reason=reasons[unit.key]) if unit.key in reasons else unit for unit in units
        ]
        self.store.commit(self.stage, done, rows)
        self.outcome.companies.update(unit.key for unit in units if unit.key not in reasons)
        self.outcome.held_back.update(reasons)

    def _build(self, companies: list[str]) -> tuple[dict[Table, pa.Table], dict[str, str]]:
        """The rows of the companies that pass the tests, and why each of the others does not."""
        with self._database() as db:
            if not self._copy_sources(db, companies):
                return {}, {}
            for model in self.models:
                db.execute(f"create {model.materialized} {model.relation} as {model.sql}")
            reasons = {
                company: failure_reason(check)
                for check in self.checks
                for company in self._failing(db, check, companies)
            }
            passed = "from {} where not list_contains(?::varchar[], company_id)"
            return {
                model.table: db.sql(passed.format(model.relation), params=[list(reasons)]).to_arrow_table()
                for model in self.models
                if model.table
            }, reasons

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with tempfile.TemporaryDirectory(prefix="edgar-assets-marts-") as spill, open_duckdb(self.store.storage) as db:
            db.execute("set temp_directory = ?", [spill])
            db.execute("set memory_limit = ?", [MEMORY_LIMIT])
            db.execute(f"create schema {STORE_SCHEMA}")
            definitions.create_in(db, self.defined)
            yield db

    def _copy_sources(self, db: duckdb.DuckDBPyConnection, companies: list[str]) -> int:
        """Returns the number of rows. The store's views get a connection of their own, as models share their names."""
        with db.cursor() as copier:
            self.store.attach(copier, " ".join(self.sources), companies=companies)
            rows = 0
            for name in self.sources:
                query = _COPIED.get(name, f"from {name}")
                rows += copier.execute(f"create table {STORE_SCHEMA}.{name} as {query}").fetchall()[0][0]
            return rows

    def _failing(self, db: duckdb.DuckDBPyConnection, check: Check, companies: list[str]) -> list[str]:
        """The companies that a test's rows name, or all if its rows name none."""
        rows = db.sql(check.sql).to_arrow_table()
        self.outcome.failing_rows[check.name] += len(rows)
        if "company_id" in rows.column_names:
            return list(map(str, rows["company_id"].unique().to_pylist()))
        return companies if len(rows) else []
