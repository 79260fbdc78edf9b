"""The Dagster UI as a way in: what Materialize all does on an empty store."""

import socket

import dagster as dg
import pytest

from edgar_assets import demo
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables import RELATIONS
from tests.commands import edgar_assets
from tests.defs.ui import running_ui
from tests.tables import contents

AGENT = "edgar-assets tests tests@example.com"
COUNTED = {"merge": "filings", "knowledge_graph": "kg_edges"}


@pytest.mark.timeout(900)
def test_materialize_all_with_named_partitions_gives_the_tables_of_run(tmp_path):
    tickers, shards = demo.TICKERS[:2], ["0", "1"]
    config = {"ops": {"universe": {"config": {"tickers": tickers, "since": "2024"}}}}
    with demo.serve() as address:
        settings = {"user_agent": AGENT, "shards": len(shards), "sec_url": address, "sec_data_url": address}
        with running_ui(tmp_path / "ui", tmp_path, **settings) as ui:
            backfill, assets = ui.materialize_all(shards, config), ui.assets()
            edgar_assets("run", "--tickers", ",".join(tickers), "--since", "2024", home=tmp_path / "run", **settings)
            assert ui.outcome(backfill) == "COMPLETED_SUCCESS", (tmp_path / "ui.log").read_text()

    with Store(Settings(home=tmp_path / "ui")) as store, Store(Settings(home=tmp_path / "run")) as of_run:
        of_their_moment = {"ticker_changes", "tickers"}
        rows = contents(store, of_their_moment)
        assert rows == contents(of_run, of_their_moment)
        assert all(rows[name][0] for name in ("embeddings", "factor_panel", "kg_edges", "fundamentals"))
    assert not {"backups", "snapshots"} & {path.name for path in store.home.iterdir()}

    with dg.DagsterInstance.from_config(str(store.home / "dagster")) as instance:
        for asset in assets:
            event = instance.get_latest_materialization_event(dg.AssetKey(asset))
            assert event, asset
            if (name := COUNTED.get(asset, asset)) in RELATIONS:
                assert event.asset_materialization.metadata["dagster/row_count"].value == rows[name][0], asset


def test_a_busy_port_is_one_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = edgar_assets("ui", "--port", taken.getsockname()[1], home=tmp_path, status=1).stderr
    assert (said.count("\n"), "already in use" in said) == (1, True)
