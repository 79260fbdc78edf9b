"""What every asset shares: the shard partitions, the tags that commands select by, and the report of counts."""

import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any, TypedDict

import dagster as dg

from edgar_assets.pipeline.outcome import FAILURES_NAMED, Outcome
from edgar_assets.settings import load_settings
from edgar_assets.store import Shards, Store, digest_of
from edgar_assets.store.plugin_tables import load_plugins
from edgar_assets.store.schema import Relation, Table
from edgar_assets.store.tables import needed_by

warnings.filterwarnings("ignore", category=dg.BetaWarning)  # backfill policies; nothing that a user can act on

_settings = load_settings()
load_plugins(_settings.plugins)

SHARDS = dg.StaticPartitionsDefinition([str(shard) for shard in range(_settings.shards)])
EVERY_SHARD = {  # tags for a run that is no backfill
    "dagster/asset_partition_range_start": "0",
    "dagster/asset_partition_range_end": str(_settings.shards - 1),
}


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

BACKFILL_TAG = "dagster/backfill"
CATCH_UP = "catch_up"  # the job that sensors launch unattended, which must therefore spend nothing
DOWNLOAD_CHECK = "downloads_succeeded"
FAILED_DOWNLOADS, ROW_COUNTS = "failed_downloads", "row_counts"  # in the shared state

StoreParam = dg.ResourceParam[Store]


def whole_graph(*, skip: Collection[str] = (), fetch: bool = True) -> dg.AssetSelection:
    selection: dg.AssetSelection = dg.AssetSelection.all()
    for tags in [ON_REQUEST, *([] if fetch else [FETCHES]), *({"skip": stage} for stage in skip)]:
        for key, value in tags.items():
            selection -= dg.AssetSelection.tag(key, value)
    return selection


def shards(context: dg.AssetExecutionContext) -> Shards:
    return Shards(frozenset(map(int, context.partition_keys)), _settings.shards)


def report(store: Store, *relations: Relation, **counts: float | str) -> dg.MaterializeResult[None]:
    """Publish what the asset committed, and return its counts with the rows of the relations that it stands for."""
    store.publish()
    return dg.MaterializeResult(metadata=counts | row_counts(store, *relations))


def row_counts(store: Store, *relations: Relation) -> dict[str, Any]:
    """The UI shows the first relation's beside the asset."""
    totals = {f"rows/{relation.name}": _count(store, relation) for relation in relations}
    return totals | {"dagster/row_count": next(iter(totals.values()))} if totals else {}


def _count(store: Store, relation: Relation) -> int:
    """Counting a view means computing it, so the count is kept until the rows under it change."""
    if isinstance(relation, Table):
        return store.count(relation)[relation.name]
    relations = needed_by(relation.name)
    rows = digest_of(*store.snapshot(relations).views(relations))
    counted, total = store.state.get(ROW_COUNTS).get(relation.name, (None, 0))
    if counted != rows:
        total = store.count(relation)[relation.name]
        with store.state.edit(ROW_COUNTS) as known:
            known[relation.name] = rows, total
    return int(total)


def note_downloads(store: Store, asset: str, problems: Collection[str], shards: Sequence[str] = ("0",)) -> None:
    """Keep what an asset failed to download, for its check. By shard: one that succeeds hides no failure."""
    with store.state.edit(FAILED_DOWNLOADS) as failed:
        noted = failed.get(asset, {}) | dict.fromkeys(shards, (len(problems), *islice(problems, FAILURES_NAMED)))
        failed[asset] = {shard: each for shard, each in noted.items() if shard in SHARDS.get_partition_keys()}


def launch_config(context: dg.AssetExecutionContext, asset: str) -> dict[str, Any]:
    """The config that this launch gave an asset. Each run of a backfill has it, even one without that asset."""
    given: Any = context.run.run_config
    for key in ("ops", asset, "config"):
        given = given.get(key) or {}
    return dict(given)


def failures(reasons: Mapping[str, str], notices: Sequence[str] = ()) -> dict[str, Any]:
    """The metadata that tells a command how many inputs failed, names the first few, and adds any notices."""
    return Outcome(Counter(failed=len(reasons)) if reasons else Counter(), dict(reasons), list(notices)).metadata
