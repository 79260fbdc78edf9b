"""One `dbt build` of a stage's marts, in a private database whose sources show only some companies."""

import json
import re
import tempfile
from collections.abc import Sequence
from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts.project import DBT_LOCK, Project
from edgar_assets.pipeline.numbers.marts.sources import DATABASE, attach_dataset
from edgar_assets.store import Store
from edgar_assets.store.schema import Stage, Table, scratch_database
from edgar_assets.store.tables import needed_by, tables_of

MEMORY_LIMIT = "2GB"  # beyond it, work spills to a temporary folder
_CAUSED_BY_DATA = re.compile(r"(Conversion|Out of Range|Out of Memory|Invalid Input) Error: .*")
_OF_ONE_COMPANY = {"company_id", "cik", "accession", "project_id"}  # columns whose every value is one company's

Marts = dict[Table, pa.Table]


class Runner:
    def __init__(self, project: Project, stage: Stage) -> None:
        """Refuses marts that could come out wrong when built a few companies at a time."""
        self.project, self.nodes = project, list(project.nodes_of(stage).values())
        models = [node for node in self.nodes if node["resource_type"] != "test"]
        self.sources = project.sources_of(*models)
        self.marts = {table: node for table in tables_of(stage) for node in models if node["alias"] == table.name}
        for table in tables_of(stage):
            if table not in self.marts or "per_company" not in self.marts[table]["tags"]:
                raise RunError(
                    f"The table {table.name} needs a dbt model with the tag per_company, which promises that a "
                    "company's rows depend on no other company's. A model that ranks or compares companies cannot "
                    "fill a table: build it with `dbt build`."
                )
        for read in needed_by(self.sources):
            if isinstance(read, Table) and read.stage not in stage.inputs:
                raise RunError(
                    f"A dbt model of {stage.name} reads {read.name}, and would not be rebuilt when that changes. "
                    f"Add {read.stage.name} to the stage's inputs."
                )

    def run(self, store: Store, companies: Sequence[str]) -> tuple[Marts, dict[str, pa.Table]]:
        """The rows of each mart or, if tests fail, their failing rows by test. Neither if there is nothing to read."""
        # dbt's `pipeline` target opens the same database by its name.
        with DBT_LOCK, tempfile.TemporaryDirectory() as spill, duckdb.connect(":memory:pipeline") as db:
            db.execute("set temp_directory = ?", [spill])
            db.execute(f"set memory_limit = '{MEMORY_LIMIT}'; attach or replace ':memory:' as marts")
            attach_dataset(db, store, self.project.sources_of(*self.nodes), companies=companies)
            if not any(db.sql(f"select 1 from {DATABASE}.{name} limit 1").fetchall() for name in self.sources.split()):
                return {}, {}
            results = self.project.build(self.nodes).values()
            if errors := [result for result in results if result.status == "error"]:
                raise _exception_for(errors[0])
            for node in (result.node for result in results if getattr(result.node, "compiled_code", None)):
                if _has_window_across_companies(node.compiled_code):
                    raise RunError(
                        f"The dbt node {node.name} ranks or compares companies, and here it sees only some of them. "
                        "Partition each window by company_id, or put it in a model that `dbt build` builds."
                    )
            if failed := [result.node for result in results if result.status == "fail"]:
                return {}, {test.name: db.sql(test.compiled_code).to_arrow_table() for test in failed}
            return {
                table: db.sql(f"from {node['relation_name']}").to_arrow_table() for table, node in self.marts.items()
            }, {}


@cache
def _has_window_across_companies(sql: str) -> bool:
    nodes: list[dict[str, Any]] = []
    with scratch_database().cursor() as db:
        ((tree,),) = db.execute("select json_serialize_sql(?)", [sql]).fetchall()
    json.loads(tree, object_hook=lambda node: nodes.append(node) or node)  # type: ignore[func-returns-value]
    windows = (node["partitions"] for node in nodes if node.get("class") == "WINDOW")
    return any(_OF_ONE_COMPANY.isdisjoint(each.get("column_names", [""])[-1] for each in keys) for keys in windows)


def _exception_for(result: Any) -> Exception:
    """dbt passes on only the text of DuckDB's errors."""
    if found := _CAUSED_BY_DATA.search(result.message):
        return duckdb.DataError(f"{found[0]} (in {result.node.name})")
    return RunError(f"The marts could not be built, and are as they were. {result.message}")
