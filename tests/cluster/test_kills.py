import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from edgar_assets import demo
from edgar_assets.errors import StoreError
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.verify import verify
from tests.commands import environment
from tests.tables import contents

KILLS = 50
HALF_FILINGS = """
    select accession from (select accession, sum(chunks) as chunks from documents group by all)
    full join (select accession, count(*) as found from filing_chunks group by all) using (accession)
    full join (select accession, count(*) as copies from filings group by all) using (accession)
    where chunks is distinct from found or copies is distinct from 1
"""


@pytest.fixture
def files(tmp_path):
    for accession, body in demo.submissions().items():
        (tmp_path / f"{accession}.txt").write_bytes(body)
    return sorted(tmp_path.glob("*.txt"))


def build(store, files):
    import_files(store, files)
    Parser.run(store)
    store.merge()
    return store


def undisturbed(tmp_path, files):
    with Store(Settings(home=tmp_path / "undisturbed"), create=True) as store:
        return contents(build(store, files))


def keep_reading(home, done):
    reads = 0
    while not done.wait(0.2):
        with duckdb.connect(home / "edgar.duckdb", read_only=True) as db:
            assert db.execute(HALF_FILINGS).fetchall() == []
        reads += 1
    return reads


def test_random_kills_lose_and_duplicate_nothing(store, files, tmp_path):
    chance, done, waiting = random.Random(0), threading.Event(), files[:KILLS]
    store.publish()
    command = [sys.executable, Path(__file__).with_name("victim.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(store.home), **pipes) as victim, ThreadPoolExecutor(1) as threads:
        reader = threads.submit(keep_reading, store.home, done)

        def start(some):
            print(*some, sep="\t", end="\t\n", file=victim.stdin, flush=True)
            return int(victim.stdout.readline())

        def until(word):
            return next(line for line in victim.stdout if line.startswith((word, "exit"))).strip()

        try:
            for kill in range(KILLS):
                child = start(waiting[kill : kill + 1] * 100)
                step, longest = chance.choice([("ingest", 0.4), ("merge", 0.03), ("publish", 0.06), ("compact", 0.2)])
                assert until(step) == step
                time.sleep(chance.uniform(0, longest))
                os.kill(child, signal.SIGKILL)
                assert until("exit") == "exit -9"
        finally:
            done.set()
        assert reader.result() > 10
    assert contents(build(store, files)) == undisturbed(tmp_path, files)
    assert verify(store) == []


def test_a_full_disk_is_named_and_loses_nothing(files, tmp_path, small_disk):
    with Store(Settings(home=small_disk.path / "data"), create=True) as store:
        build(store, files[:5])
        for spare in (0, 100_000, 400_000):
            small_disk.fill(spare)
            with pytest.raises(StoreError, match=r"No space left|is full"):
                build(store, files).publish()
            assert store.query(HALF_FILINGS).is_empty()
        small_disk.fill(None)
        assert contents(build(store, files)) == undisturbed(tmp_path, files)
        assert verify(store) == []
