from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edgar_assets.errors import DeclarationError
from edgar_assets.settings import Settings
from edgar_assets.store import Shards, Store, Unit
from edgar_assets.store.ledger import shard_of
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables import STAGES
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.upkeep import compact
from tests.store.units import filing_batch, held

BY_FILING = Stage("by_filing", "accession", (PARSED,))
BY_COMPANY = Stage("by_company", "company_id", (BY_FILING,))


@pytest.fixture(autouse=True)
def derived_stages(monkeypatch):
    for stage in (BY_FILING, BY_COMPANY):
        monkeypatch.setitem(STAGES, stage.name, stage)


def keys(units):
    return [unit.key for unit in units]


def build(store, stage, version="1"):
    pending = store.ledger.pending(stage, [version])
    store.commit(stage, pending, {})
    return keys(pending)


def test_a_batch_is_invisible_until_it_is_merged(any_store):
    any_store.write(*filing_batch({"a": 1}))
    assert held(any_store) == {}
    assert any_store.merge() == 1
    assert held(any_store) == {"a": 1}


def test_only_a_higher_revision_replaces_a_filing(any_store):
    any_store.commit(*filing_batch({"a": 2, "b": 2, "c": 2}))
    assert any_store.commit(*filing_batch({"a": 1, "b": 2, "c": 3})) == 1
    assert held(any_store) == {"a": 2, "b": 2, "c": 3}
    changes = any_store.query("select accession, change from changes order by seq, accession").rows()
    assert changes == [("a", "added"), ("b", "added"), ("c", "added"), ("c", "revised")]


@examples(max_examples=15)
@given(
    st.lists(
        st.tuples(st.dictionaries(st.sampled_from("abcd"), st.integers(1, 4), min_size=1), st.booleans()), max_size=6
    )
)
def test_the_highest_revision_wins_in_any_order_and_through_compaction(tmp_path_factory, steps):
    with Store(Settings(home=tmp_path_factory.mktemp("store")), create=True) as store:
        expected = {}
        for revisions, compacts in steps:
            store.commit(*filing_batch(revisions))
            expected |= {key: max(revision, expected.get(key, 0)) for key, revision in revisions.items()}
            if compacts:
                compact(store)
            assert held(store) == expected


def test_writers_that_race_duplicate_nothing(any_store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: any_store.commit(*filing_batch({"shared": n, f"own{n}": 1})), range(12)))
    assert held(any_store) == {"shared": 11} | {f"own{n}": 1 for n in range(12)}


def test_a_failed_retry_keeps_the_rows_and_is_reported(store):
    store.commit(*filing_batch({"a": 1}))
    store.commit(PARSED, [Unit("a", "1", "2", store.ledger.seq(), state="failed", reason="timed out")], {})
    assert held(store) == {"a": 1}
    assert [unit.reason for unit in store.ledger.failures(PARSED)] == ["timed out"]


def test_only_missing_or_stale_units_are_pending(any_store):
    any_store.commit(*filing_batch({"a": 1}, company="1"))
    any_store.commit(*filing_batch({"b": 1}, company="2"))
    assert (build(any_store, BY_FILING), build(any_store, BY_COMPANY)) == (["a", "b"], ["1", "2"])
    any_store.commit(*filing_batch({"a": 1, "c": 1}, company="1", basis=any_store.ledger.seq()))
    assert (build(any_store, BY_FILING), build(any_store, BY_COMPANY)) == (["c"], ["1"])
    assert (build(any_store, BY_FILING), build(any_store, BY_COMPANY)) == ([], [])
    assert build(any_store, BY_FILING, version="2") == ["a", "c", "b"]


def test_staged_units_are_not_built_again(store):
    store.commit(*filing_batch({"a": 1}))
    store.write(BY_FILING, store.ledger.pending(BY_FILING, ["1"]), {})
    assert store.ledger.pending(BY_FILING, ["1"]) == []


def test_a_revision_takes_down_the_filings_units_and_leaves_its_companys_stale(any_store):
    any_store.commit(*filing_batch({"a": 1, "b": 1}))
    build(any_store, BY_FILING), build(any_store, BY_COMPANY)
    any_store.commit(*filing_batch({"a": 2}, company="2"))
    assert {key: unit.state for key, unit in any_store.ledger.units(BY_FILING).items()} == {"a": "retired", "b": "done"}
    assert any_store.ledger.backlog(BY_COMPANY) == (1, 1)
    assert (build(any_store, BY_FILING), build(any_store, BY_COMPANY)) == (["a"], ["1", "2"])


def test_equal_output_makes_nothing_stale(any_store):
    any_store.commit(*filing_batch({"a": 1}))
    build(any_store, BY_FILING), build(any_store, BY_COMPANY)
    assert (build(any_store, BY_FILING, version="2"), build(any_store, BY_COMPANY)) == (["a"], [])


def test_the_output_of_a_unit_does_not_depend_on_its_batch_or_the_order_of_its_rows(store):
    store.commit(*filing_batch({"a": 1, "b": 1}))
    output = store.ledger.units(PARSED)["a"].output
    stage, (unit,), rows = filing_batch({"a": 1})
    store.commit(stage, [replace(unit, version="2")], {table: data[::-1] for table, data in rows.items()})
    assert (store.ledger.units(PARSED)["a"].version, store.ledger.units(PARSED)["a"].output) == ("2", output)


def test_a_first_build_of_a_company_that_began_before_a_revision_is_refused(store):
    store.commit(*filing_batch({"a": 1}))
    build(store, BY_FILING)
    late = store.ledger.pending(BY_COMPANY, ["1"])
    store.commit(*filing_batch({"a": 2}))
    assert store.commit(BY_COMPANY, late, {}) == 0


def test_work_that_began_before_a_revision_is_refused(any_store):
    any_store.commit(*filing_batch({"a": 1}))
    late = any_store.ledger.pending(BY_FILING, ["1"])
    any_store.commit(*filing_batch({"a": 2}))
    assert any_store.commit(BY_FILING, late, {}) == 0
    assert build(any_store, BY_FILING) == ["a"]


def test_a_node_that_returns_late_cannot_overwrite_newer_work(any_store):
    any_store.commit(*filing_batch({"a": 1}))
    build(any_store, BY_FILING)
    late = any_store.ledger.pending(BY_COMPANY, ["1"])
    any_store.commit(*filing_batch({"b": 1}))
    build(any_store, BY_FILING), build(any_store, BY_COMPANY)
    assert any_store.commit(BY_COMPANY, [replace(unit, reason="late") for unit in late], {}) == 0
    assert any_store.ledger.units(BY_COMPANY)["1"].reason is None


def test_rows_of_a_unit_that_is_not_named_are_refused(store):
    stage, units, rows = filing_batch({"a": 1, "b": 1})
    with pytest.raises(DeclarationError, match="not in its batch"):
        store.commit(stage, units[:1], rows)


@pytest.mark.parametrize("count", [1, 3, 8])
def test_each_unit_is_in_exactly_one_shard(store, count):
    for company in range(10):
        store.commit(*filing_batch({f"a{company}": 1}, company=str(company)))
    found = [store.ledger.pending(BY_FILING, ["1"], Shards(frozenset([shard]), count)) for shard in range(count)]
    assert sorted(keys(sum(found, []))) == [f"a{company}" for company in range(10)]  # noqa: RUF017


def test_the_shard_of_a_company_never_changes():
    assert [shard_of(cik, 8) for cik in ("320193", "789019", "1318605")] == [2, 7, 6]


def test_a_staged_unit_is_pending_again_when_its_input_changes(store):
    store.commit(*filing_batch({"a": 1}))
    store.write(BY_FILING, store.ledger.pending(BY_FILING, ["1"]), {})
    store.commit(*filing_batch({"a": 2}))
    assert keys(store.ledger.pending(BY_FILING, ["1"])) == ["a"]


def test_late_work_cannot_keep_a_filing_with_its_old_company(store):
    store.commit(*filing_batch({"a": 1}, company="1"))
    build(store, BY_FILING), build(store, BY_COMPANY)
    late = store.ledger.pending(BY_COMPANY, ["2"])
    store.commit(*filing_batch({"a": 2}, company="2"))
    build(store, BY_FILING)
    assert store.commit(BY_COMPANY, late, {}) == 0
