"""How fast the API answers while a run publishes, and how fast a large static site builds.

    python benchmarks/web.py api HOME [--seconds 30] [--clients 8]
    python benchmarks/web.py site HOME [--companies 2500]

HOME is a built data folder. It is copied or only read, and never changed.
"""

import argparse
import http.client
import multiprocessing
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import count
from multiprocessing.synchronize import Event
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from edgar_assets import demo
from edgar_assets.pipeline.ingest import import_files
from edgar_assets.pipeline.parse import PROCESSOR_VERSION, Parser
from edgar_assets.semantic.index import update_index
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.ledger import Unit
from edgar_assets.store.tables import TABLES
from edgar_assets.store.tables.corpus import PARSED

COMMAND = [sys.executable, "-m", "edgar_assets"]
SUBJECTS = (
    "supply chain|interest rates|cybersecurity|tariffs|new plant|restructuring|litigation|climate|pension|battery"
)
ASPECTS = "risk|costs|delays|outlook|increase|agreement|china|regulation|customers|impairment"
SHARE_WITH_AS_OF = 0.1
SECONDS_BETWEEN_COMMITS = 1

Timings = list[tuple[str, float, int]]  # call, seconds, status


class Calls:
    """Each kind of call is equally likely, with a random company, document, project or pair of search words."""

    def __init__(self, store: Store) -> None:
        self.companies = store.query("select distinct company_id from fundamentals order by all").to_series().to_list()
        self.documents = store.query("select document_id from documents where document_id is not null order by all")
        self.projects = store.query("select project_id from projects order by all").to_series().to_list()

    def pick(self, chance: random.Random) -> tuple[str, str]:
        company, document = chance.choice(self.companies), chance.choice(self.documents["document_id"])
        words = f"{chance.choice(SUBJECTS.split('|'))} {chance.choice(ASPECTS.split('|'))}"
        calls = {
            "documents/search": {"q": words},
            "documents/reference": {"id": document.partition("|")[0]},
            "documents/contents": {"id": document},
            "companies": {"q": chance.choice("abcdefgh")},
            "series": {},
            **{name: {"company": company} for name in ("filings", "fundamentals", "metrics", "factors", "projects")},
            **({"graph": {"node": f"project:{chance.choice(self.projects)}"}} if self.projects else {}),
        }
        name, query = chance.choice(list(calls.items()))
        if chance.random() < SHARE_WITH_AS_OF:
            query |= {"as_of": str(date(2026, 12, 31) - timedelta(chance.randrange(1500)))}
        return name, f"/api/v1/{name}?{urlencode(query)}"


def client(port: int, calls: Calls, seed: int, until: float) -> Timings:
    """Asks again as soon as it is answered."""
    connection, chance, timings = http.client.HTTPConnection("127.0.0.1", port), random.Random(seed), []
    while (started := time.perf_counter()) < until:
        name, path = calls.pick(chance)
        connection.request("GET", path)
        reply = connection.getresponse()
        reply.read()
        timings.append((name, time.perf_counter() - started, reply.status))
    return timings


def publish(home: Path, started: Event, stop: Event) -> None:
    """Takes in one new filing at a time, through the stages of a real run."""
    accession, body = next(iter(demo.submissions().items()))
    settings = Settings(home=home, workers=1)
    with Store(settings) as store, Parser(store) as parser, tempfile.TemporaryDirectory() as folder:
        for number in count(100):
            path = Path(folder, "filing.txt")
            path.write_bytes(body.replace(accession.encode(), f"{accession[:-6]}{number:06}".encode()))
            import_files(store, [path])
            parser.parse(store.ledger.pending(PARSED, str(PROCESSOR_VERSION)))
            store.merge()
            update_index(store)
            store.publish()
            started.set()
            if stop.wait(SECONDS_BETWEEN_COMMITS):
                return


def load(port: int, calls: Calls, clients: int, seconds: float, seed: int) -> Timings:
    until = time.perf_counter() + seconds
    with ThreadPoolExecutor(clients) as pool:
        return [
            each for own in pool.map(lambda n: client(port, calls, seed + n, until), range(clients)) for each in own
        ]


def show(title: str, timings: Timings, seconds: float) -> None:
    by_call = defaultdict(list)
    for name, taken, _ in timings:
        by_call[name].append(1000 * taken)
    # A 404 is the right answer for a document or project that was not yet known at as_of.
    errors = sum(status not in (200, 404) for _, _, status in timings)
    print(f"\n{title}: {len(timings) / seconds:.0f} calls a second, {errors} errors")
    for name, taken in [*sorted(by_call.items()), ("all", [1000 * taken for _, taken, _ in timings])]:
        if len(taken) > 1:
            print(f"  {name:20} median {median(taken):5.0f} ms   p95 {quantiles(taken, n=20)[-1]:5.0f} ms")


def measure_api(source: Path, scratch: Path, clients: int, seconds: float) -> None:
    home = Path(shutil.copytree(source, scratch / "home", symlinks=True))
    environment = os.environ | {"EDGAR_ASSETS_HOME": str(home)}
    with (
        Store(Settings(home=home)) as store,
        subprocess.Popen([*COMMAND, "serve", "--port=0"], env=environment, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            calls = Calls(store)
            port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stdout.readline() if server.stdout else "")[0])
            load(port, calls, 1, 10, seed=0)  # loads the model and opens the index
            show("1 client", load(port, calls, 1, seconds / 3, seed=100), seconds / 3)
            show(f"{clients} clients", load(port, calls, clients, seconds, seed=200), seconds)
            spawn = multiprocessing.get_context("spawn")
            started, stop = spawn.Event(), spawn.Event()
            writer = spawn.Process(target=publish, args=(home, started, stop))
            writer.start()
            started.wait(120)
            before = len(store.query("select accession from filings"))
            timings = load(port, calls, clients, seconds, seed=300)
            stop.set()
            writer.join()
            if writer.exitcode:
                sys.exit("The run that was publishing failed.")
            added = len(store.query("select accession from filings")) - before
            show(f"{clients} clients, while a run published {added} times", timings, seconds)
        finally:
            server.terminate()


CLONED = (
    "filings filing_parties insider_lines fundamental_versions derived_metric_versions filing_exposures "
    "extracted_mentions mention_assignments mention_links project_versions project_event_versions item_changes"
)
CLONED_FOR_READING = "documents filing_sections filing_chunks paragraph_changes"
IDS = "accession document_id prior_accession mention_id first_mention_id project_id merged_into"
FILINGS_WITH_PAGES = 1000


def clone_companies(source: Store, target: Store, companies: int) -> None:
    """Copies the company that has the most figures. Text is copied only for filings that will get pages."""
    model = source.query("select company_id from fundamentals group by all order by count(*) desc limit 1").item()
    filings = source.query("select accession from filings order by filed_at desc nulls last", companies=[model])
    with_pages = filings["accession"][: -(-FILINGS_WITH_PAGES // companies)].to_list()
    names = f"{CLONED} {CLONED_FOR_READING}"
    with source.reading(names, companies=[model]) as db:
        for name in names.split():
            db.execute(f"create temporary table model_{name} as from {name}")
        for first in range(0, companies, 100):
            ciks, rows = range(10**6 + first, 10**6 + min(first + 100, companies)), defaultdict(dict)
            for table in (TABLES[name] for name in names.split()):
                changed = {name: f"n || '-' || {name}" for name in IDS.split()} | {
                    "cik": "n",
                    "company_id": "n::varchar",
                }
                changed |= {"node_id": f"replace(node_id, ':{model}', ':' || n)", "company_name": "'Company ' || n"}
                is_read = table.name in CLONED_FOR_READING.split()
                changed |= {"text": "null::varchar"} if table.name in ("filing_sections", "filing_chunks") else {}
                columns = ", ".join(f'{changed.get(name, f"m.{name}")} as "{name}"' for name in table.column_names)
                rows[table.stage][table] = db.sql(
                    f"select {columns} from range({ciks.start}, {ciks.stop}) t(n), model_{table.name} m "
                    + (f"where accession in {with_pages} and n >= {10**6 + companies - FILINGS_WITH_PAGES} " * is_read)
                    + "order by n"
                ).to_arrow_table()
            for stage, tables in rows.items():
                keys = [f"-{accession}" for accession in filings["accession"]] if stage.per_filing else [""]
                basis = target.ledger.seq()
                target.commit(stage, [Unit(f"{n}{key}", str(n), basis=basis) for n in ciks for key in keys], tables)


def measure_site(source: Path, scratch: Path, companies: int) -> None:
    with Store(Settings(home=source)) as store, Store(Settings(home=scratch / "home"), create=True) as large:
        clone_companies(store, large, companies)
        print(large.count(*(TABLES[name] for name in ("filings", "fundamental_versions", "extracted_mentions"))))
    environment = os.environ | {"EDGAR_ASSETS_HOME": str(scratch / "home")}
    before, started = os.times(), time.perf_counter()
    subprocess.run([*COMMAND, "site", "--out", str(scratch / "site")], env=environment, check=True)
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    size = sum(path.stat().st_size for path in (scratch / "site").rglob("*"))
    print(f"{companies:,} companies in {seconds:.0f} s ({cpu:.0f} s of CPU), {size / 1e6:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["api", "site"])
    parser.add_argument("home", type=Path)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--companies", type=int, default=2500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.what == "api":
            measure_api(arguments.home, Path(temporary), arguments.clients, arguments.seconds)
        else:
            measure_site(arguments.home, Path(temporary), arguments.companies)
