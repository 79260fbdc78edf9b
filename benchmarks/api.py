"""How fast the HTTP API answers many clients, also while a run is publishing."""

import multiprocessing
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import count
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.bench import Bench, open_store
from benchmarks.measure import percentile
from benchmarks.report import duration, figure, table
from benchmarks.serving import Server, get, serving
from edgar_assets import demo
from edgar_assets.pipeline.corpus.parse import Parser, pending_filings
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.semantic.index import update_index

SUBJECTS = ("supply chain", "interest rates", "cybersecurity", "tariffs", "new plant", "litigation", "climate", "tax")
ASPECTS = ("risk", "costs", "delays", "outlook", "increase", "agreement", "china", "regulation", "customers", "losses")
SHARE_WITH_AS_OF = 0.1
SECONDS_BETWEEN_COMMITS = 1
CLIENTS = 8


class Answer(NamedTuple):
    call: str
    seconds: float
    status: int


class Calls:
    """Each kind of call is equally likely, with a random company, document, project or pair of search words."""

    def __init__(self, home: Path) -> None:
        with open_store(home) as store:
            self._companies = store.query("select distinct cik from filings order by all")["cik"]
            self._documents = store.query("select document_id from documents where chunks > 0 order by all")[
                "document_id"
            ]
            self._projects = store.query("select project_id from projects order by all")["project_id"]

    def pick(self, chance: random.Random) -> tuple[str, str]:
        company, document = chance.choice(self._companies), chance.choice(self._documents)
        calls = {
            "documents/search": {"q": f"{chance.choice(SUBJECTS)} {chance.choice(ASPECTS)}"},
            "documents/reference": {"id": document.partition("|")[0]},
            "documents/contents": {"id": document},
            "companies": {"q": chance.choice("abcdefgh")},
            "series": {},
            **{name: {"company": company} for name in ("filings", "fundamentals", "metrics", "factors", "projects")},
        }
        if len(self._projects):
            calls["graph"] = {"node": f"project:{chance.choice(self._projects)}"}
        name, query = chance.choice(list(calls.items()))
        if chance.random() < SHARE_WITH_AS_OF:
            query |= {"as_of": date(2026, 12, 31) - timedelta(chance.randrange(1500))}
        return name, f"/api/v1/{name}?{urlencode(query)}"


def api(bench: Bench) -> str:
    seconds, rows = bench.size(10, quick=0.3), []
    for name, dataset in {"Whole": bench.whole, "Large": bench.large}.items():
        with bench.copy_of(dataset) as home:
            for clients, answers in _loads(home, seconds).items():
                rows.append([name, clients, figure(len(answers) / seconds), *_summary(answers)])
    return table(["Dataset", "Clients", "Calls a second", "95th percentile", "Of the slowest kind", "Errors"], rows)


def _loads(home: Path, seconds: float) -> dict[str, list[Answer]]:
    calls = Calls(home)
    with serving(home) as server:
        with closing(server.connect()) as connection:
            get(connection, "/api/v1/documents/search?q=load+the+model")
        _load(server, calls, range(1), seconds / 2)
        alone = _load(server, calls, range(100, 101), seconds)
        together = _load(server, calls, range(200, 200 + CLIENTS), seconds)
        with _publishing(home):
            disturbed = _load(server, calls, range(300, 300 + CLIENTS), seconds)
    return {"1": alone, f"{CLIENTS}": together, f"{CLIENTS}, while a run publishes": disturbed}


def _load(server: Server, calls: Calls, seeds: range, seconds: float) -> list[Answer]:
    """A client for each seed, which asks again as soon as it is answered."""
    until, answers = time.perf_counter() + seconds, []

    def client(seed: int) -> None:
        chance = random.Random(seed)
        with closing(server.connect()) as connection:
            while (started := time.perf_counter()) < until:
                name, path = calls.pick(chance)
                status = get(connection, path)
                answers.append(Answer(name, time.perf_counter() - started, status))

    with ThreadPoolExecutor(len(seeds)) as clients:
        list(clients.map(client, seeds))
    return answers


def _summary(answers: list[Answer]) -> list[object]:
    by_call = defaultdict(list)
    for answer in answers:
        by_call[answer.call].append(answer.seconds)
    slowest, call = max((percentile(times, 95), call) for call, times in by_call.items())
    # A 404 is the right answer for a document or project that was not yet known at as_of.
    errors = sum(answer.status not in (200, 404) for answer in answers)
    return [duration(percentile([answer.seconds for answer in answers], 95)), f"{duration(slowest)}: `{call}`", errors]


@contextmanager
def _publishing(home: Path) -> Iterator[None]:
    spawn = multiprocessing.get_context("spawn")
    started, stop = spawn.Event(), spawn.Event()
    writer = spawn.Process(target=_publish, args=(home, started, stop))
    writer.start()
    try:
        while writer.is_alive() and not started.wait(0.1):
            pass
        yield
    finally:
        stop.set()
        writer.join()
    if writer.exitcode:
        raise RuntimeError("The run that was publishing failed.")


def _publish(home: Path, started: Event, stop: Event) -> None:
    """Take in one new filing at a time, through the stages of a live run."""
    (accession, body), path = next(iter(demo.submissions().items())), home.with_name("filing.txt")
    with open_store(home, workers=1) as store, Parser(store) as parser:
        for number in count(100):
            path.write_bytes(body.replace(accession.encode(), f"{accession[:-6]}{number:06}".encode()))
            import_files(store, [path])
            parser.parse(pending_filings(store))
            store.merge()
            update_index(store)
            store.publish()
            started.set()
            if stop.wait(SECONDS_BETWEEN_COMMITS):
                return
