"""The assets that fetch: from a list of companies to their raw filings, and from FRED and Kaggle."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg
from pydantic import Field

from edgar_assets.defs.common import (
    BY_SHARD,
    FETCHES,
    StoreParam,
    failures,
    launch_config,
    note_downloads,
    report,
    shards,
)
from edgar_assets.pipeline.acquisition.acquire import acquire_filings
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.acquisition.fetching import open_sec
from edgar_assets.pipeline.acquisition.inventory import refresh_inventory
from edgar_assets.pipeline.acquisition.notices import dropped_companies, scope_notices
from edgar_assets.pipeline.acquisition.scope import Scope, complete_scope, parse_scope, remember_scope
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.pipeline.enrichment.fred import fetch_series
from edgar_assets.pipeline.enrichment.kaggle import pull_datasets
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store
from edgar_assets.store.tables import tables_of
from edgar_assets.store.tables.acquisition import LISTED, SCOPES
from edgar_assets.store.tables.corpus import FETCH_OUTCOMES
from edgar_assets.store.tables.enrichment import FRED_NOTICE, FRED_TERMS


@dg.resource(required_resource_keys={"store"}, description="The SEC, behind the request budget; in a demo, the sample.")
def sec_resource(context: dg.InitResourceContext) -> Iterator[Sec]:
    with open_sec(context.resources.store) as sec:
        yield sec


SecParam = dg.ResourceParam[Sec]


class UniverseConfig(dg.Config):
    """With no companies named, the last run's scope is used."""

    tickers: list[str] = Field([], description="Tickers or CIKs.")
    universes: list[str] = Field([], description="sp500, russell3000, all, or paths of CSV files.")
    forms: list[str] = Field([], description="By default 10-K, 10-Q and 8-K. Amendments are included.")
    since: str | None = Field("", description="The first filing date, such as 2020-01-01.")
    revalidate: bool = Field(False, description="Ask the SEC whether what is held has changed.")
    remember: bool = Field(True, description="Make this the scope of live runs, schedules and later runs.")
    skip: list[str] | None = Field(None, description="Stages that sensors and schedules leave out.")

    def scope(self, store: Store) -> Scope:
        return complete_scope(store, parse_scope(self.tickers, self.universes, self.forms, self.since))


class BulkConfig(dg.Config):
    local_zip: str | None = Field(None, description="A copy of the SEC's nightly ZIP file, read in place of requests.")

    @property
    def zip_path(self) -> Path | None:
        return Path(self.local_zip) if self.local_zip else None


@dg.asset(group_name="sources", tags=FETCHES, kinds={"python"})
def universe(store: StoreParam, sec: SecParam, config: UniverseConfig) -> dg.MaterializeResult[None]:
    """One row per company asked for, in dated snapshots, with the SEC's list of tickers.

    Its config says what every asset of the same launch fetches:

    ```yaml
    ops:
      universe:
        config:
          tickers: [AAPL, F]
          since: "2023"
    ```
    """
    scope = config.scope(store)
    found = resolve_universe(store, sec, scope, revalidate=config.revalidate)
    if config.remember:
        found.notices += dropped_companies(store, scope)
        remember_scope(store, scope, config.skip)
    note_downloads(store, "universe", found.failures)
    return report(
        store,
        companies=len(found.ciks),
        unmatched=len(found.unmatched),
        notice="\n".join(found.failures + found.notices),
    )


@dg.asset(group_name="sources", tags=FETCHES, deps=[universe], kinds={"python", "parquet"})
def inventory(
    context: dg.AssetExecutionContext, store: StoreParam, sec: SecParam, config: BulkConfig
) -> dg.MaterializeResult[None]:
    """One row per filing that EDGAR lists for those companies, and each company's header."""
    scope, revalidate = _request(context, store, sec)
    found = refresh_inventory(store, sec, scope, revalidate=revalidate, local_zip=config.zip_path)
    said = failures(found.failures, [*found.notices, *scope_notices(store, scope)])
    note_downloads(store, "inventory", found.problems)
    return report(store, *tables_of(LISTED), **{**found.counts, **said})


@dg.asset(**BY_SHARD, group_name="sources", tags=FETCHES, deps=[inventory], kinds={"python"})
def raw_filings(context: dg.AssetExecutionContext, store: StoreParam, sec: SecParam) -> dg.MaterializeResult[None]:
    """One raw object per listed filing of the shard. In a long backfill they are also read as they arrive."""
    scope, revalidate = _request(context, store, sec)
    acquired = acquire_filings(store, sec, scope, shards(context), revalidate=revalidate)
    said = failures(acquired.failures | acquired.unreadable)
    note_downloads(store, "raw_filings", acquired.problems, context.partition_keys)
    return report(store, FETCH_OUTCOMES, **{**acquired.counts, **said})


@dg.asset(group_name="sources", tags=FETCHES, deps=[inventory], kinds={"python"})
def raw_companyfacts(
    context: dg.AssetExecutionContext, store: StoreParam, sec: SecParam, config: BulkConfig
) -> dg.MaterializeResult[None]:
    """One raw companyfacts file per company, fetched again when it has filed new XBRL."""
    scope, revalidate = _request(context, store, sec)
    acquired = acquire_companyfacts(store, sec, scope, revalidate=revalidate, local_zip=config.zip_path)
    refused = acquired.counts["refused"]
    notices = [f"The SEC refused {refused:,} companyfacts file(s). The next run asks again."] if refused else []
    note_downloads(store, "raw_companyfacts", [*acquired.problems, *notices])
    return report(store, **{**acquired.counts, **failures(acquired.failures, notices)})


@dg.asset(group_name="sources", tags=FETCHES)
def raw_fred(store: StoreParam) -> dg.MaterializeResult[None]:
    """FRED's replies for each series of the chosen bundles. Does nothing without FRED_API_KEY."""
    outcome = fetch_series(store)
    outcome.notices += [f"{FRED_NOTICE} Its terms: {FRED_TERMS}"] if outcome.counts else []
    note_downloads(store, "raw_fred", outcome.problems)
    return report(store, **outcome.metadata)


@dg.asset(group_name="sources", tags=FETCHES)
def raw_kaggle(store: StoreParam) -> dg.MaterializeResult[None]:
    """The ZIP of each new version of a dataset on the allowlist. Does nothing without one."""
    outcome = pull_datasets(store)
    note_downloads(store, "raw_kaggle", outcome.problems)
    return report(store, **outcome.metadata)


def _request(context: dg.AssetExecutionContext, store: Store, sec: Sec) -> tuple[Scope, bool]:
    """What the config of `universe` asks for: a scope, and to revalidate."""
    scope = (config := UniverseConfig(**launch_config(context, "universe"))).scope(store)
    if not store.ledger.units(SCOPES, [scope.id]):  # `universe` itself was left out
        resolve_universe(store, sec, scope)
    return scope, config.revalidate
