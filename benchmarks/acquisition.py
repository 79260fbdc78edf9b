"""Measures acquisition against the loopback stand-in for EDGAR, which serves real filings from the corpus.

python -m benchmarks.acquisition CORPUS [backfill] [refresh] [idle] [live] [replay] [--scale 0.2]
"""

import argparse
import csv
import multiprocessing
import os
import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path

from edgar_assets.clock import now
from edgar_assets.filings import decompress
from edgar_assets.pipeline.acquisition.acquire import acquire_filings
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.acquisition.inventory import refresh_inventory
from edgar_assets.pipeline.acquisition.live import follow_feed
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.settings import Settings
from edgar_assets.sources.indexes import read_feed
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.corpus import FETCH_OUTCOMES, PARSED, RAW
from tests.stand_ins.edgar import LONG_AGO, Edgar, serving

PROCESSES = multiprocessing.get_context("spawn")
LATENCY = 0.1  # of each reply


def backfill(corpus: Path, scale: float, edgar: Edgar, store: Store) -> None:
    """Four processes, each backfilling and parsing its own company."""
    count = int(280 * scale)
    for n, sample in enumerate(islice(_samples(corpus, ("8-K", "10-Q", "10-K")), count)):
        _file_real(edgar, n % 4 + 1, sample)
    scopes = [_listed(store, [cik]) for cik in range(1, 5)]
    edgar.hits.clear()
    edgar.latency, ready = LATENCY, PROCESSES.Barrier(4)
    workers = [PROCESSES.Process(target=_backfill, args=(store.settings, scope, ready)) for scope in scopes]
    for action in ("start", "join"):
        for worker in workers:
            getattr(worker, action)()
    times = sorted(hit.at for hit in edgar.hits)
    print(f"{count} filings, {len(times)} requests, at most {edgar.peak()} in any second")
    print(f"{(len(times) - 1) / (times[-1] - times[0]):.2f} filings a second")
    edgar.hits.clear()
    for scope in scopes:
        _run(store, scope)
    print(f"A rerun fetched {len(edgar.asked('.txt'))} filings")


def refresh(corpus: Path, scale: float, edgar: Edgar, store: Store) -> None:
    """500 companies, of which 5 have filed since the last run."""
    ciks = range(1, 501)
    for cik in ciks:
        edgar.file(cik, form="4")
    scope = _listed(store, ciks, _saved_zip(edgar, store))
    for cik in ciks[:5]:
        edgar.file(cik, accepted=now())
    edgar.hits.clear()
    with Sec(store) as sec:
        refresh_inventory(store, sec, scope)
        acquire_filings(store, sec, scope)
    kinds = {"company": "/submissions/", "feed": "browse-edgar", "daily index": ".idx", "filing": ".txt"}
    print(f"{len(edgar.hits)} requests:", ", ".join(f"{len(edgar.asked(part))} {kind}" for kind, part in kinds.items()))


def idle(corpus: Path, scale: float, edgar: Edgar, store: Store) -> None:
    """A run with nothing to do over 2,500 companies and 527,000 filings, which are only marked as held."""
    ciks, count = range(1, int(2500 * scale) + 1), int(527_000 * scale)
    for n in range(count):
        edgar.file(ciks[n % len(ciks)], accepted=LONG_AGO - timedelta(days=n // len(ciks)), on_feed=n < 100)
    path, started = _saved_zip(edgar, store), time.perf_counter()
    edgar.filings = dict(islice(edgar.filings.items(), 100))
    scope = _listed(store, ciks, path)
    print(f"Listing {len(ciks):,} companies from submissions.zip: {time.perf_counter() - started:.1f} s")
    listed = store.query("select accession, cik, form from listings").rows()
    outcomes = FETCH_OUTCOMES.from_tuples((*row, "", "fetched", None) for row in listed)
    store.commit(RAW, [Unit(accession, str(cik)) for accession, cik, _ in listed], {FETCH_OUTCOMES: outcomes})
    _run(store, scope)
    edgar.hits.clear()
    started = time.perf_counter()
    _run(store, scope)
    print(f"{len(listed):,} filings, nothing to do: {time.perf_counter() - started:.1f} s, {len(edgar.hits)} requests")
    started = time.perf_counter()
    store.query("select status, count(*) from coverage group by all")
    print(f"Counting coverage by status: {time.perf_counter() - started:.1f} s")


def live(corpus: Path, scale: float, edgar: Edgar, store: Store) -> None:
    """From the poll that sees an 8-K to reading its chunks through `connect`, while another process backfills."""
    count, samples = int(40 * scale), _samples(corpus, ("8-K",))
    for sample in islice(_samples(corpus, ("8-K", "10-Q", "10-K")), count * 12 + 150):
        _file_real(edgar, 1, sample)
    history, followed = _listed(store, [1]), _listed(store, [2])
    edgar.latency, stop, alone = LATENCY, PROCESSES.Event(), PROCESSES.Barrier(1)
    follower = PROCESSES.Process(target=_follow, args=(store.settings, followed, 5, stop))
    backfiller = PROCESSES.Process(target=_backfill, args=(store.settings, history, alone))
    follower.start()
    _until(lambda: len(edgar.asked("browse-edgar")) > 1)
    backfiller.start()
    _until(lambda: len(edgar.asked(".txt")) > 20)
    filed: dict[str, float] = {}
    delays: dict[str, float] = {}
    while len(delays) < count:
        if len(filed) < count and time.monotonic() - max(filed.values(), default=0) > 1.5:
            filed[_file_real(edgar, 2, next(samples), is_new=True)] = time.monotonic()
        if arrived := list(store.ledger.units(PARSED, list(filed.keys() - delays.keys()))):
            with store.connect() as db:
                sql = "select distinct accession from filing_chunks where accession in (select unnest(?))"
                readable = db.execute(sql, [arrived]).fetchall()
            assert len(readable) == len(arrived)
            for accession in arrived:
                polls = (hit.at for hit in edgar.hits if hit.path.endswith("start=0") and hit.at >= filed[accession])
                delays[accession] = time.monotonic() - min(polls, default=filed[accession])
        time.sleep(0.03)
    still_running = backfiller.is_alive()
    stop.set()
    follower.join()
    backfiller.join()
    median, p95 = (statistics.quantiles(delays.values(), n=20, method="inclusive")[n] for n in (9, 18))
    print(f"{count} 8-Ks: median {median:.2f} s, 95th percentile {p95:.2f} s, worst {max(delays.values()):.2f} s")
    print(f"The backfill ran throughout: {still_running}. At most {edgar.peak()} requests in any second")


def replay(corpus: Path, scale: float, edgar: Edgar, store: Store) -> None:
    """The recorded sweep, shown in bursts of 340 rows, with the follower killed half-way."""
    pages = [path.read_bytes() for path in sorted((corpus / "api/edgar/feed").glob("sweep_start*.atom"))]
    pages = pages[: int(len(pages) * scale)]
    entries = list(dict.fromkeys(entry for page in pages for entry in re.findall(rb"(?s)<entry>.*?</entry>", page)))
    rows, scope = [row for page in pages for row in read_feed(page)], Scope(universes=("all",))
    for row in (row for row in rows if scope.wants(row.form, None)):
        others = edgar.filings[row.accession].ciks if row.accession in edgar.filings else ()
        edgar.file(row.cik, *others, form=row.form, accepted=row.updated, accession=row.accession)
    starts = [*range(len(entries) - 100, 0, -340), 0]
    for half in (starts[: len(starts) // 2], starts[len(starts) // 2 :]):
        stop = PROCESSES.Event()
        follower = PROCESSES.Process(target=_follow, args=(store.settings, scope, 1, stop))
        for start in half:
            edgar.feed_entries, polls = entries[start:], len(edgar.asked("start=0"))
            if not follower.pid:
                follower.start()
            _until(lambda polls=polls: len(edgar.asked("start=0")) > polls + 1)  # type: ignore[misc]
        if start:
            follower.kill()
        else:
            _until(lambda: not store.state.get("feed")["owed"])
            stop.set()
        follower.join()
    changes = Counter(store.query("select accession from changes")["accession"])
    print(f"{len(entries):,} rows, {len(edgar.filings)} filings wanted: {len(edgar.filings.keys() - changes)} missed")
    print(f"{changes.total() - len(changes)} committed twice, {len(edgar.asked('.txt'))} requests for filings")


def _samples(corpus: Path, forms: tuple[str, ...]) -> Iterator[tuple[str, str, bytes]]:
    with (corpus / "MANIFEST.csv").open(encoding="utf-8") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if row["form"] in forms and re.match(r"submissions/.*\.txt", row["path"])
        ]
    bodies = ((row["form"], row["accession"], decompress((corpus / row["path"]).read_bytes())) for row in rows)
    return cycle(sample for sample in bodies if b"</SEC-DOCUMENT>" in sample[2][-200:])


def _file_real(edgar: Edgar, cik: int, sample: tuple[str, str, bytes], *, is_new: bool = False) -> str:
    form, original, body = sample
    accession = f"0009999999-24-{len(edgar.filings) + 1:06}"
    accepted = now() if is_new else LONG_AGO - timedelta(days=len(edgar.filings))
    raw = body.replace(original.encode(), accession.encode())
    return edgar.file(cik, form=form, accepted=accepted, accession=accession, raw=raw, on_feed=is_new).accession


def _saved_zip(edgar: Edgar, store: Store) -> Path:
    (path := store.home / "submissions.zip").write_bytes(edgar.bulk("submissions"))
    return path


def _listed(store: Store, ciks: range | list[int], local_zip: Path | None = None) -> Scope:
    scope = Scope(tickers=tuple(map(str, ciks)))
    with Sec(store) as sec:
        resolve_universe(store, sec, scope)
        refresh_inventory(store, sec, scope, local_zip=local_zip)
    return scope


def _run(store: Store, scope: Scope) -> None:
    with Sec(store) as sec:
        for stage in (resolve_universe, refresh_inventory, acquire_filings, acquire_companyfacts):
            stage(store, sec, scope)


def _backfill(settings: Settings, scope: Scope, ready: threading.Barrier) -> None:
    with Store(settings) as store, Sec(store) as sec:
        ready.wait()
        acquire_filings(store, sec, scope)


def _follow(settings: Settings, scope: Scope, poll_seconds: float, stop: threading.Event) -> None:
    with Store(settings) as store, Sec(store) as sec:
        follow_feed(store, sec, asked=scope, poll_seconds=poll_seconds, stop=stop)


def _until(is_true: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def _fresh() -> Iterator[tuple[Edgar, Store]]:
    with tempfile.TemporaryDirectory() as folder, serving() as edgar:
        os.environ["XDG_CACHE_HOME"] = folder
        edgar.tickers["NONE"] = 0
        local = {"home": Path(folder, "data"), "catalog_url": None, "storage_url": None}
        with Store(Settings(user_agent="Benchmark b@example.com", **local, **edgar.settings), create=True) as store:
            try:
                yield edgar, store
            finally:
                for child in PROCESSES.active_children():
                    child.terminate()


def main() -> None:
    parts = {part.__name__: part for part in (backfill, refresh, idle, live, replay)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n{name}: {parts[name].__doc__}")
        with _fresh() as (edgar, store):
            parts[name](arguments.corpus, arguments.scale, edgar, store)


if __name__ == "__main__":
    main()
