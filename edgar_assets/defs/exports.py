"""Snapshots, backups and Kaggle versions. They run only when asked for."""

from pathlib import Path
from typing import Any

import dagster as dg

from edgar_assets.defs.common import FETCHES, ON_REQUEST, StoreParam


class SnapshotConfig(dg.Config):
    as_of: str | None = None
    csv: bool = False
    tables: list[str] = []  # noqa: RUF012


class BackupConfig(dg.Config):
    out: str | None = None
    with_raw: bool = False


class KaggleConfig(SnapshotConfig):
    dataset: str | None = None  # owner/name
    title: str | None = None
    dry_run: bool = False


@dg.asset(deps=["edgar_duckdb"], group_name="exports", tags=ON_REQUEST)
def snapshot(store: StoreParam, config: SnapshotConfig) -> dg.MaterializeResult[None]:
    """A citable copy of the tables in HOME/snapshots. The same data gives the same id."""
    from edgar_assets.exports.snapshot import save_snapshot

    folder, written = save_snapshot(store, **config.model_dump())
    metadata: dict[str, Any] = {"path": dg.MetadataValue.path(folder), "notice": f"{written.contents} in {folder}"}
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(written.id))


@dg.asset(deps=["edgar_duckdb"], group_name="exports", tags=ON_REQUEST)
def backup(store: StoreParam, config: BackupConfig) -> dg.MaterializeResult[None]:
    """The catalog and tables in one .tar.zst, by default in HOME/backups."""
    from edgar_assets.exports.backup import write_backup

    made = write_backup(store, Path(config.out) if config.out else None, with_raw=config.with_raw)
    counts = {"files": made.files, "raw_objects": made.raw_objects, "failed": made.raw_left_out}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(made.path), **counts})


@dg.asset(deps=[snapshot], group_name="exports", tags=ON_REQUEST | FETCHES)
def kaggle_version(store: StoreParam, config: KaggleConfig) -> dg.MaterializeResult[None]:
    """A snapshot as a version of the Kaggle dataset that the config names, if it differs from the last."""
    if not config.dataset or store.is_demo:
        return dg.MaterializeResult(metadata={"notice": "Nothing is published without `dataset`, or from the demo."})
    from edgar_assets.exports.kaggle import publish_snapshot

    done = publish_snapshot(store, config.dataset, **config.model_dump(exclude={"dataset"}))
    metadata: dict[str, Any] = {
        "version": done.version,
        "notice": "\n".join(done.changes) or "Kaggle already has this snapshot.",
    }
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(done.snapshot.id))
