"""Building the marts of pending companies: in a private database, tested there, and only then committed."""

import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from edgar_assets.pipeline.marts import definitions
from edgar_assets.pipeline.marts.project import DATABASE, STORE_SCHEMA, Project, load_project
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import Unit, digest_of
from edgar_assets.store.publish import open_duckdb
from edgar_assets.store.schema import Relation, Stage

COMPANIES_PER_BUILD = 150

# Only what the models can use is copied, which of `facts` is about a tenth.
_COPIED = {
    "facts": f"""select company_id, cik, accession, form, concept, period_start, period_end, value, unit, dimensions,
            fact_idx, document_id, chunk_idx, filed_at
        from facts
        where concept in (select concept from {definitions.SCHEMA}.line_terms union select 'dei:DocumentType')
            and (dimensions = '{{}}' or starts_with(concept, 'dei:') or starts_with(concept, 'us-gaap:Revenue'))""",
    "company_facts": "select distinct company_id, accession, filed_at from company_facts",
}


@dataclass
class Outcome:
    companies: set[str] = field(default_factory=set)  # brought up to date
    held_back: set[str] = field(default_factory=set)  # companies that failed a test
    failures: Counter[str] = field(default_factory=Counter)  # failing rows, by the id of each test that ran


def build_marts(store: Store, models: Collection[str] | None = None) -> Outcome:
    """Bring up to date the marts that use these dbt models, or all. With nothing pending, dbt is not started."""
    project = load_project()
    defined = definitions.load_definitions(store.settings.metrics_file)
    build = _Build(store, project, defined)
    with store.leases.hold("dbt"):
        pending: dict[Stage, list[Unit]] = {}
        for stage in dict.fromkeys(table.stage for table in project.marts.values()):
            nodes = build.nodes(stage)
            if models is None or nodes.intersection(models):
                given = [rows for name, rows in defined.items() if any(node.endswith(f".{name}") for node in nodes)]
                pending[stage] = store.ledger.pending(stage, digest_of(project.version(nodes), given))
        companies = sorted({unit.key for units in pending.values() for unit in units})
        with progress("Building marts", len(companies)) as advance:
            for some in map(set, in_slices(companies, COMPANIES_PER_BUILD)):
                work = {stage: [unit for unit in units if unit.key in some] for stage, units in pending.items()}
                build.run({stage: units for stage, units in work.items() if units})
                advance(len(some))
    return build.outcome


@dataclass
class _Build:
    store: Store
    project: Project
    defined: dict[str, definitions.Rows]
    outcome: Outcome = field(default_factory=Outcome)

    def marts(self, stage: Stage) -> list[str]:
        return [node for node, table in self.project.marts.items() if table.stage is stage]

    def nodes(self, stage: Stage) -> set[str]:
        return self.project.upstream(self.marts(stage))

    def run(self, work: dict[Stage, list[Unit]]) -> None:
        with tempfile.TemporaryDirectory(prefix="edgar-assets-dbt-") as folder:
            path = Path(folder, DATABASE)
            with open_duckdb(self.store.storage, path) as db:
                with_input = self._copy_inputs(db, work)
            marts = [node for stage in with_input for node in self.marts(stage)]
            results = self.project.build(Path(folder), marts) if marts else []
            tests = [result for result in results if result["unique_id"].startswith("test.")]
            self.outcome.failures.update({test["unique_id"]: test["failures"] or 0 for test in tests})
            with open_duckdb(self.store.storage, path, read_only=True) as db:
                for stage, units in work.items():
                    self._commit(db, stage, units, tests, is_built=stage in with_input)

    def _copy_inputs(self, db: duckdb.DuckDBPyConnection, work: dict[Stage, list[Unit]]) -> list[Stage]:
        """Returns the stages that have any. dbt reads copies, so it needs no access to the store, which may be S3."""
        db.execute(f"create schema {STORE_SCHEMA}; create schema {definitions.SCHEMA}")
        for name, rows in self.defined.items():
            db.from_arrow(pa.Table.from_pylist(rows)).create(f"{definitions.SCHEMA}.{name}")
        readers: dict[Relation, list[Stage]] = {}
        for stage in work:
            for relation in self.project.sources(self.nodes(stage)):
                readers.setdefault(relation, []).append(stage)
        with_input = set()
        for relation, stages in readers.items():
            companies = sorted({unit.key for stage in stages for unit in work[stage]})
            with db.cursor() as copier:
                self.store.attach(copier, relation.name, companies=companies)
                query = _COPIED.get(relation.name, f"from {relation.name}")
                if copier.execute(f"create table {STORE_SCHEMA}.{relation.name} as {query}").fetchall()[0][0]:
                    with_input.update(stages)
        return [stage for stage in work if stage in with_input]

    def _commit(
        self,
        db: duckdb.DuckDBPyConnection,
        stage: Stage,
        units: Sequence[Unit],
        tests: list[dict[str, Any]],
        *,
        is_built: bool,
    ) -> None:
        reasons: dict[str, str] = {}
        for test in (self.project.manifest["nodes"][test["unique_id"]] for test in tests if test["failures"]):
            if self.nodes(stage).issuperset(test["depends_on"]["nodes"]):
                failing = db.sql(f"from {test['relation_name']}")
                named = failing.select("company_id").distinct().fetchall() if "company_id" in failing.columns else None
                for company in [unit.key for unit in units] if named is None else [row[0] for row in named]:
                    reasons[company] = f"The dbt test {test['name']} failed."
        passed = [unit.key for unit in units if unit.key not in reasons]
        rows = {
            table: db.sql(
                f"from main.{table.name} where company_id in (select unnest(?::varchar[]))", params=[passed]
            ).to_arrow_table()
            for table in self.project.marts.values()
            if table.stage is stage and is_built
        }
        done = [replace(u, state="failed", reason=reasons[u.key]) if u.key in reasons else u for u in units]
        self.store.commit(stage, done, rows)
        self.outcome.companies.update(passed)
        self.outcome.held_back.update(unit.key for unit in units if unit.key in reasons)
