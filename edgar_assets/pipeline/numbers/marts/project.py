"""The package's dbt project: its files, its manifest, and which of its models and tests the pipeline runs."""

import json
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts import definitions, sources
from edgar_assets.store.ledger import digest_of
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.numbers.marts import MARTS
from edgar_assets.store.tables.projects.marts import SUMMARIZED

MART_STAGES = (MARTS, SUMMARIZED)
DBT_LOCK = threading.RLock()  # dbt keeps its state in globals

Node = dict[str, Any]  # a model, seed or test, as dbt's manifest.json describes it


@dataclass(frozen=True)
class Project:
    files: tuple[tuple[str, str], ...]  # each a path and its text

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """From the user's cache if it is there, so that a run with nothing to build does not start dbt."""
        with suppress(OSError, ValueError):
            return dict(json.loads((self._cache / "manifest.json").read_bytes()))
        with self._copy() as folder:
            _invoke(folder, ["parse"])
            with suppress(OSError):  # no home folder that can be written to
                shutil.copytree(folder / "target", self._cache, dirs_exist_ok=True)
            return dict(json.loads((folder / "target" / "manifest.json").read_bytes()))

    def nodes_of(self, stage: Stage) -> dict[str, Node]:
        """By id, parents first: the models that fill a stage's tables, all that those are built from, and their tests.

        A test that only warns or that tolerates some failures, or a test of a source alone, needs the whole dataset.
        """
        nodes, tables = self.manifest["nodes"], [table.name for table in tables_of(stage)]
        parents = {child: set(ids) & set(nodes) for child, ids in self.manifest["parent_map"].items()}
        ids = [key for key, node in nodes.items() if node["resource_type"] == "model" and node["alias"] in tables]
        for key in ids:  # grows as it goes
            ids += parents[key].difference(ids)
        tests = [key for key, node in nodes.items() if _is_company_test(node) and set() < parents[key] <= set(ids)]
        return {key: nodes[key] for key in TopologicalSorter(parents).static_order() if key in ids + tests}

    @cached_property
    def unused_nodes(self) -> list[Node]:
        """What the pipeline leaves to `dbt build`."""
        used = {key for stage in MART_STAGES for key in self.nodes_of(stage)}
        nodes = self.manifest["nodes"] | self.manifest["unit_tests"]
        return [node for key, node in nodes.items() if key not in used and node["resource_type"] != "operation"]

    def sources_of(self, *nodes: Node) -> str:
        """The names of the dataset's tables and views that these read, with spaces between."""
        read = {key for node in nodes for key in self.manifest["parent_map"][node["unique_id"]]}
        found = (source for key, source in self.manifest["sources"].items() if key in read)
        return " ".join(source["identifier"] for source in found if source["schema"] != definitions.SCHEMA)

    def build(self, nodes: list[Node]) -> dict[str, Any]:
        """Run `dbt build` on just these. Returns dbt's result for each, by id."""
        with self._copy() as folder:
            for node in self.parsed.nodes.values():  # dbt expects to use a manifest once, and in one folder
                if node.resource_type == "seed":
                    node.root_path = str(folder)
                else:
                    node.extra_ctes_injected = False
            selection = ["--select", selector(nodes), "--indirect-selection", "empty", "--no-write-json"]
            return {each.node.unique_id: each for each in _invoke(folder, ["build", *selection], self.parsed).results}

    @cached_property
    def parsed(self) -> Any:
        """dbt's own manifest object. Keeping it is what makes later builds quick."""
        with self._copy() as folder:
            with suppress(OSError):
                shutil.copytree(self._cache, folder / "target")  # for dbt's partial parsing
            return _invoke(folder, ["parse", "--no-write-json"])

    @property
    def _cache(self) -> Path:
        name = digest_of(self.files, version("dbt-core"), version("dbt-duckdb"))
        return user_cache_path("edgar-assets") / "dbt" / name

    @contextmanager
    def _copy(self) -> Iterator[Path]:
        """dbt writes into a project's folder, and the package's may be read-only or in use."""
        with DBT_LOCK, tempfile.TemporaryDirectory(prefix="edgar-assets-dbt-") as folder:
            for name, text in self.files:
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(text, "utf-8")
            yield Path(folder)


_cached_project = cache(Project)


def read_project() -> Project:
    """The project as its files are now, with a source for every table that is registered now."""
    files = source_files()
    return _cached_project(tuple(sorted((files | sources.generated_file(files)).items())))


def load_project() -> Project:
    """The same with dbt started, which takes seconds the first time."""
    project = read_project()
    _ = project.manifest, project.parsed
    return project


def source_files() -> dict[str, str]:
    return sources.read_files(definitions.FOLDER)


def selector(nodes: list[Node]) -> str:
    return " ".join("fqn:" + ".".join(node["fqn"]) for node in nodes)


def _is_company_test(node: Node) -> bool:
    """A test written in SQL may compare companies, unless its tag promises otherwise."""
    config = node["config"]
    is_strict = node["resource_type"] == "test" and (config["severity"].lower(), config["error_if"]) == (
        "error",
        "!= 0",
    )
    return is_strict and ("test_metadata" in node or "per_company" in node["tags"])


def _invoke(folder: Path, arguments: list[str], parsed: Any = None) -> Any:
    from dbt.cli.main import dbtRunner

    places = ["--project-dir", str(folder), "--profiles-dir", str(folder), "--target", "pipeline"]
    # These are for the user's own projects, and could change what is built.
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    try:
        done = dbtRunner(parsed).invoke([*arguments, *places, "--log-level", "none", "--log-level-file", "none"])
    finally:
        os.environ.update(hidden)
    if isinstance(done.exception, Exception):
        raise RunError(f"dbt {arguments[0]} failed. {done.exception}") from done.exception
    if done.exception:  # an interrupt
        raise done.exception
    return done.result
