"""The dbt project, compiled to SQL. Starting dbt takes seconds, so that is done once and kept in the user's cache."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts import definitions
from edgar_assets.store.ledger import digest_of
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.tables import RELATIONS, TABLES, named_in

STORE_SCHEMA = "store"


@dataclass(frozen=True, eq=False)
class Model:
    id: str
    name: str
    folder: str
    relation: str  # its name in the database, quoted
    materialized: str  # table or view
    sql: str
    parents: tuple["Model", ...]
    sources: tuple[Relation, ...]  # what it reads of the store
    definitions: tuple[str, ...]  # and of `definitions.NAMES`
    table: Table | None  # the declared table that it fills, if it is a mart


@dataclass(frozen=True, eq=False)
class Check:
    """A dbt test: a query for rows that should not exist."""

    name: str
    sql: str
    model: Model  # the last one built of those that it reads


@dataclass(frozen=True)
class Project:
    manifest: dict[str, Any]
    models: list[Model]  # parents first
    checks: list[Check]

    def needed_for(self, wanted: Iterable[Model]) -> list[Model]:
        """These models and all that they are built from, parents first."""
        needed = set(wanted)
        for model in reversed(self.models):
            if model in needed:
                needed.update(model.parents)
        return [model for model in self.models if model in needed]


@cache
def load_project() -> Project:
    files = project_files()
    name = digest_of(sorted(files.items()), version("dbt-core"), version("dbt-duckdb"))
    try:
        manifest = json.loads(_cached_manifest(files, user_cache_path("edgar-assets") / "dbt" / f"{name}.json"))
    except (OSError, ValueError):  # no home folder that can be written to, or a file that a power cut left short
        manifest = json.loads(_compile(files))
    return _project(manifest)


def _project(manifest: dict[str, Any]) -> Project:
    models: dict[str, Model] = {}
    checks = []
    for node_id in TopologicalSorter(manifest["parent_map"]).static_order():
        if not (node := manifest["nodes"].get(node_id)):
            continue
        read = manifest["parent_map"][node_id]
        parents = tuple(model for model_id, model in models.items() if model_id in read)
        sources = [source for source_id, source in manifest["sources"].items() if source_id in read]
        if node["resource_type"] == "test":
            checks.append(Check(node["name"], node["compiled_code"], parents[-1]))
            continue
        models[node_id] = Model(
            id=node_id,
            name=node["name"],
            folder=node["fqn"][1],
            relation=node["relation_name"],
            materialized=node["config"]["materialized"],
            sql=node["compiled_code"],
            parents=parents,
            sources=tuple(RELATIONS[each["name"]] for each in sources if each["source_name"] == STORE_SCHEMA),
            definitions=tuple(each["name"] for each in sources if each["source_name"] == definitions.SCHEMA),
            table=TABLES.get(node["alias"]),
        )
    return Project(manifest, list(models.values()), checks)


def _cached_manifest(files: dict[str, str], path: Path) -> bytes:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.write_bytes(_compile(files))
                draft.replace(path)
    return path.read_bytes()


def _compile(files: dict[str, str]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="edgar-assets-dbt-") as folder:
        run_dbt(Path(folder), files, "compile", "--no-populate-cache")
        return Path(folder, "target", "manifest.json").read_bytes()


def run_dbt(folder: Path, files: dict[str, str], *arguments: str) -> None:
    """dbt keeps global state, so it gets a process. The user's own dbt settings stay out."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments, "--quiet"]
    done = subprocess.run(command, cwd=folder, env=environment | {"DO_NOT_TRACK": "1"}, capture_output=True)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise RunError(f"dbt {arguments[0]} failed.\n{output[-3000:]}")


def source_files() -> dict[str, str]:
    paths = (path for path in definitions.FOLDER.rglob("*") if path.suffix in (".sql", ".yml"))
    return {path.relative_to(definitions.FOLDER).as_posix(): path.read_text("utf-8") for path in paths}


def project_files() -> dict[str, str]:
    """The project's files, and one more with what the store declares: sources, descriptions and tests of keys."""
    files = source_files()
    models = {Path(name).stem: sql for name, sql in files.items() if name.startswith("models/") and ".sql" in name}
    declared = {
        "sources": [
            {
                "name": STORE_SCHEMA,
                "tables": [_described(each.name, each) for each in named_in(" ".join(models.values()))],
            },
            {"name": definitions.SCHEMA, "tables": [{"name": name} for name in definitions.NAMES]},
        ],
        "models": [
            _described(name, table) | {"data_tests": [_key_test(name, table)]}
            for name, sql in sorted(models.items())
            for table in TABLES.values()
            if table.name == name or f'alias="{table.name}"' in sql
        ],
    }
    return files | {"models/declared.yml": json.dumps(declared, indent=1)}  # JSON is YAML too


def _described(name: str, relation: Relation) -> dict[str, Any]:
    columns = [
        {"name": each.name, "data_type": each.type, "description": each.description} for each in relation.columns
    ]
    return {"name": name, "description": relation.description, "columns": columns}


def _key_test(model: str, table: Table) -> dict[str, Any]:
    return {"unique_key": {"name": f"{model}_key_is_unique", "arguments": {"columns": list(table.key)}}}
