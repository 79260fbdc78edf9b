"""The dataset as dbt sees it: views in a database named `edgar`, and the YAML that declares them as sources."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import yaml

from edgar_assets.clock import Moment
from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.numbers.marts import definitions
from edgar_assets.store import Store
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.tables import RELATIONS, TABLES

DATABASE = "edgar"  # as in `connect()`, so that a model which is a view can be queried there too
GENERATED = "models/edgar_assets.yml"
_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".csv", ".md")
_HEADER = "# Written by `edgar-assets dbt init` from the table declarations. Do not edit.\n"


def attach_dataset(
    db: duckdb.DuckDBPyConnection,
    store: Store,
    names: str,
    *,
    companies: Sequence[str] | None = None,
    as_of: Moment | None = None,
) -> None:
    """Give every connection to `db` the named tables at one commit, and the standard lines and formulas."""
    with db.cursor() as cursor:
        cursor.execute("set autoinstall_known_extensions = false; set global TimeZone = 'UTC'")
        cursor.execute(f"attach or replace ':memory:' as {DATABASE}; use {DATABASE}")
        store.attach(cursor, names, companies=companies, as_of=as_of, temporary=False)
        definitions.create_in(cursor, definitions.load_definitions(store.settings.metrics_file))


def read_files(folder: Path) -> dict[str, str]:
    """A dbt project's own files, by path: not those that dbt or `generated_file` writes."""
    parts = ("models", "macros", "tests", "seeds")
    paths = [*folder.glob("[!.]*.yml"), *(path for part in parts for path in folder.glob(f"{part}/**/[!.]*"))]
    names = {path.relative_to(folder).as_posix() for path in paths if path.suffix in _SUFFIXES} - {GENERATED}
    return {name: (folder / name).read_text("utf-8") for name in names}


def generated_file(files: dict[str, str]) -> dict[str, str]:
    """The source `store`, with each table that the project does not declare itself. dbt refuses duplicates."""
    documents = {name: _parse_yaml(name, text) for name, text in files.items() if name.endswith((".yml", ".yaml"))}
    listed = [source for document in documents.values() for source in document.get("sources") or ()]
    declared = {table["name"] for each in listed if each["name"] == "store" for table in each.get("tables", ())}
    relations = [RELATIONS[name] for name in sorted(RELATIONS.keys() - declared)]
    source: dict[str, Any] = {"name": "store", "database": DATABASE, "schema": "main"}
    if documents["dbt_project.yml"].get("name") != "edgar_assets":
        content = {"sources": [source | {"tables": [_described(each) for each in relations]}]}
    else:  # the package's own project, which is quicker to parse without columns
        marts = [
            _mart(Path(name).stem, table)
            for name, sql in sorted(files.items())
            for table in TABLES.values()
            if "per_company" in sql and (name.endswith(f"/{table.name}.sql") or f'alias="{table.name}"' in sql)
        ]
        content = {"sources": [source | {"tables": [{"name": each.name} for each in relations]}], "models": marts}
    return {GENERATED: _HEADER + yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=120)}


def _parse_yaml(name: str, text: str) -> dict[str, Any]:
    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise ConfigurationError(f"The dbt project's {name} is not valid YAML: {error}") from None


def _described(relation: Relation) -> dict[str, Any]:
    columns = [{"name": name, "data_type": kind, "description": text} for name, kind, text in relation.columns]
    return {"name": relation.name, "description": relation.description, "columns": columns}


def _mart(model: str, table: Table) -> dict[str, Any]:
    test = {"name": f"{model}_key_is_unique", "arguments": {"columns": list(table.key)}}
    return {"name": model, "description": table.description, "data_tests": [{"unique_key": test}]}
