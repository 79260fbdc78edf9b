import io
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from unittest.mock import Mock

import pytest
import zstandard
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edgar_assets.errors import InputError, StoreError
from edgar_assets.exports import archive, catalog_copy, restore
from edgar_assets.exports.backup import write_backup, write_clean_backup
from edgar_assets.exports.restore import restore_backup
from edgar_assets.exports.snapshot import save_snapshot
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.catalog import metadata
from edgar_assets.store.upkeep import compact
from edgar_assets.store.verify import verify
from spid.llm.batch import JOURNAL
from tests.commands import edgar_assets
from tests.exports.samples import add_filings
from tests.store.units import filing_batch, held
from tests.tables import contents

REPLY = {"prompt": {"text": "paid for", "none": None}}


@pytest.fixture
def store(store):
    """With a superseded unit, a retired batch, a staged batch, a raw object and a paid reply."""
    add_filings(store, "a", "b")
    add_filings(store, "b", revision=2)
    add_filings(store, "b", revision=3)
    store.write(*filing_batch({"c": 1}))
    store.extracts.put("edgar", "filing", "a", b"raw bytes", details={"form": "é"})
    store.cache.put("replies", REPLY)
    return store


@pytest.fixture
def target(tmp_path):
    return Settings(home=tmp_path / "new" / "restored")


@pytest.fixture
def backup(store, tmp_path):
    return write_backup(store, tmp_path / "backup.tar.zst", with_raw=True).path


def members_of(path):
    with zstandard.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        return [(member, tar.extractfile(member).read()) for member in tar]


def repack(path, members):
    with zstandard.open(path, "wb") as stream, tarfile.open(fileobj=stream, mode="w|") as tar:
        for member, body in members:
            member.size = len(body)
            tar.addfile(member, io.BytesIO(body))


def catalog_rows(store):
    with store.catalog.reading() as db:
        kept = (table for name, table in metadata.tables.items() if name not in ("head", "batches", "files"))
        return {table.name: sorted(map(repr, db.execute(table.select()))) for table in kept}


def test_the_demo_restores_with_equal_tables_and_search_and_runs_work(demo_store, tmp_path):
    edgar_assets("backup", "--out", tmp_path / "demo.tar.zst", home=demo_store.home)
    said = edgar_assets("restore", tmp_path / "demo.tar.zst", home=tmp_path / "restored").stdout
    assert "raw objects were not in the backup" in said
    with Store(Settings(home=tmp_path / "restored")) as restored:
        assert contents(restored) == contents(demo_store)
    hits = edgar_assets("search", "new plant", "--format", "json", home=tmp_path / "restored").stdout
    assert json.loads(hits)
    assert "fetched" not in edgar_assets("demo", home=tmp_path / "restored").stderr


def test_work_that_was_paid_for_comes_along_and_leases_do_not(store, target):
    with store.leases.hold("dbt"):
        path = write_backup(store, with_raw=True).path
        assert restore_backup(path, target).raw_absent == 0
        with Store(target) as restored:
            assert not restored.leases.is_held("dbt")
            assert held(restored) == {"a": 1, "b": 3}
            assert restored.merge() == 1
            assert restored.cache.get("replies", ["prompt"]) == REPLY
            assert restored.raw.get(restored.extracts.current("edgar", "filing", "a").sha256) == b"raw bytes"
            assert restored.id != store.id
    assert len(list((target.home / "tables" / "filings").iterdir())) == 3  # the retired batch stayed behind


def test_from_sqlite_to_postgres_and_s3_and_back(store, backup, target, tmp_path, postgres_url, s3_url):
    cluster = Settings(home=tmp_path / "node", catalog_url=postgres_url, storage_url=s3_url)
    restore_backup(backup, cluster)
    with pytest.raises(InputError, match="already holds a dataset"):
        restore_backup(backup, cluster)
    with Store(cluster) as there:
        assert held(there) == held(store)
        assert save_snapshot(there, tables=["filings"])[1] == save_snapshot(store, tables=["filings"])[1]
        restore_backup(write_backup(there, with_raw=True).path, target)
    with Store(target) as back:
        assert catalog_rows(back) == catalog_rows(store)
        assert held(back) == held(store)
        assert not [problem for problem in verify(back) if "damaged" in problem.found]


def test_a_run_during_a_backup_does_not_show_in_it(store, target, monkeypatch):
    add, revisions = archive.Writer.add, iter(range(4, 100))

    def interrupted(writer, name, file):
        add_filings(store, "a", "b", "d", revision=next(revisions))
        compact(store)
        return add(writer, name, file)

    monkeypatch.setattr(archive.Writer, "add", interrupted)
    restore_backup(write_backup(store).path, target)
    with Store(target) as restored:
        assert held(restored) == {"a": 1, "b": 3}


def test_data_is_replaced_only_when_asked(store, backup):
    add_filings(store, "later")
    store.cache.put("replies", {"later": 1})
    with pytest.raises(InputError, match="--force"):
        restore_backup(backup, store.settings)
    with pytest.raises(InputError, match="--force"):
        write_backup(store, backup)
    assert "later" in held(store)
    restore_backup(backup, store.settings, replace=True)
    assert held(store) == {"a": 1, "b": 3}
    assert store.cache.get("replies", ["later"]) == {"later": 1}


@pytest.mark.parametrize("lost", ["catalog.sqlite*", "tables/*/*"])
def test_a_store_that_lost_its_catalog_or_its_files_recovers(backup, target, lost):
    restore_backup(backup, target)
    for path in list(target.home.glob(lost)):
        path.unlink()
    restore_backup(backup, target, replace=True)
    with Store(target, create=True) as restored:
        assert held(restored) == {"a": 1, "b": 3}


def test_an_unreadable_catalog_is_set_aside(backup, target):
    target.home.mkdir(parents=True)
    (target.home / "catalog.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="--force"):
        restore_backup(backup, target)
    restore_backup(backup, target, replace=True)
    assert [path.read_bytes()[:5] for path in target.home.glob("unreadable-*.sqlite")] == [b"not a"]


def test_a_catalog_that_is_damaged_further_in_is_set_aside(backup, target):
    restore_backup(backup, target)
    path = target.home / "catalog.sqlite"
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute("select rootpage from sqlite_master where name = 'units'").fetchone()
        (size,) = db.execute("pragma page_size").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"?" * size)
    assert restore_backup(backup, target, replace=True).set_aside.exists()
    with Store(target) as restored:
        assert held(restored) == {"a": 1, "b": 3}


def test_replacing_keeps_the_books_of_what_was_spent_and_commit_numbers_go_on(store, backup):
    for name in ("model_spending", JOURNAL):
        with store.state.edit(name) as kept:
            kept["since"] = "the backup"
    add_filings(store, "later")
    seq = store.ledger.seq()
    restore_backup(backup, store.settings, replace=True)
    assert store.state.get("model_spending") == store.state.get(JOURNAL) == {"since": "the backup"}
    assert store.ledger.seq() == seq


@pytest.mark.parametrize(("module", "step"), [(restore, "_move"), (catalog_copy, "upsert")])
def test_an_interrupted_restore_leaves_the_old_dataset_or_none(store, backup, target, monkeypatch, module, step):
    add_filings(store, "later")
    with monkeypatch.context() as patch:
        patch.setattr(module, step, Mock(side_effect=KeyboardInterrupt))
        for settings in (store.settings, target):
            with pytest.raises(KeyboardInterrupt):
                restore_backup(backup, settings, replace=True)
    assert held(store) == {"a": 1, "b": 3, "later": 1}
    with pytest.raises(StoreError, match="no dataset"):
        Store(target)
    restore_backup(backup, target, replace=True)
    with Store(target) as restored:
        assert held(restored) == {"a": 1, "b": 3}


def test_a_dataset_that_appears_while_it_is_unpacked_is_not_replaced(backup, target, monkeypatch):
    unpack = restore._unpack_recorded

    def slowly(*arguments):
        with Store(target, create=True) as other:
            add_filings(other, "theirs")
        unpack(*arguments)

    monkeypatch.setattr(restore, "_unpack_recorded", slowly)
    with pytest.raises(InputError, match="--force"):
        restore_backup(backup, target)
    with Store(target) as other:
        assert held(other) == {"theirs": 1}


@examples(max_examples=30)
@given(st.data())
def test_a_cut_or_changed_byte_is_refused_before_anything_changes(backup, target, data):
    body = bytearray(backup.read_bytes())
    at = data.draw(st.integers(6, len(body) - 1) | st.integers(len(body) - 8, len(body) - 1))
    if data.draw(st.booleans()):
        body[at] ^= 0xFF
    else:
        del body[at:]
    backup.with_name("damaged").write_bytes(body)
    with pytest.raises(InputError, match="damaged"):
        restore_backup(backup.with_name("damaged"), target)
    assert not target.home.parent.exists()


@pytest.mark.parametrize("prefix", ["catalog", "tables/", "raw/"])
def test_a_changed_file_in_a_sound_archive_is_refused(store, backup, prefix):
    members = members_of(backup)
    at = next(at for at, (member, _) in enumerate(members) if member.name.startswith(prefix))
    members[at] = members[at][0], members[at][1][:-1] + b"?"
    repack(backup, members)
    add_filings(store, "later")
    with pytest.raises(InputError, match="does not match"):
        restore_backup(backup, store.settings, replace=True)
    assert "later" in held(store)


def test_a_missing_table_file_is_refused(backup, target):
    members = members_of(backup)
    repack(backup, members[:2] + members[3:])
    with pytest.raises(InputError, match="lacks 1 of its table files"):
        restore_backup(backup, target)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("../../escaped", tarfile.REGTYPE),
        ("ABSOLUTE", tarfile.REGTYPE),
        ("raw", tarfile.SYMTYPE),
        ("x", tarfile.REGTYPE),
    ],
)
def test_nothing_is_written_outside_the_folder(backup, target, tmp_path, name, kind):
    stranger = tarfile.TarInfo(name.replace("ABSOLUTE", str(tmp_path / "escaped")))
    stranger.type, stranger.linkname = kind, ".."
    repack(backup, [*members_of(backup), (stranger, b"")])
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="damaged"):
        restore_backup(backup, target)
    assert set(tmp_path.rglob("*")) == before


def test_damage_in_the_store_is_not_passed_off_as_a_backup(store, target, tmp_path):
    shutil.rmtree(store.home / "raw")
    said = edgar_assets("backup", "--with-raw", "--out", tmp_path / "partial", home=store.home, status=1).stderr
    assert "lacks 1 raw objects" in said
    assert restore_backup(tmp_path / "partial", target).raw_absent == 1
    for path in (store.home / "tables" / "filings").iterdir():
        path.write_bytes(b"damaged")
    with pytest.raises(StoreError, match="no backup was made"):
        write_backup(store)
    assert not (store.home / "backups").exists()


def test_a_clean_backup_holds_just_the_snapshot(store, target):
    path = write_clean_backup(store).path
    folder = restore_backup(path, target).folder
    manifest = json.loads((folder / "MANIFEST.json").read_bytes())
    assert {member.name for member, _ in members_of(path)} == {*manifest["files"], "MANIFEST.json", "backup.json"}
    assert manifest["files"]["filings.parquet"]["rows"] == 2
    assert [each.name for each in target.home.iterdir()] == ["snapshots"]


def test_a_writer_that_starts_while_the_backup_is_unpacked_keeps_its_dataset(any_store, tmp_path, monkeypatch):
    path, install = write_backup(any_store, tmp_path / "empty.tar.zst").path, restore._install

    def install_beside_a_writer(*arguments):
        with any_store.leases.writing():
            any_store.commit(*filing_batch({"a": 1}))
            return install(*arguments)

    monkeypatch.setattr(restore, "_install", install_beside_a_writer)
    with pytest.raises(StoreError, match="being written by"):
        restore_backup(path, any_store.settings, replace=True)
    assert held(any_store) == {"a": 1}
