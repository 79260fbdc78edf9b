"""Materializes assets for a command: in this process, or on a cluster as a backfill. Importing it loads Dagster."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import dagster as dg
from dagster._core.execution.backfill import BULK_ACTION_TERMINAL_STATUSES, BulkActionStatus, PartitionBackfill
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage import tags
from sqlalchemy.exc import DBAPIError

from edgar_assets.cli.launch.event_log import with_open_event_log
from edgar_assets.cli.launch.report import RunReport
from edgar_assets.defs import defs
from edgar_assets.defs.common import EVERY_SHARD, whole_graph
from edgar_assets.defs.recovery import DATASET_TAG
from edgar_assets.pipeline.progress import progress
from edgar_assets.store import Store

Config = Mapping[str, Mapping[str, Any]]  # by asset

# Capturing output would take the terminal away from the progress bars.
_NO_CAPTURE = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}


def materialize(
    folder: Path, report: RunReport, selection: Sequence[str] | None, config: Config, skip: Collection[str], fetch: bool
) -> None:
    graph = defs.resolve_asset_graph()
    chosen = whole_graph(skip=skip, fetch=fetch) if selection is None else dg.AssetSelection.assets(*selection)
    keys = set((chosen | dg.AssetSelection.assets(*config)).resolve(graph))
    reference = InstanceRef.from_dir(str(folder), overrides={"compute_logs": _NO_CAPTURE})
    is_cluster = reference.run_launcher_data and reference.run_launcher_data.module_name.startswith("edgar_assets.")
    with dg.DagsterInstance.from_ref(with_open_event_log(reference)) as instance:
        if not is_cluster or selection is not None:
            return _run_here(instance, report, keys, config)
        # What the command configures may name files that only this machine has.
        first = {key for key in keys if key.to_user_string() in config and not graph.get(key).is_partitioned}
        if first:
            _run_here(instance, report, first, config)
        if not report.problems and not report.was_interrupted:
            # Each machine that serves searches keeps its own index.
            _backfill(instance, report, keys - first - {dg.AssetKey("search_index")}, config)


def _run_here(instance: dg.DagsterInstance, report: RunReport, keys: set[dg.AssetKey], config: Config) -> None:
    run_id = str(uuid4())
    with Store() as store:
        dataset = store.id  # now, in case this process dies before it has started a heartbeat
    instance.add_event_listener(run_id, report.notice)
    result = defs.resolve_implicit_global_asset_job_def().execute_in_process(
        run_config=_run_config(config) | {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        instance=instance,
        asset_selection=list(keys),
        tags={**EVERY_SHARD, tags.MAX_RETRIES_TAG: "0", DATASET_TAG: dataset},
        run_id=run_id,
        raise_on_error=False,
    )
    if not result.success and not report.problems:
        report.was_interrupted = True


def _backfill(instance: dg.DagsterInstance, report: RunReport, keys: set[dg.AssetKey], config: Config) -> None:
    backfill = PartitionBackfill.from_asset_partitions(
        backfill_id=uuid4().hex[:8],
        asset_graph=defs.resolve_asset_graph(),
        partition_names=None,
        asset_selection=list(keys),
        backfill_timestamp=time.time(),
        tags={tags.RETRY_STRATEGY_TAG: "ALL_STEPS"},  # a stage skips what it has already done
        dynamic_partitions_store=instance,
        all_partitions=True,
        title=None,
        description=None,
        run_config=_run_config(config),
    )
    instance.add_backfill(backfill)
    report.say(f"The cluster's daemon now has backfill {backfill.backfill_id}. Ctrl-C here leaves it running.")
    if _follow(instance, report, backfill) != BulkActionStatus.COMPLETED_SUCCESS:
        report.problems.append(f"Backfill {backfill.backfill_id} did not finish. The Dagster UI has its runs' logs.")


def _follow(instance: dg.DagsterInstance, report: RunReport, backfill: PartitionBackfill) -> BulkActionStatus:
    """Report each run as it succeeds. The backfill outlasts a restart of PostgreSQL, and so does this."""
    from dagster_postgres.utils import DagsterPostgresException

    succeeded = dg.RunsFilter(tags={tags.BACKFILL_ID_TAG: backfill.backfill_id}, statuses=[dg.DagsterRunStatus.SUCCESS])
    shown: set[str] = set()
    status = backfill.status
    with progress("Runs finished on the cluster", None) as advance:
        while status not in BULK_ACTION_TERMINAL_STATUSES:
            time.sleep(2)
            with suppress(DagsterPostgresException, DBAPIError):
                latest = instance.get_backfill(backfill.backfill_id) or backfill
                for run in reversed(instance.get_runs(succeeded)):
                    if run.run_id not in shown:
                        for entry in instance.all_logs(run.run_id):
                            report.notice(entry)
                        shown.add(run.run_id)
                        advance(1)
                status = latest.status
    return status


def _run_config(config: Config) -> dict[str, Any]:
    """Also of assets that are not in the run, since those that fetch read the config of `universe`."""
    return {"ops": {name: {"config": dict(values)} for name, values in config.items()}}
