"""Stores for the export tests, written directly."""

import json

from edgar_assets.demo.loopback import listening
from edgar_assets.pipeline.enrichment.fred import FredBuilder, fetch_series
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.stand_ins.fred import KEY, FredStandIn
from tests.store.units import filing_batch


def add_filings(store, *accessions, revision=1):
    store.commit(*filing_batch(dict.fromkeys(accessions, revision)))


def add_fred(store, values):
    """A series for each id, with that one value."""
    fred, bundles = FredStandIn(), store.home / "bundles.toml"
    for series_id, value in values.items():
        fred.release(series_id, "2024-02-10", {"2024-01-01": value})
    bundles.write_text(f'[[default]]\npublisher = "A <b>Bureau</b>"\nseries = {json.dumps(list(values))}')
    with listening(fred) as url:
        settings = Settings(home=store.home, fred_url=url, fred_api_key=KEY, fred_bundles_file=bundles)
        with Store(settings) as own:
            assert fetch_series(own).problems + FredBuilder.run(own).problems == []
