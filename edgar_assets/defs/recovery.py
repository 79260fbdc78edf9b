"""Noticing runs whose process or machine has died, and pacing their retries."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from edgar_assets.defs.common import BACKFILL_TAG
from edgar_assets.errors import RunError
from edgar_assets.store import Store
from edgar_assets.store.shared import LEASE_SECONDS

LONGEST_PAUSE_SECONDS = 300
SECONDS_TO_TAG = 60  # from a run's start to its first heartbeat, which takes under one on a machine that is well
SECONDS_TO_START = 600  # from its launch to its start
DATASET_TAG = "edgar-assets/dataset"  # other projects and datasets may share the Dagster instance
IN_PROGRESS = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


@contextmanager
def run_heartbeat(store: Store, instance: dg.DagsterInstance, run: dg.DagsterRun) -> Iterator[None]:
    """Keeps the run's heartbeat going. A retry waits first, or an outage would use up every attempt in a minute."""
    with store.leases.hold(f"run:{run.run_id}"):
        _refuse_if_restored(store, instance, run)
        instance.add_run_tags(run.run_id, {DATASET_TAG: store.id})
        if attempt := int(run.tags.get("dagster/retry_number", 0)):
            time.sleep(min(2**attempt, LONGEST_PAUSE_SECONDS))
        yield


@dg.sensor(minimum_interval_seconds=int(LEASE_SECONDS / 2), default_status=dg.DefaultSensorStatus.RUNNING)
def dead_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Fails a run whose heartbeat has stopped, which frees its slot and, on a cluster, has it retried elsewhere."""
    records = context.instance.get_run_records(dg.RunsFilter(statuses=IN_PROGRESS))
    with Store(create=True) as store:
        dataset = store.id
        ours = [each.dagster_run for each in records if _needs_heartbeat(each, dataset)]
        silent = [run for run in ours if not store.leases.is_held(f"run:{run.run_id}")]
    # Twice in a row: a run may be just ending, or the catalog just back from an outage.
    dead = [run for run in silent if run.run_id in json.loads(context.cursor or "[]")]
    for run in dead:
        context.instance.report_run_failed(run, "The run has no heartbeat: its process or machine is gone.")
    context.update_cursor(json.dumps([run.run_id for run in silent]))
    return dg.SkipReason(f"{len(ours)} run(s) in progress, {len(dead)} found dead.")


def _needs_heartbeat(record: dg.RunRecord, dataset: str) -> bool:
    """Whether a run should have a heartbeat in this dataset. Any run of our code that lives long enough names one."""
    run = record.dagster_run
    if run.status == dg.DagsterRunStatus.STARTED and DATASET_TAG in run.tags:
        return run.tags[DATASET_TAG] == dataset
    code = run.job_code_origin and run.job_code_origin.repository_origin.code_pointer
    allowed = SECONDS_TO_TAG if run.status == dg.DagsterRunStatus.STARTED else SECONDS_TO_START
    return getattr(code, "module", None) == __package__ and time.time() - record.update_timestamp.timestamp() > allowed


def _refuse_if_restored(store: Store, instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """Between a backfill's runs nothing holds a lease, so a restore can take away what the earlier ones did."""
    if backfill := run.tags.get(BACKFILL_TAG):
        done = dg.RunsFilter(tags={BACKFILL_TAG: backfill}, statuses=[dg.DagsterRunStatus.SUCCESS])
        latest = instance.get_run_records(done, limit=1)
        if any(each.dagster_run.tags.get(DATASET_TAG, store.id) != store.id for each in latest):
            raise RunError("A backup was restored over what this backfill had done. Launch it again.")
