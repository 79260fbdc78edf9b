"""Snapshots, backups and Kaggle versions. They run only when asked for."""

from pathlib import Path
from typing import Any, cast

import dagster as dg
from pydantic import Field

from edgar_assets.defs.common import BACKFILL_TAG, FETCHES, ON_REQUEST, StoreParam

_EXPORTS = {dg.AssetKey(name) for name in ("snapshot", "backup", "kaggle_version")}
_NOT_ASKED_FOR: dict[str, Any] = {
    "written": False,
    "notice": "Materializing everything writes no export. Materialize this asset alone, or name it in the config.",
}


# No field has a default to show, or the Launchpad would name every export in the config, and so ask for it.
class SnapshotConfig(dg.Config):
    as_of: str | None = Field(None, description="Keep only what was known then, such as 2024-12-31.")
    csv: bool | None = Field(None, description="Add a CSV file of each table.")
    tables: list[str] | None = Field(None, description="Only these tables.")


class BackupConfig(dg.Config):
    out: str | None = Field(None, description="The .tar.zst file; by default in HOME/backups.")
    with_raw: bool | None = Field(None, description="Add the filings and other bytes as fetched.")


class KaggleConfig(SnapshotConfig):
    dataset: str | None = Field(None, description="owner/name. It is created, private, if it does not exist.")
    title: str | None = Field(None, description="For a new dataset.")
    dry_run: bool | None = Field(None, description="Say what would change, and upload nothing.")


@dg.asset(deps=["edgar_duckdb"], group_name="exports", tags=ON_REQUEST)
def snapshot(
    context: dg.AssetExecutionContext, store: StoreParam, config: SnapshotConfig
) -> dg.MaterializeResult[None]:
    """A citable copy of the tables in HOME/snapshots. The same data gives the same id."""
    if not _is_asked_for(context):
        return dg.MaterializeResult(metadata=_NOT_ASKED_FOR)
    from edgar_assets.exports.snapshot import save_snapshot

    folder, written = save_snapshot(store, **config.model_dump(exclude_none=True))
    metadata: dict[str, Any] = {"path": dg.MetadataValue.path(folder), "notice": f"{written.contents} in {folder}"}
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(written.id))


@dg.asset(deps=["edgar_duckdb"], group_name="exports", tags=ON_REQUEST)
def backup(context: dg.AssetExecutionContext, store: StoreParam, config: BackupConfig) -> dg.MaterializeResult[None]:
    """The catalog and tables in one .tar.zst, by default in HOME/backups."""
    if not _is_asked_for(context):
        return dg.MaterializeResult(metadata=_NOT_ASKED_FOR)
    from edgar_assets.exports.backup import write_backup

    made = write_backup(store, Path(config.out) if config.out else None, with_raw=bool(config.with_raw))
    counts = {"files": made.files, "raw_objects": made.raw_objects, "failed": made.raw_left_out}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(made.path), **counts})


@dg.asset(deps=[snapshot], group_name="exports", tags=ON_REQUEST | FETCHES)
def kaggle_version(store: StoreParam, config: KaggleConfig) -> dg.MaterializeResult[None]:
    """A snapshot as a version of the Kaggle dataset that the config names, if it differs from the last."""
    if not config.dataset or store.is_demo:
        return dg.MaterializeResult(metadata={"notice": "Nothing is published without `dataset`, or from the demo."})
    from edgar_assets.exports.kaggle import publish_snapshot

    done = publish_snapshot(store, config.dataset, **config.model_dump(exclude={"dataset"}, exclude_none=True))
    metadata: dict[str, Any] = {
        "version": done.version,
        "notice": "\n".join(done.changes) or "Kaggle already has this snapshot.",
    }
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(done.snapshot.id))


def _is_asked_for(context: dg.AssetExecutionContext) -> bool:
    """False if it was only swept up with the dataset and other exports. It must still report, or a backfill fails."""
    run = context.run
    if context.asset_key.to_user_string() in cast(Any, run.run_config.get("ops") or {}):
        return True
    # A backfill that is executed again selects only what was left, so the first one says what was meant.
    first_id = run.tags.get("dagster/root_backfill_id") or run.tags.get(BACKFILL_TAG)
    first = context.instance.get_backfill(first_id) if first_id else None
    selected = set((first and first.asset_selection) or context.job_def.asset_layer.selected_asset_keys)
    return dg.AssetKey("merge") not in selected or len(selected & _EXPORTS) == 1
