import shutil
import subprocess
import sys

import pytest

from edgar_assets.errors import StoreError
from edgar_assets.exports.backup import write_backup
from edgar_assets.exports.restore import restore_backup
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.semantic import vector_index
from edgar_assets.semantic.index import (
    KeywordIndexUpdater,
    discard_index,
    optimize_index,
    rebuild_index,
    update_index,
    using_index,
)
from edgar_assets.semantic.search import search
from edgar_assets.store import Store
from tests.commands import environment
from tests.semantic.samples import AI, FLOOD, SOUP, add, submission, with_settings, withdraw


def found(store, text, mode="keyword"):
    return sorted(hit.cik for hit in search(text, mode=mode, group=False, store=store))


def test_an_empty_store_has_no_hits(store):
    optimize_index(store)
    assert search("anything", store=store) == []


def test_a_correction_or_withdrawal_leaves_no_old_hit(store):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    add(store, submission(2, 1, {"1": [SOUP]}))
    EmbeddingBuilder.run(store)
    assert found(store, "river", "vector") == [1, 2]
    add(store, submission(1, 1, {"1": [AI]}))
    assert (found(store, "river"), found(store, "accelerators"), found(store, "river", "vector")) == ([], [1], [2])
    EmbeddingBuilder.run(store)
    withdraw(store, 2, 1)
    optimize_index(store)
    assert (found(store, "soups"), found(store, "soups", "vector")) == ([], [1])


def test_an_update_takes_each_change_once(store):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    assert (update_index(store), update_index(store)) == (1, 0)
    add(store, submission(2, 1, {"1": [FLOOD]}))
    assert (update_index(store), rebuild_index(store)) == (1, 2)
    assert found(store, "river") == [1, 2]


def test_processes_that_update_at_once_make_no_duplicates(store):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    assert found(store, "river") == [1]
    add(store, submission(2, 1, {"1": [FLOOD]}))
    code = "from edgar_assets.semantic.index import *; optimize_index(Store())"
    runs = [subprocess.Popen([sys.executable, "-c", code], env=environment(store.home)) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    with using_index(store) as index:
        assert len(index.chunks.current(store, store.ledger.seq())) == 2


def test_a_correction_during_upkeep_wins(store):
    for cik in (1, 2):
        add(store, submission(cik, 1, {"1": [FLOOD]}))
        EmbeddingBuilder.run(store), update_index(store)
    with using_index(store) as index:
        before = index.passages.current(store, store.ledger.seq())
    assert len(before) == 2
    add(store, submission(1, 1, {"1": [AI]}))
    update_index(store)
    before.optimize()
    assert (found(store, "river", "vector"), found(store, "accelerators")) == ([2], [1])


@pytest.mark.parametrize("is_first", [True, False])
def test_an_update_that_was_killed_is_done_again(store, monkeypatch, is_first):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    if not is_first:
        update_index(store)
    add(store, submission(2, 1, {"1": [FLOOD]}))

    def die(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        update_index(store, die)
    assert found(store, "river") == [1, 2]


@pytest.mark.parametrize("step", ["update", "current"])
def test_a_search_that_meets_a_rebuild_still_finds_its_hits(store, monkeypatch, step):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    real = getattr(KeywordIndexUpdater, step)

    def lose_the_index_after(*arguments):
        monkeypatch.setattr(KeywordIndexUpdater, step, real)
        result = real(*arguments)
        discard_index(store)
        return result

    monkeypatch.setattr(KeywordIndexUpdater, step, lose_the_index_after)
    assert found(store, "river") == [1]


def test_a_copied_folder_keeps_its_index_and_goes_its_own_way(store, tmp_path):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    update_index(store)
    with with_settings(store, home=shutil.copytree(store.home, tmp_path / "copy")) as copy:
        assert update_index(copy) == 0
        add(copy, submission(2, 1, {"1": [FLOOD]}))
        assert (found(copy, "river"), found(store, "river")) == ([1, 2], [1])


def test_an_index_that_is_ahead_of_a_restored_catalog_starts_over(store, tmp_path):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    update_index(store)
    backup = shutil.copytree(store.home, tmp_path / "backup", ignore=shutil.ignore_patterns("search"))
    add(store, submission(2, 1, {"1": [FLOOD]}))
    update_index(store)
    shutil.copytree(store.home / "search", backup / "search")
    with with_settings(store, home=backup) as restored:
        add(restored, submission(3, 1, {"1": [FLOOD]}))  # reuses the number of the commit that was undone
        assert found(restored, "river") == [1, 3]


def test_a_store_that_is_open_during_a_restore_leaves_no_old_hit(store):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    backup = write_backup(store).path
    add(store, submission(2, 1, {"1": [FLOOD]}))
    assert found(store, "river") == [1, 2]
    restore_backup(backup, store.settings, replace=True)
    assert found(store, "river") == [1]


def test_the_index_of_another_dataset_is_not_used(store, library):
    search("soups", store=library)
    shutil.copytree(library.home / "search", store.home / "search")
    assert found(store, "soups") == []


def test_a_deleted_index_comes_back_and_a_damaged_one_names_the_cure(store, tmp_path):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    assert found(store, "river") == [1]
    shutil.rmtree(store.home / "search")
    assert found(store, "river") == [1]
    with Store(store.settings.model_copy(update={"home": shutil.copytree(store.home, tmp_path / "copy")})) as copy:
        for path in (copy.home / "search").rglob("*.store"):
            path.write_bytes(b"damaged")
        with pytest.raises(StoreError, match="--rebuild"):
            found(copy, "river")
        rebuild_index(copy)
        assert found(copy, "river") == [1]


def test_vectors_are_clustered_once_there_are_enough(store, monkeypatch):
    monkeypatch.setattr(vector_index, "MIN_VECTORS_TO_CLUSTER", 300)
    monkeypatch.setattr(vector_index, "VECTORS_PER_CLUSTER", 100)
    add(store, submission(2, 1, {"1": [SOUP]}))
    EmbeddingBuilder.run(store), update_index(store)
    add(store, submission(1, 1, {"1": [AI, FLOOD] * 160}))
    EmbeddingBuilder.run(store), optimize_index(store)
    with using_index(store) as index:
        indexes = index.passages.current(store, store.ledger.seq()).table.list_indices()
    assert ["vector"] in [each.columns for each in indexes]
    assert search("pickled vegetables", mode="vector", store=store)[0].cik == 2
    assert found(store, "pickled vegetables", "vector").count(2) == 1


def test_an_index_in_a_read_only_folder_can_be_searched(store, monkeypatch):
    add(store, submission(1, 1, {"1": [FLOOD]}))
    update_index(store)
    (meta,) = (store.home / "search").rglob("meta.json")
    assert meta.stat().st_mode == meta.parent.with_name("cursor.json").stat().st_mode  # other users may read it
    (lock,) = (store.home / "search").rglob(".tantivy-meta.lock")
    lock.unlink()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    assert found(store, "river") == [1]
    assert not lock.exists()
