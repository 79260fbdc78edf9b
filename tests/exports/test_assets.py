from types import SimpleNamespace

import dagster as dg
import pytest

from edgar_assets.defs import build_defs, exports
from edgar_assets.demo.loopback import listening
from edgar_assets.settings import Settings
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from tests.pipeline.enrichment.test_kaggle import LONG, OUTPUT, SLUG
from tests.stand_ins.fred import KEY, FredStandIn
from tests.stand_ins.kaggle import kaggle  # noqa: F401


@pytest.fixture
def settings(tmp_path, kaggle):  # noqa: F811
    kaggle.release(SLUG, {"output.csv": OUTPUT})
    (tmp_path / "kaggle.toml").write_text(LONG)
    stand_in = FredStandIn()
    stand_in.release("DGS30", "2024-02-10", {"2024-01-01": "4.5"})
    with listening(stand_in) as url:
        chosen = {"fred_url": url, "fred_api_key": KEY, "fred_bundles": ["rates"]}
        yield Settings(home=tmp_path / "data", kaggle_sources_file=tmp_path / "kaggle.toml", **chosen)


def test_the_assets_fetch_load_and_export(store, kaggle):  # noqa: F811
    chosen = {"tables": ["series_observations"]}
    config = {"snapshot": chosen, "kaggle_version": chosen | {"dataset": "someone/filings", "dry_run": True}}
    selected = ["raw_fred", "fred_series", "raw_kaggle", "mapped_datasets", "snapshot", "backup", "kaggle_version"]
    job = build_defs({"store": store}).resolve_implicit_global_asset_job_def()
    result = job.execute_in_process(
        {"ops": {name: {"config": values} for name, values in config.items()}},
        asset_selection=list(map(dg.AssetKey, selected)),
    )

    def said(asset, name):
        return result.asset_materializations_for_node(asset)[0].metadata[name].value

    assert (said("raw_fred", "fetched"), said("raw_fred", "failed")) == (1, 9)
    assert FRED_NOTICE in said("raw_fred", "notice")
    assert said("fred_series", "rows/fred_revisions") == 1
    assert said("mapped_datasets", "rows/dataset_observations") == 2
    assert said("snapshot", "path").startswith(str(store.home / "snapshots"))
    assert said("backup", "path").endswith(".tar.zst")
    assert said("kaggle_version", "notice").startswith("First version")
    assert not kaggle.blobs
    assert KEY not in repr(result.all_events)


@pytest.mark.parametrize(
    ("selected", "config", "written"),
    [
        ("merge snapshot backup", {}, []),
        ("merge snapshot backup", {"backup": {"config": {}}}, ["backups"]),
        ("merge snapshot backup", {"backup": {"config": {"with_raw": False}}}, ["backups"]),
        ("merge snapshot", {}, ["snapshots"]),
        ("snapshot backup", {}, ["backups", "snapshots"]),
    ],
)
def test_an_export_is_written_unless_it_was_only_swept_up(store, selected, config, written):
    job = build_defs({"store": store}).resolve_implicit_global_asset_job_def()
    job.execute_in_process({"ops": config}, asset_selection=list(map(dg.AssetKey, selected.split())))
    assert [name for name in ("backups", "snapshots") if (store.home / name).exists()] == written


def test_what_is_left_of_a_backfill_of_everything_writes_no_export(store, monkeypatch):
    everything = SimpleNamespace(asset_selection=list(map(dg.AssetKey, ["merge", "snapshot", "backup"])))
    monkeypatch.setattr(dg.DagsterInstance, "get_backfill", lambda _, name: {"first": everything}[name])
    dg.materialize([exports.backup], resources={"store": store}, tags={"dagster/root_backfill_id": "first"})
    assert not (store.home / "backups").exists()
