"""The Dagster definitions: whatever the modules of this package define, with the resources that they share."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition
from dagster_duckdb import DuckDBResource

from edgar_assets.defs.recovery import watched
from edgar_assets.store import Store


@dg.resource(description="The dataset that the EDGAR_ASSETS_* settings name.")
def store_resource(context: dg.InitResourceContext) -> Iterator[Store]:
    run, instance = context.run, context.instance
    with Store(create=True) as store, watched(store, instance, run) if run and instance else nullcontext():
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


def build_defs(resources: Mapping[str, object] | None = None) -> dg.Definitions:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    shared: dict[str, object] = {"store": store_resource, "duckdb": DuckDBResource(database=":memory:")}
    for module in modules:
        shared |= getattr(module, "RESOURCES", {})
    defined = {id(value): value for module in modules for value in vars(module).values()}.values()
    assets = [_in_one_run(asset) for asset in dg.load_assets_from_modules(modules, include_specs=True)]
    return dg.Definitions(
        assets=_after_every_sharded_ancestor(assets),
        asset_checks=dg.load_asset_checks_from_modules(modules),
        jobs=[each for each in defined if isinstance(each, dg.JobDefinition | UnresolvedAssetJobDefinition)],
        sensors=[each for each in defined if isinstance(each, dg.SensorDefinition)],
        schedules=[each for each in defined if isinstance(each, dg.ScheduleDefinition)],
        resources={**shared, **(resources or {})},
        # A process for each asset would cost seconds each; stages get their parallelism from worker pools and shards.
        executor=dg.in_process_executor,
    )


defs = build_defs()
