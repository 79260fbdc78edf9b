"""What a command says when the user or the machine stops it: one sentence that names the cause."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import psutil
import pytest

from edgar_assets import demo
from edgar_assets.store.catalog import state
from tests.commands import BIN, edgar_assets, environment, sql
from tests.servers import wait_for

STOPPED = ["Stopped; what was finished is kept."]
SKIP = ["--skip", "embeddings", "--skip", "projects"]
# A step whose query never ends, as DuckDB meets Ctrl-C in its own way.
WITH_AN_ENDLESS_QUERY = """
import sys, duckdb
from edgar_assets.cli import main
from edgar_assets.pipeline.numbers import companyfacts

def pending(builder):
    print(flush=True)
    db = duckdb.connect(config={"threads": 1})  # it would wait for another thread's task to end
    db.sql("select sum(hash(range)) from range(1000000000000000)").fetchall()

companyfacts.CompanyFactsBuilder.pending = pending
main()
"""
WITH_CTRL_C_IN_A_FINALIZER = """
import signal, time
from edgar_assets.cli import main
from edgar_assets.pipeline.numbers import companyfacts

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def pending(builder):
    Garbage()
    time.sleep(60)
    return []

companyfacts.CompanyFactsBuilder.pending = pending
main()
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "files").mkdir()
    for accession, body in demo.submissions().items():
        (tmp_path / "files" / f"{accession}.txt").write_bytes(body)
    return tmp_path / "files"


@contextmanager
def started(*command, home):
    """In a process group of its own that hears Ctrl-C, as under a terminal."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, env=environment(home), process_group=0, preexec_fn=hearing, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def said(text):
    return [line for line in text.splitlines() if line and not line.startswith("✓")]


def after_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)
    text = process.communicate(timeout=120)[1]
    assert process.returncode == 130, text
    return text


def test_ctrl_c_while_the_workers_start(files, tmp_path):
    with started(BIN / "edgar-assets", "ingest", files, *SKIP, home=tmp_path / "data") as process:
        children = psutil.Process(process.pid).children

        def is_importing():
            return any("forkserver" in str(each.cmdline()) and each.cpu_times().user > 0.1 for each in children())

        wait_for(is_importing, "the workers", pause=0.02, ignoring=psutil.Error)
        assert said(after_ctrl_c(process)) == STOPPED


def test_ctrl_c_in_a_query_stops_the_other_steps_too(files, tmp_path):
    with started(
        sys.executable, "-c", WITH_AN_ENDLESS_QUERY, "ingest", files, *SKIP, home=tmp_path / "data"
    ) as process:
        process.stdout.readline()
        busy = psutil.Process(process.pid).cpu_times
        before = busy().user
        wait_for(lambda: busy().user > before + 0.5, "the query")
        text = after_ctrl_c(process)
    assert (said(text), "merge" in text) == (STOPPED, False)


def test_a_full_disk_and_a_read_only_one(files, small_disk):
    home = small_disk.path / "data"
    for spare in (0, 400_000):
        small_disk.fill(spare)
        assert said(edgar_assets("ingest", files, *SKIP, home=home, status=1).stderr) == [
            f"Error: The disk that holds {home} is full; free some space and run the command again."
        ]
    subprocess.run(["mount", "-o", "remount,ro", small_disk.path], check=True)
    assert said(edgar_assets("ingest", files, home=home, status=1).stderr) == [
        f"Error: Cannot write to the data folder {home}: Read-only file system."
    ]


def test_a_full_disk_that_is_not_the_datasets_is_not_taken_for_it(demo_store, small_disk):
    small_disk.fill(0)
    out = small_disk.path / "backup.tar.zst"
    (line,) = said(edgar_assets("backup", "--out", out, home=demo_store.home, status=1).stderr)
    assert ("full" in line or "No space left" in line, str(demo_store.home) in line) == (True, False)


def test_ctrl_c_that_python_can_only_ignore_still_stops_the_run(files, tmp_path):
    command = sys.executable, "-c", WITH_CTRL_C_IN_A_FINALIZER, "ingest", files, *SKIP
    with started(*command, home=tmp_path / "data") as process:
        assert (said(process.communicate(timeout=120)[1]), process.returncode) == (STOPPED, 130)


def test_a_restore_is_refused_during_an_ingest_which_loses_nothing(store, files, tmp_path):
    def is_at_work():
        with store.catalog.reading() as db:
            return db.execute(state.select().where(state.c.name.startswith("lease:run:"))).first()

    edgar_assets("backup", "--out", tmp_path / "empty.tar.zst", home=store.home)
    with started(BIN / "edgar-assets", "ingest", files, *SKIP, home=store.home) as process:
        wait_for(is_at_work, "the ingest")
        refused = edgar_assets("restore", tmp_path / "empty.tar.zst", "--force", home=store.home, status=1).stderr
        process.communicate()
    assert (f"being written by process {process.pid}" in refused, process.returncode) == (True, 0)
    assert sql("select count(*) as n from filings", home=store.home) == [{"n": len(demo.submissions())}]
    edgar_assets("restore", tmp_path / "empty.tar.zst", "--force", home=store.home)
