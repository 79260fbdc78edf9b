"""An asset for each stage, derived from its declaration and its builder."""

import inspect
from collections.abc import Iterator
from typing import Any

import dagster as dg

from edgar_assets.defs.common import BY_SHARD, CATCH_UP, StoreParam, launch_config, row_counts, shards
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.builders import builders
from edgar_assets.store import ALL_SHARDS
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables import LAYERS, tables_of

_OFFLINE = dg.Field(bool, False, description="Buy nothing from a model: use only the replies that are held.")


def asset_of(stage: Stage) -> str:
    """The asset after which a stage's rows can be read."""
    builder = builders().get(stage)
    return list(builder.asset_relations())[0 if builder.stage is stage else -1] if builder else stage.name


def run_options(context: dg.AssetExecutionContext) -> dict[str, Any]:
    """For any builder. They come from the config of `parsed_filings`, which speaks for the whole launch."""
    given, own = launch_config(context, "parsed_filings"), launch_config(context, context.op_def.name)
    offline = context.job_name == CATCH_UP or given.get("offline") or own.get("offline")
    return {"retry_failed": bool(given.get("retry_failed")), "offline": bool(offline)}


def stage_assets() -> list[dg.AssetsDefinition]:
    return [_assets_of(builder) for builder in dict.fromkeys(builders().values()) if not builder.defined_by_hand]


def _assets_of(builder: type[Builder]) -> dg.AssetsDefinition:
    relations = builder.asset_relations()

    @dg.multi_asset(
        name=next(iter(relations)),
        specs=list(_specs(builder)),
        can_subset=len(relations) > 1,
        config_schema={"offline": _OFFLINE} if builder.can_spend else None,
        pool=builder.pool,
        backfill_policy=BY_SHARD["backfill_policy"] if builder.sharded else None,
    )
    def build(context: dg.AssetExecutionContext, store: StoreParam) -> Iterator[dg.MaterializeResult[None]]:
        metadata = builder.run(
            store, shards(context) if builder.sharded else ALL_SHARDS, **run_options(context)
        ).metadata
        store.publish()
        for name, counted in relations.items():
            if dg.AssetKey(name) in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=name, metadata=metadata | row_counts(store, *counted))
                metadata = {}

    return build


def _specs(builder: type[Builder]) -> Iterator[dg.AssetSpec]:
    """Where one pass makes several assets, each follows the one before."""
    relations, table = builder.asset_relations(), tables_of(builder.stage)[0]
    deps = sorted({*builder.after, *map(asset_of, builder.stage.inputs)})
    for name, counted in relations.items():
        own_words = inspect.cleandoc(builder.__doc__ or "") if len(relations) == 1 else None
        yield dg.AssetSpec(
            name,
            deps=deps,
            description=own_words or counted[0].description,
            group_name=next(layer.lower() for layer, own in LAYERS.items() if table in own),
            code_version=builder.code_version(),
            partitions_def=BY_SHARD["partitions_def"] if builder.sharded else None,
            tags={"skip": builder.skipped_with} if builder.skipped_with else {},
            kinds={"python"},
            skippable=len(relations) > 1,
        )
        deps = [name]
