"""Backfill, refresh and the live feed, against the loopback stand-in for EDGAR, which serves the folder's filings."""

import json
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice
from multiprocessing.synchronize import Barrier, Event
from pathlib import Path
from unittest.mock import patch

import duckdb

from benchmarks.bench import Bench, open_store
from benchmarks.folder import Report, Submission
from benchmarks.measure import percentile
from benchmarks.report import figure, table
from edgar_assets import search
from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.acquire import acquire_filings
from edgar_assets.pipeline.acquisition.inventory import refresh_inventory
from edgar_assets.pipeline.acquisition.live import follow_feed
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder, import_companyfacts
from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from edgar_assets.settings import Settings
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store
from edgar_assets.store.publish import DATABASE
from edgar_assets.store.tables.corpus import PARSED
from tests.stand_ins.edgar import LONG_AGO, Edgar, serving

PROCESSES = multiprocessing.get_context("spawn")
LATENCY = 0.1  # of each reply
SECONDS_BETWEEN_8KS = 1.5


def backfill(bench: Bench) -> str:
    """Four processes, each fetching and reading the filings of its own company."""
    ciks, count = (1, 2, 3, 4), bench.size(200, quick=16)
    with _stand_in(bench) as (edgar, store):
        for cik, submission in zip(cycle(ciks), _submissions(bench, count, "8-K", "10-Q", "10-K"), strict=False):
            _file(edgar, cik, submission)
        scopes, ready = [_listed(store, [cik]) for cik in ciks], PROCESSES.Barrier(len(ciks))
        edgar.hits.clear()
        edgar.latency = LATENCY
        for worker in [_started(_backfill, store.settings, scope, ready) for scope in scopes]:
            _finish(worker)
        times, peak = sorted(hit.at for hit in edgar.hits), edgar.peak()
        edgar.hits.clear()
        for cik in ciks:
            _backfill(store.settings, _listed(store, [cik]))
    sustained = (len(times) - peak) / (times[-1] - times[peak - 1])  # the first burst waits for nothing
    rows = [
        ["Filings a second", figure(sustained)],
        ["Requests", len(times)],
        ["The most requests in any second", peak],
        ["Filings that a rerun fetches", len(edgar.asked(".txt"))],
    ]
    return table([f"Four processes backfilling {count} filings", "Result"], rows)


def refresh(bench: Bench) -> str:
    ciks, changed = range(1, 501), 5
    with _stand_in(bench) as (edgar, store):
        for cik in ciks:
            edgar.file(cik, form="4")
        (bulk := store.home / "submissions.zip").write_bytes(edgar.bulk("submissions"))
        scope = _listed(store, ciks, bulk)
        for cik in ciks[:changed]:
            edgar.file(cik, accepted=now())
        edgar.hits.clear()
        with Sec(store) as sec:
            refresh_inventory(store, sec, scope)
            acquire_filings(store, sec, scope)
    kinds = {"Company lists": "/submissions/", "Feed pages": "browse-edgar", "Daily indexes": ".idx", "Filings": ".txt"}
    rows = ([kind, len(edgar.asked(part))] for kind, part in kinds.items())
    return table([f"Refreshing {len(ciks)} companies, of which {changed} have filed", "Requests"], rows)


def live(bench: Bench) -> str:
    """One process follows the feed while another backfills."""
    count = bench.size(30, quick=2)
    with _stand_in(bench) as (edgar, store), ThreadPoolExecutor(count) as watchers:
        for submission in _submissions(bench, count * 11 + 100, "8-K", "10-Q", "10-K"):
            _file(edgar, 1, submission)
        history, followed, stop = _listed(store, [1]), _listed(store, [2]), PROCESSES.Event()
        edgar.latency = LATENCY
        follower = _started(_follow, store.settings, followed, stop)
        _until(lambda: len(edgar.asked("browse-edgar")) > 1)
        backfiller = _started(_backfill, store.settings, history)
        _until(lambda: len(edgar.asked(".txt")) > 20)
        watched = []
        for submission in _submissions(bench, count, "8-K"):
            accession = _file(edgar, 2, submission, is_new=True)
            watched.append(watchers.submit(_delays, edgar, store, accession, time.monotonic()))
            time.sleep(SECONDS_BETWEEN_8KS)
        to_sql, to_search = zip(*(each.result() for each in watched), strict=True)
        if not backfiller.is_alive():
            raise RuntimeError("The backfill ended before the last 8-K came.")
        stop.set()
        _finish(follower)
        _finish(backfiller)
    delays = {"Its chunks in SQL": to_sql, "A hit by keyword": to_search}
    rows = ([name, *(figure(percentile(each, percent)) for percent in (50, 95))] for name, each in delays.items())
    return table([f"Seconds from the poll that sees one of {count} 8-Ks to", "Median", "95th percentile"], rows)


def live_numbers(bench: Bench) -> str:
    """Each 10-Q is of a company that has the folder's longest history of facts. Another process backfills."""
    with_revenue = [each for each in bench.reports if each.form == "10-Q" and _tags_revenue(each)]
    reports = list(islice(cycle(bench.some(with_revenue, "10-Q with tagged revenue")), bench.size(20, quick=2)))
    history = max(bench.some(bench.contents.companyfacts, "companyfacts"), key=lambda path: path.stat().st_size)
    reports = [report.copy(number) for number, report in enumerate(reports, 1)]
    with _stand_in(bench) as (edgar, store):
        for report in reports:
            edgar.company(report.cik)
            import_companyfacts(store, json.dumps(json.loads(history.read_bytes()) | {"cik": report.cik}).encode())
        CompanyFactsBuilder.run(store)
        StatementMartBuilder.run(store)
        for submission in _submissions(bench, len(reports) * 50 + 100, "8-K", "10-Q", "10-K"):
            _file(edgar, 1, submission)
        backlog, followed, stop = _listed(store, [1]), _listed(store, [each.cik for each in reports]), PROCESSES.Event()
        edgar.latency = LATENCY
        follower = _started(_follow, store.settings, followed, stop)
        _until(lambda: len(edgar.asked("browse-edgar")) > 1)
        backfiller = _started(_backfill, store.settings, backlog)
        delays = [_delay_of_revenue(edgar, store, report) for report in reports]
        if not backfiller.is_alive():
            raise RuntimeError("The backfill ended before the last 10-Q came.")
        stop.set()
        _finish(follower)
        _finish(backfiller)
    row = ["Its revenue in `edgar.duckdb`", figure(percentile(delays, 50)), figure(max(delays))]
    return table([f"Seconds from the poll that sees one of {len(reports)} 10-Qs to", "Median", "At worst"], [row])


def _tags_revenue(report: Report) -> bool:
    return bool(re.search(rb'name="us-gaap:Revenue(s"|FromContractWithCustomerEx)', report.path.read_bytes()))


def _delay_of_revenue(edgar: Edgar, store: Store, report: Report) -> float:
    def has_arrived() -> object:
        query = "from fundamental_versions where cik = ? and accession = ? and metric = 'revenue'"
        with duckdb.connect((store.home / DATABASE).resolve(), read_only=True) as db:
            return db.execute(query, [report.cik, report.accession]).fetchone()

    raw = replace(report, filed=now().date()).submission()
    edgar.file(report.cik, form=report.form, accepted=now(), accession=report.accession, raw=raw)
    polled_at = _next_poll(edgar, time.monotonic())
    _until(lambda: store.ledger.units(PARSED, [report.accession]))
    _until(has_arrived, pause=0.1)
    return time.monotonic() - polled_at


def _next_poll(edgar: Edgar, after: float) -> float:
    def polls() -> list[float]:
        return [hit.at for hit in edgar.hits if hit.path.endswith("start=0") and hit.at >= after]

    _until(polls)
    return min(polls())


def _delays(edgar: Edgar, store: Store, accession: str, filed_at: float) -> tuple[float, float]:
    polled_at = _next_poll(edgar, filed_at)
    _until(lambda: store.ledger.units(PARSED, [accession]))
    with store.connect() as db:
        _until(lambda: db.execute("select 1 from filing_chunks where accession = ?", [accession]).fetchall())
    in_sql = time.monotonic()
    _until(lambda: search(_marker(accession), mode="keyword", store=store))
    return in_sql - polled_at, time.monotonic() - polled_at


def _marker(accession: str) -> str:
    return f"marker{accession[-6:]}"


def _submissions(bench: Bench, count: int, *forms: str) -> list[Submission | None]:
    """A folder with none of these as complete submissions gets the stand-in's invented ones."""
    held = [submission for submission in bench.contents.submissions if submission.form in forms]
    return list(islice(cycle(held or [None]), count))


def _file(edgar: Edgar, cik: int, submission: Submission | None, *, is_new: bool = False) -> str:
    """File it under a new accession, with a word in it that no other filing has."""
    accession = f"0009999999-24-{len(edgar.filings) + 1:06}"
    accepted = now() if is_new else LONG_AGO - timedelta(days=len(edgar.filings))
    filing = edgar.file(cik, accepted=accepted, accession=accession, text=_marker(accession), on_feed=is_new)
    if submission:
        raw = submission.path.read_bytes().replace(submission.accession.encode(), accession.encode())
        filing.form = submission.form
        filing.raw = re.sub(rb"(?i)(?=</body>|</TEXT>)", f" {_marker(accession)}\n".encode(), raw, count=1)
    return accession


@contextmanager
def _stand_in(bench: Bench) -> Iterator[tuple[Edgar, Store]]:
    """With a request budget of its own, which is kept in the cache folder, so that no real run is slowed."""
    with bench.workspace() as work, serving() as edgar, patch.dict(os.environ, XDG_CACHE_HOME=str(work)):
        edgar.tickers["NONE"] = 0
        with open_store(work / "data", user_agent="Benchmark b@example.com", **edgar.settings) as store:
            try:
                yield edgar, store
            finally:
                for child in PROCESSES.active_children():
                    child.terminate()
                    child.join()


def _listed(store: Store, ciks: Iterable[int], local_zip: Path | None = None) -> Scope:
    scope = Scope(tickers=tuple(map(str, ciks)))
    with Sec(store) as sec:
        resolve_universe(store, sec, scope)
        refresh_inventory(store, sec, scope, local_zip=local_zip)
    return scope


def _backfill(settings: Settings, scope: Scope, ready: Barrier | None = None) -> None:
    with Store(settings) as store, Sec(store) as sec:
        if ready:
            ready.wait()
        acquire_filings(store, sec, scope)


def _follow(settings: Settings, scope: Scope, stop: Event) -> None:
    with Store(settings) as store, Sec(store) as sec:
        follow_feed(store, sec, asked=scope, poll_seconds=5, stop=stop)


def _started(target: Callable[..., None], *arguments: object) -> multiprocessing.process.BaseProcess:
    process = PROCESSES.Process(target=target, args=arguments)
    process.start()
    return process


def _finish(process: multiprocessing.process.BaseProcess) -> None:
    process.join()
    if process.exitcode:
        raise RuntimeError(f"A process exited with {process.exitcode}.")


def _until(is_true: Callable[[], object], pause: float = 0.03) -> None:
    deadline = time.monotonic() + 120
    while not is_true():
        if time.monotonic() > deadline:
            raise TimeoutError("What was awaited did not happen in two minutes.")
        time.sleep(pause)
