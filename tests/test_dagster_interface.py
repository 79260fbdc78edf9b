"""The source uses only what Dagster exports or documents, so that a new release of it needs no change here."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("edgar_assets", "spid", "dbt_project", "docker")
FILES = [
    *(path for folder in FOLDERS for end in ("py", "y*ml", "toml") for path in (ROOT / folder).rglob(f"*.{end}")),
    *ROOT.glob("*.y*ml"),
    ROOT / "pyproject.toml",
    ROOT / "docker" / "Dockerfile",
]
# Dagster's manual has users name these: the launcher in dagster.yaml, and the app on Celery's command line.
DOCUMENTED_SUBMODULES = {"dagster_celery.launcher", "dagster_celery.app"}

PACKAGE = r"dagster(?:_(?:aws|celery|dbt|duckdb|graphql|pipes|postgres|shared|webserver))?"
PRIVATE_PATH = re.compile(rf"\b(?:{PACKAGE}|dg)(?:\.\w+)*\._(?!_)\w+|\bdagster\.(?:core|serdes)\b|\bdagster_shared\b")
NAMED_TUPLE_METHODS = {"_asdict", "_fields", "_make"}


def private_names(text, is_python=True):
    found = [match[0] for match in PRIVATE_PATH.finditer(text)]
    nodes = list(ast.walk(ast.parse(text))) if is_python else []
    imports = [(alias.name, None) for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imports += [(node.module, a.name) for node in nodes if isinstance(node, ast.ImportFrom) for a in node.names]
    imports = [(module, name) for module, name in imports if re.fullmatch(rf"{PACKAGE}(\..+)?", module or "")]
    found += [module for module, _ in imports if "." in module and module not in DOCUMENTED_SUBMODULES]
    found += [name for _, name in imports if name and name.startswith("_")]
    if imports:  # any object here may be Dagster's
        attributes = (node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[^_]", node.attr))
        found += [
            ast.unparse(node)
            for node in attributes
            if ast.unparse(node.value) not in ("self", "cls") and node.attr not in NAMED_TUPLE_METHODS
        ]
    return sorted(set(found) - {"multiprocessing.process._current_process"})


def test_no_source_file_names_a_private_part_of_dagster():
    assert ROOT / "edgar_assets" / "dagster.yaml" in FILES
    found = {str(path.relative_to(ROOT)): private_names(path.read_text(), path.suffix == ".py") for path in FILES}
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "code",
    [
        "from dagster._core.storage import tags",
        "from dagster import _check",
        "import dagster_shared",
        "from dagster_postgres.utils import DagsterPostgresException",
        "from dagster_dbt.core.resource import DbtCliResource",
        "LOGS = {'module': 'dagster._core.storage.noop_compute_log_manager'}",
        "LOGS = {'module': 'dagster.core.storage.noop_compute_log_manager'}",
        "import dagster as dg\ndg.DagsterInstance.get()._event_storage",
        "import dagster as dg\ncontext._replace(dagster_run=None)",
    ],
)
def test_the_scan_finds_each_way_of_naming_one(code):
    assert private_names(code)
