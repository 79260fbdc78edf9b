"""The dbt project made ready to run: copied out of the package, given its generated files, and parsed once."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from edgar_assets.errors import RunError
from edgar_assets.pipeline.marts import definitions
from edgar_assets.store.ledger import digest_of
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.tables import RELATIONS, TABLES, named_in

STORE_SCHEMA = "store"
DATABASE = "marts.duckdb"  # as profiles.yml names it


@dataclass(frozen=True)
class Project:
    folder: Path
    manifest: dict[str, Any]

    @property
    def marts(self) -> dict[str, Table]:
        """The models that fill a declared table, by id. The table's name is the model's alias."""
        models = (node for node in self.manifest["nodes"].values() if node["resource_type"] == "model")
        return {node["unique_id"]: TABLES[node["alias"]] for node in models if node["alias"] in TABLES}

    def upstream(self, ids: Iterable[str]) -> set[str]:
        """These nodes, and all that they are built from."""
        return {each for node in ids for each in (node, *self.upstream(self.manifest["parent_map"][node]))}

    def sources(self, ids: Iterable[str]) -> list[Relation]:
        """The relations of the store among these nodes."""
        found = (self.manifest["sources"][each] for each in sorted(ids) if each in self.manifest["sources"])
        return [RELATIONS[source["name"]] for source in found if source["source_name"] == STORE_SCHEMA]

    def version(self, ids: Iterable[str]) -> str:
        """Changes with the code of these nodes, and with the macros."""
        code = sorted(self.manifest["nodes"][each]["raw_code"] for each in ids if each in self.manifest["nodes"])
        return digest_of(code, [path.read_text("utf-8") for path in sorted(self.folder.glob("macros/*.sql"))])

    def build(self, workspace: Path, ids: Iterable[str]) -> list[dict[str, Any]]:
        """Build these models in the workspace's database, and test them. Returns dbt's result for each node."""
        (workspace / "target").mkdir()
        shutil.copy(self.folder / "target" / "partial_parse.msgpack", workspace / "target")
        names = (self.manifest["nodes"][each]["name"] for each in ids)
        _dbt(self.folder, workspace, "build", "--indirect-selection=cautious", "--select", *(f"+{n}" for n in names))
        return list(json.loads((workspace / "target" / "run_results.json").read_bytes())["results"])


@cache
def load_project() -> Project:
    """The parsed project, from the user's cache folder if its files and dbt are as they were."""
    files = _files()
    name = digest_of(sorted(files.items()), version("dbt-core"), version("dbt-duckdb"))
    try:
        return _prepare(user_cache_path("edgar-assets") / "dbt" / name, files)
    except OSError:  # no home folder that can be written to, as in some containers
        return _prepare(Path(tempfile.mkdtemp(prefix="edgar-assets-"), name), files)


def _prepare(folder: Path, files: dict[str, str]) -> Project:
    manifest = folder / "manifest.json"
    if not manifest.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not manifest.exists():
                for name, text in files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_text(text, "utf-8")
                _dbt(folder, folder, "parse")
                (folder / "target" / "manifest.json").replace(manifest)
    return Project(folder, json.loads(manifest.read_bytes()))


def _files() -> dict[str, str]:
    paths = (path for path in definitions.FOLDER.rglob("*") if path.suffix in (".sql", ".yml"))
    files = {path.relative_to(definitions.FOLDER).as_posix(): path.read_text("utf-8") for path in paths}
    models = {Path(name).stem: sql for name, sql in files.items() if name.startswith("models/") and name[-4:] == ".sql"}
    read = named_in(" ".join(models.values()))
    declared = {
        "sources": [
            {"name": STORE_SCHEMA, "tables": [_described(relation.name, relation) for relation in read]},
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
        {"name": column.name, "data_type": column.type, "description": column.description}
        for column in relation.columns
    ]
    return {"name": name, "description": relation.description, "columns": columns}


def _key_test(model: str, table: Table) -> dict[str, Any]:
    return {"unique_key": {"name": f"{model}_key_is_unique", "arguments": {"columns": list(table.key)}}}


def _dbt(project: Path, workspace: Path, *arguments: str) -> None:
    """dbt keeps global state and a connection open, so it gets a process. The user's own dbt settings stay out."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments, "--quiet"]
    command += ["--project-dir", str(project), "--profiles-dir", str(project), "--log-level-file=none"]
    command += ["--target-path", str(workspace / "target"), "--log-path", str(workspace / "logs")]
    done = subprocess.run(command, cwd=workspace, env=environment | {"DO_NOT_TRACK": "1"}, capture_output=True)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise RunError(f"dbt {arguments[0]} failed, and the marts are as they were.\n{output[-3000:]}")
