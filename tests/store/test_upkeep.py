import os
import time
from uuid import uuid4

import pytest

from edgar_assets.errors import StoreError
from edgar_assets.pipeline.repair import repair
from edgar_assets.store import Store, upkeep
from edgar_assets.store.raw import object_name
from edgar_assets.store.tables.corpus import FILINGS, PARSED
from edgar_assets.store.tables.semantic import COMPARED, ITEM_CHANGES
from edgar_assets.store.verify import verify
from tests.store.units import CHUNKS, filing_batch, held, revisions_held


def fill(store, count=10):
    for n in range(count):
        store.commit(*filing_batch({f"a{n}": 1, f"b{n}": 1}))
    return held(store)


def test_compaction_joins_small_batches_and_keeps_the_rows(any_store):
    expected = fill(any_store)
    with any_store.connect() as earlier:
        assert upkeep.compact(any_store) == 20  # the filings' batches, and those of the change log
        assert upkeep.clean_up(any_store) == 0
        assert revisions_held(earlier) == held(any_store) == expected
    with Store(any_store.settings.model_copy(update={"cleanup_grace_hours": 0})) as impatient:
        assert upkeep.clean_up(impatient) == 30
    assert len(any_store.storage.listing("tables/filings")) == 1
    assert held(any_store) == expected
    assert len(any_store.query("from changes")) == 20


@pytest.mark.parametrize("revised", [{"a3": 2}, {"a3": 2, "b3": 2}])
def test_a_filing_revised_during_compaction_stays_revised(store, monkeypatch, revised):
    expected = fill(store) | revised
    write_file = upkeep.write_file

    def revise_then_write(*arguments):
        store.commit(*filing_batch(revised))
        return write_file(*arguments)

    monkeypatch.setattr(upkeep, "write_file", revise_then_write)
    upkeep.compact(store)
    assert held(store) == expected


def test_a_filing_revised_while_its_companys_rows_are_compacted_stays_retracted(any_store, monkeypatch):
    any_store.commit(*filing_batch({"a": 1, "b": 1, "c": 1}))
    rows = [{"accession": key, "company_id": "1", "prior_accession": "older"} for key in "abc"]
    any_store.commit(COMPARED, any_store.ledger.pending(COMPARED, ["1"]), {ITEM_CHANGES: ITEM_CHANGES.from_dicts(rows)})
    any_store.commit(*filing_batch({"a": 2}))
    write_file = upkeep.write_file
    monkeypatch.setattr(upkeep, "SMALL_BATCHES_TOLERATED", 0)
    monkeypatch.setattr(upkeep, "write_file", lambda *a: any_store.commit(*filing_batch({"b": 2})) and write_file(*a))
    assert upkeep.compact(any_store, [COMPARED]) == 1
    assert any_store.query("select accession from item_changes").rows() == [("c",)]
    assert any_store.ledger.backlog(COMPARED).stale == 1


def test_a_large_batch_is_not_rewritten_for_each_few_small_ones(store):
    store.commit(*filing_batch({uuid4().hex: 1 for _ in range(5000)}))
    (large,) = store.snapshot([FILINGS]).files["filings"]
    fill(store)
    upkeep.compact(store)
    assert large in (files := store.snapshot([FILINGS]).files["filings"])
    assert len(files) == 2


def test_clean_up_takes_only_old_files_that_nothing_names(store):
    fill(store, 1)
    folder = store.home / "tables" / "filings"
    being_written, abandoned, users_own = (folder / f"{name}.parquet" for name in ("a" * 32, "b" * 32, "mine"))
    paper = store.home / "published" / "paper"
    paper.mkdir(parents=True)
    for path in (being_written, abandoned, users_own):
        path.touch()
    for path in {*folder.iterdir(), paper} - {being_written}:
        os.utime(path, (0, time.time() - 3 * 86400))
    assert upkeep.clean_up(store) == 1
    assert [path.exists() for path in (being_written, abandoned, users_own, paper)] == [True, False, True, True]
    assert held(store) == {"a0": 1, "b0": 1}


def test_raw_objects_are_stored_once_and_come_back_exactly(any_store, tmp_path):
    body = b"line\r\n\xff" * 1000
    (tmp_path / "file").write_bytes(body)
    first = any_store.extracts.put("edgar", "test", "key", body)
    any_store.extracts.put("edgar", "test", "key", b"newer")
    any_store.extracts.put("edgar", "test", "key", tmp_path / "file")
    current = any_store.extracts.current("edgar", "test", "key")
    assert (current.sha256, current.stored_at) == (first.sha256, first.stored_at)
    assert any_store.raw.get(first.sha256) == body
    assert len(any_store.storage.listing("raw")) == 2


def test_damage_is_found_and_repair_takes_only_the_damaged_file(store):
    store.commit(*filing_batch({"a": 1}))
    (damaged,) = (store.home / "tables" / "filings").iterdir()
    store.commit(*filing_batch({"b": 1}))
    extract = store.extracts.put("edgar", "test", "key", b"body")
    for path in (damaged, store.home / object_name(extract.sha256)):
        path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(StoreError, match="damaged"):
        store.raw.get(extract.sha256)
    file_problem, raw_problem = verify(store)
    assert damaged.name in file_problem.found
    assert extract.sha256 in raw_problem.found
    assert repair(store) == (1, 1)
    assert store.query("select accession from filings").rows() == [("b",)]
    assert len(store.query("from filing_chunks where accession = 'a'")) == CHUNKS
    assert store.ledger.units(PARSED)["a"].lost == "filings"
    assert store.extracts.current("edgar", "test", "key") is None


def test_verify_finds_a_dangling_reference(store):
    fill(store, 1)
    assert any("document_id is not in documents" in problem.found for problem in verify(store))


def test_a_catalog_and_storage_of_different_datasets_are_refused(store, tmp_path):
    fill(store, 1)
    for change in ({"home": tmp_path / "new", "storage_url": str(store.home)}, {"storage_url": str(tmp_path / "typo")}):
        with pytest.raises(StoreError, match="not of the same dataset"):
            Store(store.settings.model_copy(update=change), create=True)
