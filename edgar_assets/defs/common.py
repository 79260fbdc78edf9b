"""What every asset shares: the shard partitions, the tags that commands select by, and the report of counts."""

import warnings
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any, TypedDict

import dagster as dg

from edgar_assets.settings import load_settings
from edgar_assets.store import Shards, Store
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables import tables_of

warnings.filterwarnings("ignore", category=dg.BetaWarning)  # backfill policies; nothing that a user can act on

_settings = load_settings()

SHARDS = dg.StaticPartitionsDefinition([str(shard) for shard in range(_settings.shards)])


class _Partitioning(TypedDict):
    partitions_def: dg.PartitionsDefinition[str]
    backfill_policy: dg.BackfillPolicy


# Arguments for `dg.asset`. On a cluster each shard is a run that any node can take. One machine is faster with a
# single run, whose worker pools already use every core.
BY_SHARD: _Partitioning = {
    "partitions_def": SHARDS,
    "backfill_policy": dg.BackfillPolicy.multi_run() if _settings.catalog_url else dg.BackfillPolicy.single_run(),
}

FETCHES = {"fetches": ""}  # asks an outside service, so `ingest` and `reprocess` leave it out
ON_REQUEST = {"on_request": ""}  # is no part of a whole-graph run
EMBEDDINGS = {"skip": "embeddings"}  # is left out by `--skip embeddings`
PROJECTS = {"skip": "projects"}  # is left out by `--skip projects`

StoreParam = dg.ResourceParam[Store]


def whole_graph(*, skip: Collection[str] = (), fetch: bool = True) -> dg.AssetSelection:
    selection: dg.AssetSelection = dg.AssetSelection.all()
    for tags in [ON_REQUEST, *([] if fetch else [FETCHES]), *({"skip": stage} for stage in skip)]:
        for key, value in tags.items():
            selection -= dg.AssetSelection.tag(key, value)
    return selection


def shards(context: dg.AssetExecutionContext) -> Shards:
    return Shards(frozenset(map(int, context.partition_keys)), _settings.shards)


def report(store: Store, *stages: Stage, **counts: float | str) -> dg.MaterializeResult[None]:
    """Publish what the asset committed, and return its counts with the row totals of the stages' tables."""
    store.publish()
    totals = store.count(*(table for stage in stages for table in tables_of(stage)))
    metadata: dict[str, Any] = counts | {f"rows/{name}": rows for name, rows in totals.items()}
    if totals:
        metadata["dagster/row_count"] = next(iter(totals.values()))
    return dg.MaterializeResult(metadata=metadata)


def failures(reasons: Mapping[str, str]) -> dict[str, int | str]:
    """The metadata that tells a command how many inputs failed, and names the first few."""
    named = "\n".join(f"{name}: {reason}" for name, reason in islice(reasons.items(), 10))
    return {"failed": len(reasons), "notice": named} if reasons else {}
