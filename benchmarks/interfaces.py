"""Times every feature through every interface that has it, on the small dataset and on the large one."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch
from urllib.parse import quote

import psutil

from benchmarks.bench import TIMES, Bench
from benchmarks.features import FEATURES, Case, cases_for
from benchmarks.measure import BIN, Cost, edgar_assets, run, timed
from benchmarks.report import figure, table
from benchmarks.serving import Server, get, serving
from edgar_assets.settings import Settings

INTERFACES = ("Command", "Python", "SQL", "HTTP", "Dagster")
PLAIN_CLIENT = "import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).sql(sys.argv[2]).to_arrow_table()"
FLOOR = "import duckdb; duckdb.sql('select 1').fetchall()"
LOCAL_GRAPH = "not tag:fetches and (key:imported_files or not tag:on_request)"  # what `ingest` runs

Timing = tuple[str, str, Cost]  # feature, interface


def interfaces(bench: Bench) -> str:
    seconds: dict[tuple[str, str, str], str] = {}
    reports = sorted(bench.usual_reports, key=lambda report: report.path.stat().st_size)
    report = reports[len(reports) // 2].path.read_bytes()
    for size, files, times in (("small", bench.small_files, 1), ("large", bench.large_files, TIMES)):
        with bench.workspace() as work:
            (work / "report.htm").write_bytes(report * times)
            for name, interface, cost in _timings(bench, size, files, work):
                seconds[name, interface, size] = figure(cost.cpu_seconds if bench.by_cpu_time else cost.seconds)

    def cell(name: str, interface: str) -> str:
        both = [seconds.get((name, interface, size), "") for size in ("small", "large")]
        return " / ".join(each or "none" for each in both) if any(both) else ""

    names = dict.fromkeys(name for name, _, _ in seconds)
    rows = ([name, *(cell(name, interface) for interface in INTERFACES)] for name in names)
    return table(["Seconds: small / large", *INTERFACES], rows)


def _timings(bench: Bench, size: str, files: Path, work: Path) -> Iterator[Timing]:
    yield "The floor", "Command", _median([run(sys.executable, "-c", FLOOR) for _ in range(5)])
    with bench.building(size) as home:  # the other benchmarks use it too
        yield "Ingest", "Command", bench.ingest_again(files, home)
    yield "Ingest", "Dagster", _materialize(LOCAL_GRAPH, bench.with_vectors(work / "data"), files)
    yield "Ingest with nothing to do", "Command", edgar_assets("ingest", files, home=home)
    yield "Ingest with nothing to do", "Dagster", _materialize(LOCAL_GRAPH, work / "data", files)
    yield from _reading(home, cases_for(home, work / "report.htm")[: bench.size(None, quick=2)])
    yield from _exporting(home, work)


def _materialize(selection: str, home: Path, files: Path | None = None) -> Cost:
    command = [BIN / "dagster", "asset", "materialize", "-m", "edgar_assets.defs", "--select", selection]
    if files:
        config = {"ops": {"imported_files": {"config": {"paths": [str(files)]}}}}
        command += ["--partition-range", f"0...{Settings().shards - 1}", "--config-json", json.dumps(config)]
    (instance := home / "dagster").mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "dagster.yaml", instance)
    with patch.dict(os.environ, DAGSTER_HOME=str(instance)):
        return run(*command, home=home)


def _reading(home: Path, cases: list[Case]) -> Iterator[Timing]:
    """Commands and SQL start a process for each call. Python and HTTP are warm: their first case is not counted."""
    with serving(home) as server, patch.dict(os.environ, EDGAR_ASSETS_HOME=str(home)):
        for feature in FEATURES:
            asked = [case for case in cases if case.project or "{project}" not in feature.http]
            if not asked:
                continue
            counted = asked[1:] or asked
            if feature.command:
                commands = (map(case.fill, shlex.split(feature.command)) for case in counted)
                yield feature.name, "Command", _median([edgar_assets(*words, home=home) for words in commands])
            if feature.python:
                feature.python(asked[0])
                yield feature.name, "Python", _median([timed(feature.python, case) for case in counted])
            if feature.sql:
                client = (sys.executable, "-c", PLAIN_CLIENT, home / "edgar.duckdb")
                yield feature.name, "SQL", _median([run(*client, case.fill(feature.sql)) for case in counted])
            if feature.http:
                _call(server, feature.http, asked[0])
                yield feature.name, "HTTP", _median([_call(server, feature.http, case) for case in counted])


def _call(server: Server, template: str, case: Case) -> Cost:
    path = case.fill(template, quote)

    def ask() -> None:
        with closing(server.connect()) as connection:
            if (status := get(connection, path)) != 200:
                raise RuntimeError(f"{path} gave {status}.")

    process = psutil.Process(server.pid)
    before = sum(process.cpu_times()[:2])
    return Cost(timed(ask).seconds, sum(process.cpu_times()[:2]) - before)


def _exporting(home: Path, work: Path) -> Iterator[Timing]:
    archive = work / "backup.tar.zst"
    yield "Snapshot", "Command", edgar_assets("snapshot", "--out", work / "snapshot", home=home)
    yield "Snapshot", "Dagster", _materialize("snapshot", work / "data")
    yield "Backup", "Command", edgar_assets("backup", "--out", archive, home=home)
    yield "Backup", "Dagster", _materialize("backup", work / "data")
    shutil.rmtree(work / "data")
    yield "Restore", "Command", edgar_assets("restore", archive, home=work / "data")
    yield "Static site", "Command", edgar_assets("site", "--out", work / "site", home=home)


def _median(costs: list[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), median(cost.cpu_seconds for cost in costs))


def demo(bench: Bench) -> str:
    with bench.workspace() as home:
        first, second = (edgar_assets("demo", home=home).seconds for _ in range(2))
    return table(["`edgar-assets demo`", "Seconds"], [["At first", figure(first)], ["Again", figure(second)]])
