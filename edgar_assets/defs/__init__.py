"""The Dagster definitions: whatever the modules of this package define, with the resources that they share."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from edgar_assets.defs.recovery import run_heartbeat
from edgar_assets.defs.sources import sec_resource
from edgar_assets.defs.stages import stage_assets
from edgar_assets.store import Store

PUBLISHED = dg.AssetKey("edgar_duckdb")


@dg.resource(description="The dataset that the EDGAR_ASSETS_* settings name.")
def store_resource(context: dg.InitResourceContext) -> Iterator[Store]:
    run, instance = context.run, context.instance
    with Store(create=True) as store, run_heartbeat(store, instance, run) if run and instance else nullcontext():
        yield store


def _in_one_run(asset: Any) -> Any:
    """`dagster asset materialize --partition-range` wants this policy even of assets that have no partitions."""
    if isinstance(asset, dg.AssetsDefinition) and not asset.backfill_policy:
        return asset.with_attributes(backfill_policy=dg.BackfillPolicy.single_run())
    return asset


def _after_every_sharded_ancestor(assets: Sequence[Any]) -> Sequence[Any]:
    """A backfill of named shards silently leaves out a sharded asset, unless it depends on a selected one directly."""
    specs = {spec.key: spec for asset in assets for spec in getattr(asset, "specs", [asset])}

    def ancestors(spec: dg.AssetSpec) -> set[dg.AssetKey]:
        return {key for dep in spec.deps for key in (dep.asset_key, *ancestors(specs[dep.asset_key]))}

    def extended(spec: dg.AssetSpec) -> dg.AssetSpec:
        indirect = ancestors(spec) - {dep.asset_key for dep in spec.deps}
        return spec.merge_attributes(deps=sorted(key for key in indirect if specs[key].partitions_def))

    return [dg.map_asset_specs(extended, [asset])[0] if asset.partitions_def else asset for asset in assets]


def _published_last(assets: Sequence[Any]) -> Sequence[Any]:
    """Make `edgar_duckdb` wait for each asset of the dataset that nothing else waits for."""
    specs = [spec for asset in assets for spec in getattr(asset, "specs", [asset]) if spec.group_name != "exports"]
    last = {spec.key for spec in specs} - {dep.asset_key for spec in specs for dep in spec.deps}
    deps = sorted(last - {dg.AssetKey("search_index")})  # which is this machine's, and no part of the dataset
    return dg.map_asset_specs(lambda spec: spec.merge_attributes(deps=deps) if spec.key == PUBLISHED else spec, assets)


def build_defs(resources: Mapping[str, object] | None = None) -> dg.Definitions:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    shared = {"store": store_resource, "sec": sec_resource, "duckdb": DuckDBResource(database=":memory:")}
    defined = {id(value): value for module in modules for value in vars(module).values()}.values()
    assets = [_in_one_run(asset) for asset in (*dg.load_assets_from_modules(modules), *stage_assets())]
    return dg.Definitions(
        assets=_after_every_sharded_ancestor(_published_last(assets)),
        asset_checks=dg.load_asset_checks_from_modules(modules),
        jobs=[each for each in defined if isinstance(each, dg.JobDefinition)],  # sensors and schedules bring the others
        sensors=[each for each in defined if isinstance(each, dg.SensorDefinition)],
        schedules=[each for each in defined if isinstance(each, dg.ScheduleDefinition)],
        resources={**shared, **(resources or {})},
        # A process for each asset would cost seconds each; stages get their parallelism from worker pools and shards.
        executor=dg.in_process_executor,
    )


defs = build_defs()
