"""Noticing runs whose process or machine has died, and pacing their retries."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from edgar_assets.store import Store
from edgar_assets.store.shared import LEASE_SECONDS

LONGEST_PAUSE_SECONDS = 300
DATASET_TAG = "edgar-assets/dataset"  # other projects and datasets may share the Dagster instance


@contextmanager
def watched(store: Store, instance: dg.DagsterInstance, run: dg.DagsterRun) -> Iterator[None]:
    """Keeps the run's heartbeat going. A retry waits first, or an outage would use up every attempt in a minute."""
    instance.add_run_tags(run.run_id, {DATASET_TAG: store.id})  # first, since `dead_runs` sees only tagged runs
    with store.leases.hold(f"run:{run.run_id}"):
        if attempt := int(run.tags.get("dagster/retry_number", 0)):
            time.sleep(min(2**attempt, LONGEST_PAUSE_SECONDS))
        yield


@dg.sensor(minimum_interval_seconds=int(LEASE_SECONDS / 2), default_status=dg.DefaultSensorStatus.RUNNING)
def dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Fails a run whose heartbeat has stopped, which frees its slot and, on a cluster, has it retried elsewhere."""
    with Store(create=True) as store:
        ours = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED], tags={DATASET_TAG: store.id})
        running = context.instance.get_runs(ours)
        silent = [run for run in running if not store.leases.is_held(f"run:{run.run_id}")]
    # Twice in a row: a run may be just ending, or the catalog just back from an outage.
    dead = [run for run in silent if run.run_id in json.loads(context.cursor or "[]")]
    for run in dead:
        context.instance.report_run_failed(run, "The run's heartbeat stopped: its process or machine is gone.")
    context.update_cursor(json.dumps([run.run_id for run in silent]))
    return dg.SkipReason(f"{len(running)} run(s) in progress, {len(dead)} found dead.")
