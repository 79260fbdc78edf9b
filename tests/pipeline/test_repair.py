"""Repair keeps what it cannot rebuild, and says what is lost until a run has made it good."""

import hashlib
import shutil

import pytest
from click.testing import CliRunner

from edgar_assets.cli import main
from edgar_assets.errors import StoreError
from edgar_assets.exports.backup import write_backup
from edgar_assets.exports.restore import restore_backup
from edgar_assets.exports.snapshot import save_snapshot
from edgar_assets.pipeline.corpus import parse
from edgar_assets.pipeline.repair import repair
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.raw import object_name
from edgar_assets.store.verify import known_losses, verify
from tests.commands import environment
from tests.pipeline.new_versions import raise_version
from tests.pipeline.reports import Annual, event
from tests.pipeline.stages import catch_up, read, stale, take_in
from tests.tables import contents

BODIES = [Annual(1, 2021).body(), Annual(1, 2022).body(), Annual(2, 2022).deletion()]
NAMING_FILES = {"fetch_outcomes", "coverage"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("original"), workers=1), create=True) as store:
        take_in(store, *BODIES)
        catch_up(store)
        store.rows, store.backup = contents(store, NAMING_FILES), write_backup(store).path
        yield store


@pytest.fixture
def whole(original, tmp_path):
    with Store(Settings(home=shutil.copytree(original.home, tmp_path / "copy", symlinks=True), workers=1)) as store:
        yield store


@pytest.fixture
def restored(original, tmp_path):
    """With no raw bytes."""
    settings = Settings(home=tmp_path / "restored", workers=1)
    restore_backup(original.backup, settings)
    with Store(settings) as store:
        yield store


def damage(store, table):
    path = next((store.home / "tables" / table).iterdir())
    body = bytearray(path.read_bytes())
    body[len(body) // 2] ^= 1
    path.write_bytes(body)


def coverage(store):
    return store.query("select status, is_fetched, count(*) from coverage group by all order by all").rows()


def status(store, *options):
    result = CliRunner().invoke(main, ["status", *options], env=environment(store.home), catch_exceptions=False)
    return result.exit_code, result.output


def test_after_a_default_backup_repair_keeps_every_row_and_ingest_brings_the_bytes_back(original, restored):
    assert "3 raw object(s)" in status(restored, "--repair")[1]
    assert coverage(restored) == [("parsed", False, 2), ("withdrawn", False, 1)]
    assert (contents(restored, NAMING_FILES), read(restored).counts) == (original.rows, {})
    exit_code, said = status(restored, "--verify")
    assert (exit_code, "3 filing(s) keep their rows, but have no raw bytes" in said) == (0, True)
    take_in(restored, *BODIES)
    assert coverage(restored) == coverage(original)
    assert (verify(restored), known_losses(restored), stale(restored)) == ([], [], {})


@pytest.mark.parametrize("table", ["parse_outcomes", "fetch_outcomes"])
def test_the_outcomes_are_restated_from_the_catalog(original, restored, table):
    damage(restored, table)
    assert repair(restored).table_files == 1
    assert coverage(restored) == [("parsed", False, 2), ("withdrawn", False, 1)]
    assert (contents(restored, NAMING_FILES), verify(restored)) == (original.rows, [])


def test_rows_that_cannot_be_rebuilt_cost_no_others_and_stay_on_record(original, restored):
    damage(restored, "filing_chunks")
    repair(restored)
    assert len(read(restored).failures) == 3
    catch_up(restored)
    left = contents(restored, NAMING_FILES)
    assert {name for name, rows in original.rows.items() if left[name] != rows} == {"filing_chunks", "parse_outcomes"}
    assert coverage(restored) == [("failed", False, 2), ("withdrawn", False, 1)]
    exit_code, said = status(restored, "--verify")
    assert (exit_code, "rows in filing_chunks" in said, "in order" in said) == (1, True, False)
    assert "rows in filing_chunks" in status(restored)[1]
    with pytest.raises(StoreError, match="filing_chunks has lost rows"):
        save_snapshot(restored)
    assert save_snapshot(restored, tables=["filings"])[1].stale == {"parsed_filings": 2}
    take_in(restored, *BODIES)
    catch_up(restored)
    assert (contents(restored, NAMING_FILES), verify(restored)) == (original.rows, [])


@pytest.mark.parametrize("table", ["filings", "embeddings", "item_changes", "project_versions", "fundamental_versions"])
def test_with_raw_bytes_the_next_run_rebuilds_what_was_damaged(original, whole, table):
    damage(whole, table)
    repair(whole)
    assert table in verify(whole)[-1].found
    read(whole)
    catch_up(whole)
    assert (contents(whole, NAMING_FILES), verify(whole), stale(whole)) == (original.rows, [], {})


def test_a_lost_log_is_always_mentioned(whole):
    damage(whole, "changes")
    repair(whole)
    assert status(whole, "--verify") == (
        0,
        f"{known_losses(whole)[0]}\nEvery other hash, key and reference is in order.\n",
    )
    assert "changes has lost 2 row(s)" in status(whole)[1]


def test_a_new_reader_leaves_filings_without_raw_bytes_as_they_are(original, restored, monkeypatch):
    monkeypatch.setattr(parse, "PROCESSOR_VERSION", parse.PROCESSOR_VERSION + 1)
    parsed = read(restored)
    assert (parsed.counts, parsed.failures) == ({parse.WITHOUT_BYTES: 3}, {})
    assert contents(restored, NAMING_FILES) == original.rows


@pytest.mark.parametrize("table", ["filing_facts", "filing_sections", "filings"])
def test_what_was_built_on_lost_rows_outlasts_new_filings_and_versions(original, restored, monkeypatch, table):
    damage(restored, table)
    repair(restored)
    filings = restored.query("from filings").height
    raise_version(monkeypatch, "rules")
    take_in(restored, event(1))
    catch_up(restored)
    assert restored.query("from filings").height == filings + 1
    left = contents(restored)
    for name in ("fundamentals", "item_changes", "projects"):
        assert left[name] == original.rows[name], name
    assert stale(restored).keys() >= {"statement_marts", "item_changes"}


def test_an_earlier_edition_never_stands_in_for_a_lost_one(whole):
    revised = Annual(1, 2022, edition=1)
    take_in(whole, revised.body())
    (whole.home / object_name(hashlib.sha256(revised.body()).hexdigest())).unlink()
    for step in (lambda _: None, repair):
        step(whole)
        parse.Parser.run(whole, everything=True)
        whole.merge()
        assert len(whole.query("from documents where contains(markdown, ?)", [str(revised.number)])) == 1
    assert whole.query("select accession from coverage where not is_fetched").item() == revised.accession
    take_in(whole, revised.body())
    assert (verify(whole), known_losses(whole)) == ([], [])
