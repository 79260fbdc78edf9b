"""Every feature through every interface that has it, on a small dataset and on a large one."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from unittest.mock import patch
from urllib.parse import quote

import psutil

from benchmarks.bench import TIMES, Bench, open_store
from benchmarks.measure import BIN, Cost, edgar_assets, run, timed
from benchmarks.report import figure, table
from benchmarks.serving import Server, get, serving
from edgar_assets import connect, document_contents, read_filing, search

INTERFACES = ("Command", "Python", "SQL", "HTTP", "Dagster")
WORDS = ("supply chain risk", "interest rates", "new plant", "income tax audit")
PLAIN_CLIENT = "import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).sql(sys.argv[2]).to_arrow_table()"
FLOOR = "import duckdb; duckdb.sql('select 1').fetchall()"
LOCAL_GRAPH = "not tag:fetches and (key:imported_files or not tag:on_request)"  # what `ingest` runs
SUBJECTS = """
    select cik, min(filings.accession) || '|0', coalesce(min(project_id), '') as project
    from filings left join projects using (cik) group by cik order by project = '', hash(cik)
"""

Timing = tuple[str, str, Cost]  # feature, interface


@dataclass(frozen=True)
class Case:
    """What one call asks for. Each call has its own, so that no cache of answers is timed."""

    report: Path
    cik: int
    document: str
    project: str
    words: str
    as_of: str

    def fill(self, template: str, escape: Callable[[str], str] = str) -> str:
        return template.format_map({name: escape(str(value)) for name, value in vars(self).items()})


@dataclass(frozen=True)
class Feature:
    name: str
    command: str = ""
    python: Callable[[Case], object] | None = None
    sql: str = ""
    http: str = ""


def query(name: str, sql: str, *, http: str = "", with_as_of: bool = False) -> Feature:
    """A plain client has macros in place of the `as_of` option."""

    def in_python(case: Case) -> object:
        with connect(case.as_of if with_as_of else None) as db:
            return db.sql(case.fill(sql)).pl()

    command = f'sql "{sql}" --format csv' + " --as-of {as_of}" * with_as_of
    plain = sql.replace("from fundamentals", "from fundamentals_as_of('{as_of}')") if with_as_of else sql
    return Feature(name, command, in_python, plain, http)


def searching(mode: str) -> Feature:
    return Feature(
        f"Search, {mode}",
        command=f"search {{words}} --mode {mode}",
        python=lambda case: search(case.words, mode=mode),
        http=f"/api/v1/documents/search?q={{words}}&mode={mode}",
    )


STATEMENTS = "select * from fundamentals where cik = {cik} and is_annual"
STATEMENTS_CALL = "/api/v1/fundamentals?company={cik}&period=annual"
FEATURES = (
    Feature("`--help`", "--help"),
    Feature("Read a report", "convert {report}", lambda case: read_filing(case.report)),
    query("A company's filings", "select * from filings where cik = {cik}", http="/api/v1/filings?company={cik}"),
    query("Its fundamentals", STATEMENTS, http=STATEMENTS_CALL),
    query("The same, as of a date", STATEMENTS, http=STATEMENTS_CALL + "&as_of={as_of}", with_as_of=True),
    query("Every fact", "select * from facts"),
    query("Every chunk", "select * from filing_chunks"),
    query("Its factors", "select * from factor_panel where cik = {cik}", http="/api/v1/factors?company={cik}"),
    *map(searching, ("keyword", "vector", "hybrid")),
    Feature(
        "Show a document",
        command="show {document}",
        python=lambda case: document_contents(case.document),
        sql="select markdown from documents where document_id = '{document}'",
        http="/api/v1/documents/contents?id={document}",
    ),
    Feature("A company's page", http="/companies/{cik}"),
    Feature("Coverage", "coverage", sql="select form, status, count(*) from coverage group by all"),
    Feature("Status", "status"),
    Feature("Verify", "status --verify"),
    Feature(
        "A company's projects",
        command="projects list --company {cik}",
        sql="select * from projects where cik = {cik}",
        http="/api/v1/projects?company={cik}",
    ),
    Feature("A project", "projects show {project}", http="/api/v1/projects/{project}"),
    Feature(
        "The graph's edges",
        command="projects export edges",
        sql="select * from kg_edges",
        http="/api/v1/graph?node=project:{project}",
    ),
)


def features(bench: Bench) -> str:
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


def _timings(bench: Bench, name: str, files: Path, work: Path) -> Iterator[Timing]:
    yield "The floor", "Command", _median([run(sys.executable, "-c", FLOOR) for _ in range(5)])
    costs: list[Cost] = []
    (bench.scratch / f"{name}.built").unlink(missing_ok=True)  # built again, timed, and kept for the other benchmarks
    home = bench.kept(name, lambda home: costs.append(bench.ingest_again(files, home)))
    yield "Ingest", "Command", costs[0]
    yield "Ingest", "Dagster", _materialize(LOCAL_GRAPH, bench.with_vectors(work / "data"), files)
    yield "Ingest with nothing to do", "Command", edgar_assets("ingest", files, home=home)
    yield "Ingest with nothing to do", "Dagster", _materialize(LOCAL_GRAPH, work / "data", files)
    yield from _reading(home, cases_for(home, work / "report.htm")[: bench.size(None, quick=2)])
    yield from _exporting(home, work)


def _materialize(selection: str, home: Path, files: Path | None = None) -> Cost:
    command = [BIN / "dagster", "asset", "materialize", "-m", "edgar_assets.defs", "--select", selection]
    if files:
        config = {"ops": {"imported_files": {"config": {"paths": [str(files)]}}}}
        command += ["--partition", "0", "--config-json", json.dumps(config)]
    with patch.dict(os.environ, EDGAR_ASSETS_SHARDS="1"):  # this command runs the whole graph for one shard only
        return run(*command, home=home)


def cases_for(home: Path, report: Path) -> list[Case]:
    with open_store(home) as store:
        subjects = store.query(SUBJECTS).rows()
    return [
        Case(report, *subject, words, as_of=f"2026-01-{day:02}")
        for day, (words, subject) in enumerate(zip(WORDS, cycle(subjects)), 1)
    ]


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
