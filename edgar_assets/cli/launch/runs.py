"""Materializes assets for a command: in this process, or on a cluster as a backfill. Importing it loads Dagster."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import dagster as dg

from edgar_assets.cli.launch.backfill import check_webserver, run_backfill
from edgar_assets.cli.launch.report import RunReport
from edgar_assets.defs import defs
from edgar_assets.defs.common import EVERY_SHARD, whole_graph
from edgar_assets.defs.recovery import DATASET_TAG
from edgar_assets.store import Store


def materialize(
    folder: Path, report: RunReport, config: Mapping[str, Mapping[str, Any]], skip: Collection[str], fetch: bool
) -> None:
    graph = defs.resolve_asset_graph()
    keys = set((whole_graph(skip=skip, fetch=fetch) | dg.AssetSelection.assets(*config)).resolve(graph))
    # Every run gets all of it, since the assets that fetch read the config of `universe`.
    run_config = {"ops": {name: {"config": dict(values)} for name, values in config.items()}}
    with _open_instance(folder) as instance:
        if not type(instance.run_launcher).__module__.startswith("edgar_assets.cluster."):
            return _run_in_process(instance, report, keys, run_config)
        check_webserver(instance)  # before a first step that may take long
        # What the command configures may name files that only this machine has.
        first = {key for key in keys if key.to_user_string() in config and not graph.get(key).is_partitioned}
        if first:
            _run_in_process(instance, report, first, run_config)
        if not report.problems and not report.was_interrupted:
            # Each machine that serves searches keeps its own index.
            run_backfill(instance, report, keys - first - {dg.AssetKey("search_index")}, run_config)


def _open_instance(folder: Path) -> dg.DagsterInstance:
    """With an ephemeral instance's compute logs, which leave the terminal to the progress bars by capturing nothing."""
    with dg.DagsterInstance.ephemeral() as ephemeral:
        manager = type(ephemeral.compute_log_manager)
    compute_logs = {"module": manager.__module__, "class": manager.__name__}
    return dg.DagsterInstance.local_temp(str(folder), {"compute_logs": compute_logs})  # a named folder is kept


def _run_in_process(
    instance: dg.DagsterInstance, report: RunReport, keys: set[dg.AssetKey], run_config: Mapping[str, Any]
) -> None:
    run_id = str(uuid4())
    with Store() as store:
        dataset = store.id  # now, in case this process dies before it has started a heartbeat
    instance.add_event_listener(run_id, report.on_event)
    result = defs.resolve_implicit_global_asset_job_def().execute_in_process(
        run_config={**run_config, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        instance=instance,
        asset_selection=list(keys),
        tags={**EVERY_SHARD, "dagster/max_retries": "0", DATASET_TAG: dataset},
        run_id=run_id,
        raise_on_error=False,
    )
    if not result.success and not report.problems:
        report.was_interrupted = True
