"""What a released version stored opens whole today. The released code itself writes it."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from functools import partial
from io import BytesIO
from pathlib import Path

import pytest

from edgar_assets import demo
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.semantic.search import search
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.catalog import FORMAT_VERSION
from edgar_assets.store.tables import RELATIONS
from edgar_assets.store.verify import known_losses, verify
from tests.commands import edgar_assets, environment
from tests.pipeline.new_versions import raise_version
from tests.pipeline.stages import read, stale
from tests.pipeline.submissions import ACCESSION, correction
from tests.tables import contents

FORMAT_1 = "2551f09"
LAYERS = [RELATIONS[name] for name in ("fundamentals", "projects", "project_mentions", "kg_edges", "embeddings")]

# Prints, for each relation that this version has, a query for the count and hash of its rows, with the answer.
DESCRIBE = """
import json
from edgar_assets import connect
from edgar_assets.store.tables import RELATIONS
columns = {name: ", ".join(map(json.dumps, each.column_names)) for name, each in RELATIONS.items()}
queries, db = [f"select count(*), sum(hash({each})) from {name}" for name, each in columns.items()], connect()
print(json.dumps({query: db.execute(query).fetchone() for query in queries}))
"""
STAGE = """
import sys, pathlib
from edgar_assets.pipeline.corpus.parse import parse_filings
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.store import Store
store = Store()
store.refuse_demo = lambda: None
import_files(store, [pathlib.Path(sys.argv[1])])
parse_filings(store)
"""


def released_python(folder, *arguments, home):
    variables = environment(home) | {"PYTHONPATH": str(folder / "code")}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder with that version's `data`, its `backup.tar.zst`, and what it says of its rows."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", FORMAT_1], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone with commit {FORMAT_1}")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder / "code")

    python = partial(released_python, folder, home=folder / "data")
    assert python("-c", "from edgar_assets.store.catalog import FORMAT_VERSION as n; print(n)") == "1\n"
    python("-m", "edgar_assets", "demo")
    python("-m", "edgar_assets", "reprocess", "--all")
    python("-m", "edgar_assets", "backup", "--out", "backup.tar.zst")
    (folder / "rows.json").write_text(python("-c", DESCRIBE))
    return folder


@pytest.fixture
def home(released, tmp_path):
    return shutil.copytree(released / "data", tmp_path / "data", symlinks=True)


def assert_whole(store, released):
    expected = json.loads((released / "rows.json").read_text())
    with store.connect() as db:
        assert {query: list(db.execute(query).fetchone()) for query in expected} == expected
    assert all(store.count(*LAYERS).values())


def test_a_store_opens_whole_and_a_run_makes_it_todays(released, home, demo_store):
    with Store(Settings(home=home)) as store:
        assert store.catalog.format_version() == FORMAT_VERSION
        assert_whole(store, released)
        assert verify(store) == []
        assert search("supply chain", store=store)
        before = store.count(*LAYERS)
        assert stale(store)["parsed_filings"] == len(demo.submissions())
        read(store)
        assert store.count(*LAYERS) == before
        assert " embedded" not in edgar_assets("reprocess", home=home).stderr
        assert stale(store) == {}
        of_their_day = {"ticker_changes", "tickers", "universe_members"}
        assert contents(store, of_their_day) == contents(demo_store, of_their_day)


def test_a_backup_restores_whole_and_runs_go_on_without_its_raw_bytes(released, tmp_path):
    edgar_assets("restore", released / "backup.tar.zst", home=tmp_path / "restored")
    with Store(Settings(home=tmp_path / "restored")) as store:
        assert_whole(store, released)
        before = store.count(*LAYERS)
        assert "keep their rows" in edgar_assets("reprocess", home=store.home).stderr
        assert store.count(*LAYERS) == before


def test_someone_who_may_only_read_it_leaves_it_as_it_is(released, home, monkeypatch):
    catalog = (home / "catalog.sqlite").read_bytes()
    access = os.access  # the tests may run as root, who can write anywhere
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_relative_to(home) and access(path, mode))
    with Store(Settings(home=home)) as store:
        assert_whole(store, released)
    assert (home / "catalog.sqlite").read_bytes() == catalog


def test_its_mentions_stay_while_they_are_extracted_again(home, monkeypatch):
    raise_version(monkeypatch, "rules")
    with Store(Settings(home=home)) as store:
        before = store.count(*LAYERS)
        CandidateBuilder.run(store)
        assert MentionBuilder.run(store).counts["mentions"] == before["project_mentions"]
        assert store.count(*LAYERS) == before


def test_a_deletion_that_it_had_staged_retracts_the_filing(released, home, tmp_path):
    with Store(Settings(home=shutil.copytree(home, tmp_path / "other", symlinks=True))) as other:
        accession, cik = other.query("select accession, cik from project_mentions order by all").row(0)
    deletion = correction(day="20500101", cik=cik, deletion=True).replace(ACCESSION.encode(), accession.encode())
    (tmp_path / "deletion.txt").write_bytes(deletion)
    released_python(released, "-c", STAGE, tmp_path / "deletion.txt", home=home)
    with Store(Settings(home=home)) as store:
        assert store.merge() == 1
        for name in ("filings", "embeddings", "project_mentions", "fundamentals"):
            assert store.query(f"from {name} where accession = ?", [accession]).is_empty()


def test_filings_that_its_repair_forgot_are_in_coverage_again(released, home):
    shutil.rmtree(home / "raw")
    released_python(released, "-m", "edgar_assets", "status", "--repair", home=home)
    with Store(Settings(home=home)) as store:
        found = store.query("from coverage where status = 'parsed' and not is_fetched")
        assert len(found) == len(demo.submissions())
        assert f"{len(found)} filing(s) keep their rows" in known_losses(store)[0]
