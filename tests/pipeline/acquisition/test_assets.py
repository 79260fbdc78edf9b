"""The assets that fetch, launched as from the UI: only `universe` has config."""

from dataclasses import replace
from datetime import timedelta

import dagster as dg
import pytest

from edgar_assets.defs import build_defs
from edgar_assets.pipeline.acquisition.scope import remembered_scope
from tests.pipeline.acquisition.steps import backfill, of, statuses

FETCHING = ["universe", "inventory", "raw_filings", "raw_companyfacts"]


@pytest.fixture
def materialize(store, sec):
    job = build_defs({"store": store, "sec": sec}).resolve_implicit_global_asset_job_def()

    def materialize(assets=FETCHING, shards=("0", "3"), **config):
        result = job.execute_in_process(
            run_config={"ops": {"universe": {"config": config}}},
            asset_selection=list(map(dg.AssetKey, assets)),
            tags=dict(
                zip(["dagster/asset_partition_range_start", "dagster/asset_partition_range_end"], shards, strict=True)
            ),
        )
        return {each.asset_key.to_user_string(): each for each in result.get_asset_check_evaluations()}

    return materialize


@pytest.mark.parametrize("runs", [[FETCHING], [[name] for name in FETCHING]], ids=["one run", "a backfill's runs"])
def test_a_scope_that_is_not_remembered_is_the_one_fetched(store, sec, edgar, materialize, runs):
    edgar.file(1)
    backfill(store, sec, of(1))
    old, new = edgar.file(1), edgar.file(2, form="10-K")
    for assets in runs:
        materialize(assets, tickers=["2"], remember=False)
    assert (statuses(store).get(old.accession), statuses(store)[new.accession]) == (None, "fetched")
    assert edgar.asked("companyfacts/") == ["/api/xbrl/companyfacts/CIK0000000002.json"]
    assert remembered_scope(store) == of(1)


def test_revalidate_reaches_every_asset(store, edgar, materialize):
    filing = edgar.file(1, form="10-K")
    materialize(tickers=["1"])
    materialize()
    assert (len(edgar.asked(filing.accession)), len(edgar.asked("companyfacts/"))) == (1, 1)
    materialize(revalidate=True)
    assert (len(edgar.asked(filing.accession)), len(edgar.asked("companyfacts/"))) == (2, 2)


def test_a_scope_that_universe_has_not_resolved_is_still_fetched(store, edgar, materialize):
    filing = edgar.file(1)
    materialize(FETCHING[1:], tickers=["1"])
    assert statuses(store) == {filing.accession: "fetched"}


def test_a_failed_download_fails_a_check_until_it_arrives(edgar, materialize):
    edgar.company(1, "ACME")
    filing = edgar.file(1, form="10-K")
    edgar.faults[filing.accession].append("missing")
    edgar.faults["companyfacts/"].extend(["web page"] * 4)
    checks = materialize(tickers=["1"])
    assert {name: each.passed for name, each in checks.items()} == {
        "universe": True,
        "inventory": True,
        "raw_filings": False,
        "raw_companyfacts": False,
    }
    assert filing.accession in checks["raw_filings"].description
    assert not materialize(["raw_filings"], shards=("0", "0"))["raw_filings"].passed  # the filing is not of this shard
    assert all(each.passed for each in materialize().values())


def test_a_list_of_tickers_that_could_not_be_refreshed_fails_a_check(store, edgar, materialize):
    edgar.company(1, "ACME")
    materialize(["universe"], tickers=["ACME"])
    held = store.extracts.current("edgar", "tickers", "company_tickers")
    store.extracts.record([replace(held, fetched_at=held.fetched_at - timedelta(days=1))])
    edgar.faults["company_tickers"].extend(["web page"] * 8)
    assert "not refreshed" in materialize(["universe"])["universe"].description
