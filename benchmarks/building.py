"""The store and the commands at size: `ingest` beside the reader, a store of 527,548 filings, shards, start-up.

    python benchmarks/building.py ingest CORPUS [--gigabytes 2]
    python benchmarks/building.py scale FOLDER [--filings 527548]
    python benchmarks/building.py shards
    python benchmarks/building.py commands CORPUS

CORPUS has `documents/NAME_FORM_YEAR.htm`, plain or `.zst`. `scale` keeps its generated store in FOLDER.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import duckdb
import psutil
import sqlalchemy as sa

from edgar_assets import demo, document_contents, read_filing
from edgar_assets.filings import decompress
from edgar_assets.pipeline.ingest import import_files
from edgar_assets.pipeline.parse import PROCESSOR_VERSION, parse_filings
from edgar_assets.semantic.index import CURSORS_STATE, Cursor
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.ledger import shard_of
from edgar_assets.store.tables import STAGES
from edgar_assets.store.tables import corpus as tables

COMMAND = Path(sys.executable).with_name("edgar-assets")
COMPANIES = 2564
SECTIONS, CHUNKS = 3, 20  # for each generated filing: 1.6 and 10.6 million in all


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def command(home, *arguments):
    variables = os.environ | {"EDGAR_ASSETS_HOME": str(home)}
    subprocess.run([COMMAND, *arguments], env=variables, check=True, stdout=subprocess.DEVNULL)


def submission(body: bytes, form: str, number: int, cik: int) -> bytes:
    header = (
        f"<SEC-DOCUMENT>\n<ACCEPTANCE-DATETIME>20240301163000\nACCESSION NUMBER:\t{cik:010}-24-{number:06}\n"
        f"CONFORMED SUBMISSION TYPE:\t{form}\nFILED AS OF DATE:\t20240301\nFILER:\n\tCOMPANY DATA:\n"
        f"\t\tCOMPANY CONFORMED NAME:\tCOMPANY {cik}\n\t\tCENTRAL INDEX KEY:\t{cik}\n</SEC-HEADER>\n"
        f"<DOCUMENT>\n<TYPE>{form}\n<SEQUENCE>1\n<FILENAME>report.htm\n<TEXT>\n"
    )
    return header.encode() + body + b"\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"


def ingest(options):
    """The corpus's reports, filed again and again by other companies."""
    paths = sorted(options.corpus.glob("documents/*_10-[KQ]_*.htm*"))
    reports = [(path.name.split("_"), decompress(path.read_bytes())) for path in paths]
    reports = [(name, body) for name, body in reports if b"<TEXT>" not in body[:2000]]
    filers = {name: index for index, name in enumerate(sorted({name[0] for name, _ in reports}))}
    with tempfile.TemporaryDirectory() as scratch:
        files, size, number = Path(scratch, "files"), 0, 0
        files.mkdir()
        while size < options.gigabytes * 1e9:
            copy, index = divmod(number, len(reports))
            name, body = reports[index]
            raw = submission(body, name[1], number, 1000 * (copy + 1) + filers[name[0]])
            size += (files / f"{number:06}.txt").write_bytes(raw)
            number += 1
        sample = sorted(files.iterdir())[: len(reports)]
        one_core = sum(path.stat().st_size for path in sample) / timed(lambda: [bool(read_filing(p)) for p in sample])
        variables = os.environ | {"EDGAR_ASSETS_HOME": f"{scratch}/data"}
        started, peaks = time.perf_counter(), Counter()
        arguments = ["ingest", files, "--skip", "embeddings", "--skip", "projects"]
        with psutil.Popen([COMMAND, *arguments], env=variables, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    peaks |= {"command": process.memory_info().rss}
                    peaks |= {"worker": max((c.memory_info().rss for c in process.children(True)), default=0)}
                time.sleep(0.25)
        rate, cores = size / (time.perf_counter() - started), os.cpu_count()
    print(f"{number} filings, {size / 1e9:.2f} GB; read_filing on one core: {one_core / 1e6:.1f} MB/s")
    print(f"ingest: {rate / 1e6:.1f} MB/s, {rate / one_core / cores:.0%} of that rate times {cores} cores")
    print(f"peak memory: command {peaks['command'] / 1e9:.2f} GB, largest child {peaks['worker'] / 1e9:.2f} GB")


def generate(store: Store, count: int) -> None:
    """Adds filings with short text, and marks every later stage as done for them, at the version that it has."""
    filings = f"""
        select *, accession || '|0' as document_id, cik::varchar as company_id, '8-K' as form from (
            select format('{{:010}}-20-{{:06}}', cik, n) as accession, cik, n, timestamptz '2020-01-01' as filed_at
            from (select range as n, 1 + range * {COMPANIES} // {count} as cik from range($first, $last)))"""
    queries = {
        tables.FILINGS: "from filings",
        tables.DOCUMENTS: f"select *, 0 as document_idx, {CHUNKS} as chunks, md5(accession) as markdown from filings",
        tables.FILING_SECTIONS: f"select *, range as section_idx from filings, range({SECTIONS})",
        tables.FILING_CHUNKS: f"""select *, range as chunk_idx, 0 as section_idx, 0 as prefix_length,
            md5(accession || range) as text from filings, range({CHUNKS})""",
        tables.PARSE_OUTCOMES: "select *, 'parsed' as status from filings",
        tables.FETCH_OUTCOMES: "select *, 'fetched' as status from filings",
    }
    with duckdb.connect() as db:
        for first in range(0, count, 2500):  # about as many batches as real text gives after compaction
            bounds = {"first": first, "last": min(count, first + 2500)}
            db.execute(f"create or replace table filings as {filings}", bounds)
            keys = db.execute("select accession, company_id from filings").fetchall()
            for stage in (tables.RAW, tables.PARSED):
                rows = {}
                for table, query in queries.items():
                    if table.stage is stage:
                        given = db.sql(query).columns
                        columns = (
                            f'{c.name if c.name in given else "null"}::{c.type} "{c.name}"' for c in table.columns
                        )
                        rows[table] = db.sql(f"select {', '.join(columns)} from ({query})").to_arrow_table()
                basis = store.ledger.seq()
                store.commit(stage, [Unit(key, company, str(PROCESSOR_VERSION), basis) for key, company in keys], rows)
    with store.catalog.committing() as (db, seq):
        for stage in (stage for stage in STAGES.values() if stage.inputs and stage is not tables.PARSED):
            statement = f"""
                insert or ignore into units (stage, key, company, state, version, revision, basis, seq, retracted_seq)
                select distinct :stage, {"company" if stage.per_company else "key"}, company, 'done', model.version, '',
                    :seq, :seq, 0
                from units, (select version from units where stage = :stage limit 1) as model
                where stage = 'parsed_filings'"""
            db.execute(sa.text(statement), {"stage": stage.name, "seq": seq})
    for path in store.home.glob("search/*/cursor.json"):
        cursor = Cursor.model_validate_json(path.read_text()).model_copy(update={"seq": seq})
        path.write_text(cursor.model_dump_json())
        with store.state.edit(CURSORS_STATE) as cursors:
            cursors[cursor.table] = seq


def scale(options):
    home, files = options.folder / "data", options.folder / "files"
    if not home.exists():
        files.mkdir(parents=True)
        for accession, body in list(demo.submissions().items())[:6]:
            (files / f"{accession}.txt").write_bytes(body)
        command(home, "ingest", files)
        with Store(Settings(home=home)) as store:
            generate(store, options.filings)
    with Store(Settings(home=home)) as store:
        print(store.count(tables.FILINGS, tables.FILING_SECTIONS, tables.FILING_CHUNKS))
        command(home, "ingest", files)  # checks and compacts what was generated or added
        print(f"a run with nothing to do: {timed(command, home, 'ingest', files):.1f} s")
        ids = store.query("select document_id from filings using sample 21")["document_id"]
        reads = [timed(document_contents, each, store=store) for each in ids][1:]
        print(f"reading one document: median {statistics.median(reads) * 1e3:.0f} ms, worst {max(reads) * 1e3:.0f} ms")
        merges = []
        for _ in range(5):
            raw = submission(b"<html><p>One more.</p></html>", "8-K", random.randrange(10**6), 9900001)
            (options.folder / "more.txt").write_bytes(raw)
            import_files(store, [options.folder / "more.txt"])
            parse_filings(store)
            merges.append(timed(lambda: (store.merge(), store.publish())))
        print(f"merge and publish one filing: median {statistics.median(merges):.2f} s, worst {max(merges):.2f} s")


def shards(_):
    """Old, low CIKs file the most, and the largest filer has a hundred times the filings of the smallest."""
    count, worst = Settings.model_fields["shards"].default, []
    for seed in range(100):
        chance = random.Random(seed)
        ciks = sorted(chance.sample(range(1750, 2_000_000), 2500))
        loads = Counter()
        for rank, cik in enumerate(ciks):
            loads[shard_of(str(cik), count)] += min(1000, max(10, chance.lognormvariate(5.6 - 1.2 * rank / 2500, 0.6)))
        worst.append(max(abs(load * count / loads.total() - 1) for load in loads.values()))
    print(f"the farthest of {count} shards is off the mean by {statistics.median(worst):.1%} (median of 100 universes)")
    print(f"{sum(each <= 0.15 for each in worst)} of 100 are within 15%; the worst is {max(worst):.1%}")


def commands(options):
    report = max(options.corpus.glob("documents/AAPL_10-K_*.htm*"), default=None)
    report = report or next(options.corpus.glob("documents/*_10-K_*.htm*"))
    with tempfile.TemporaryDirectory() as home:
        print(f"demo: {timed(command, home, 'demo'):.1f} s; again: {timed(command, home, 'demo'):.1f} s")
        python = [sys.executable, "-c", "import duckdb; duckdb.sql('select 1').fetchall()"]
        floor = min(timed(subprocess.run, python, check=True) for _ in range(5))
        print(f"Python and DuckDB alone: {floor:.2f} s")
        query = "select count(*) from filings"
        for arguments in (
            ["--help"],
            ["sql", query],
            ["sql", query, "--as-of", "2023-06-30"],
            ["convert", report],
            ["status"],
            ["search", "supply chain"],
        ):
            seconds = min(timed(command, home, *arguments) for _ in range(3))
            print(f"{' '.join(map(str, arguments))[:60]}: {seconds:.2f} s, {seconds / floor:.1f} times that")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(required=True)
    for job in (ingest, scale, shards, commands):
        jobs.add_parser(job.__name__).set_defaults(job=job)
    jobs.choices["ingest"].add_argument("corpus", type=Path)
    jobs.choices["ingest"].add_argument("--gigabytes", type=float, default=2)
    jobs.choices["scale"].add_argument("folder", type=Path)
    jobs.choices["scale"].add_argument("--filings", type=int, default=527_548)
    jobs.choices["commands"].add_argument("corpus", type=Path)
    parsed = parser.parse_args()
    parsed.job(parsed)
