"""What `dbt build` does, without starting dbt: its compiled models and tests, run on a copy of some companies' rows."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from edgar_assets.pipeline.numbers.marts import definitions
from edgar_assets.pipeline.numbers.marts.project import STORE_SCHEMA, Check, Model
from edgar_assets.store import Store
from edgar_assets.store.publish import open_duckdb

MEMORY_LIMIT = "2GB"  # beyond it, work spills to a temporary folder

# Only what the models can use is copied, which of `facts` is about a fifth.
_COPIED = {
    "facts": f"""select company_id, cik, accession, form, concept, period_start, period_end, value, unit, dimensions,
            fact_idx, document_id, chunk_idx, filed_at
        from facts
        where concept in (select concept from {definitions.SCHEMA}.line_terms union select 'dei:DocumentType')
            and (dimensions = '{{}}' or starts_with(concept, 'dei:') or starts_with(concept, 'us-gaap:Revenue'))
            -- The filer's own lines of the balance sheet.
            or dimensions = '{{}}' and period_start is null and chunk_idx is not null
                and not regexp_matches(concept, '^(us-gaap|ifrs-full|dei|srt):')""",
}


@dataclass(frozen=True)
class Runner:
    models: list[Model]  # parents first
    checks: list[Check]
    defined: dict[str, definitions.Rows]

    @property
    def sources(self) -> list[str]:
        return sorted({source.name for model in self.models for source in model.sources})

    def run(self, store: Store, companies: Sequence[str]) -> tuple[dict[Model, pa.Table], dict[Check, pa.Table]]:
        """The rows of each mart, and the rows that fail each test. Both are empty if there is nothing to read."""
        with _private_database(store) as db:
            if not self.copy_sources(db, store, companies):
                return {}, {}
            for model in self.models:
                db.execute(f"create {model.materialized} {model.relation} as {model.sql}")
            marts = {model: db.sql(f"from {model.relation}").to_arrow_table() for model in self.models if model.table}
            return marts, {check: db.sql(check.sql).to_arrow_table() for check in self.checks}

    def copy_sources(self, db: duckdb.DuckDBPyConnection, store: Store, companies: Sequence[str]) -> int:
        """Returns the number of rows. The store's views get a connection of their own, as models share their names."""
        definitions.create_in(db, self.defined)
        db.execute(f"create schema {STORE_SCHEMA}")
        rows = 0
        with db.cursor() as copier:
            store.attach(copier, " ".join(self.sources), companies=companies)
            for name in self.sources:
                query = _COPIED.get(name, f"from {name}")
                rows += copier.execute(f"create table {STORE_SCHEMA}.{name} as {query}").fetchall()[0][0]
        return rows


@contextmanager
def _private_database(store: Store) -> Iterator[duckdb.DuckDBPyConnection]:
    with tempfile.TemporaryDirectory(prefix="edgar-assets-marts-") as spill, open_duckdb(store.storage) as db:
        db.execute("set temp_directory = ?", [spill])
        db.execute("set memory_limit = ?", [MEMORY_LIMIT])
        yield db
