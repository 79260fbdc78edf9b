"""Staying current: the sensors that keep the live run alive and wake later stages, and the nightly reconcile."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import takewhile

import dagster as dg

from edgar_assets.clock import EASTERN, now
from edgar_assets.defs.common import CATCH_UP, EVERY_SHARD, StoreParam, whole_graph
from edgar_assets.defs.live import live
from edgar_assets.defs.recovery import DATASET_TAG, IN_PROGRESS
from edgar_assets.errors import EdgarAssetsError
from edgar_assets.pipeline.acquisition.live import LEASE
from edgar_assets.pipeline.acquisition.scope import remembered_scope, skipped_stages
from edgar_assets.settings import load_settings
from edgar_assets.sources.calendar import Calendar
from edgar_assets.sources.sec import user_agent
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import PARSED

TIME_TO_START = timedelta(minutes=2)
MAX_DOUBLINGS = 7  # of the wait after failed runs, which then is about an hour
CHANGES_TAG = "edgar-assets/changes_seq"  # the last change to a filing that a run was asked to catch up with

_is_on = load_settings().live
_SENSOR_STATUS = dg.DefaultSensorStatus.RUNNING if _is_on else dg.DefaultSensorStatus.STOPPED
_SCHEDULE_STATUS = dg.DefaultScheduleStatus.RUNNING if _is_on else dg.DefaultScheduleStatus.STOPPED
_WAITING = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED]


catch_up = dg.define_asset_job(
    CATCH_UP,
    whole_graph(fetch=False),
    description="Every stage that works from stored data. It downloads no filing, and buys nothing from a model.",
)
reconcile = dg.define_asset_job(
    "reconcile",
    whole_graph(),
    description="The last run's scope again, which fills whatever the feed missed. A chosen model costs money here.",
)


@dg.sensor(job=live, minimum_interval_seconds=30, default_status=_SENSOR_STATUS)
def keep_live_running(context: dg.SensorEvaluationContext, store: StoreParam) -> dg.RunRequest | dg.SkipReason:
    """Keeps one live run going from 05:55 to 23:00 Eastern on EDGAR's business days. Off, it stops that run."""
    if not Calendar(store.settings.closures).polling_end(now()):
        return dg.SkipReason("EDGAR is closed.")
    if problem := _reason_not_to_fetch(store):
        return dg.SkipReason(problem)
    # The lease is the run's own heartbeat: Dagster can report a killed run as healthy.
    if store.leases.is_held(LEASE) or _is_starting(context.instance, live.name):
        return dg.SkipReason("A live run is going or starting.")
    return dg.RunRequest()


@dg.sensor(job=catch_up, minimum_interval_seconds=60, default_status=_SENSOR_STATUS)
def follow_changes(context: dg.SensorEvaluationContext, store: StoreParam) -> dg.RunRequest | dg.SkipReason:
    """Wakes the later stages when a filing has arrived, changed or been withdrawn, and again until a run succeeds."""
    if not (seq := store.ledger.last_change(PARSED)):
        return dg.SkipReason("There is no filing yet.")
    ours = {DATASET_TAG: store.id}
    latest = context.instance.get_run_records(dg.RunsFilter(job_name=catch_up.name, tags=ours), limit=MAX_DOUBLINGS)
    failed = list(takewhile(lambda each: not each.dagster_run.is_success, latest))
    if latest and not failed and latest[0].dagster_run.tags.get(CHANGES_TAG) == str(seq):
        return dg.SkipReason("No filing has changed.")
    if any(_is_in_progress(context.instance, job.name, store) for job in (catch_up, reconcile)):
        return dg.SkipReason("The later stages are running; they will be woken again when they finish.")
    if len(failed) > 1 and now() - failed[0].update_timestamp < timedelta(minutes=2 ** (len(failed) - 1)):
        return dg.SkipReason(f"The last {len(failed)} runs did not succeed, so the next one waits.")
    return _whole_graph_run(store, context.repository_def, fetch=False, own_tags={**ours, CHANGES_TAG: str(seq)})


@dg.schedule(
    ["30 4 * * *", "15 23 * * *"], job=reconcile, execution_timezone=EASTERN.key, default_status=_SCHEDULE_STATUS
)
def reconcile_nightly(context: dg.ScheduleEvaluationContext, store: StoreParam) -> dg.RunRequest | dg.SkipReason:
    """After the daily index is built, and again before EDGAR opens in case it was late."""
    if problem := _reason_not_to_fetch(store):
        return dg.SkipReason(problem)
    if not remembered_scope(store).names_companies:
        return dg.SkipReason("No run has named any companies yet.")
    if _is_in_progress(context.instance, reconcile.name, store):
        return dg.SkipReason("The last reconcile has not finished.")
    return _whole_graph_run(store, context.repository_def, fetch=True)


def _reason_not_to_fetch(store: Store) -> str | None:
    try:
        store.refuse_demo()
        user_agent(store.settings)
    except EdgarAssetsError as error:
        return str(error)
    return None


def _is_starting(instance: dg.DagsterInstance, job: str) -> bool:
    waiting = dg.RunsFilter(job_name=job, statuses=_WAITING)
    recent = dg.RunsFilter(job_name=job, created_after=now() - TIME_TO_START)
    return any(instance.get_run_records(each, limit=1) for each in (waiting, recent))


def _is_in_progress(instance: dg.DagsterInstance, job: str, store: Store) -> bool:
    """However long it takes: `dead_runs` fails one that has died."""
    records = instance.get_run_records(dg.RunsFilter(job_name=job, statuses=_WAITING + IN_PROGRESS))
    return any(each.dagster_run.tags.get(DATASET_TAG, store.id) == store.id for each in records)


def _whole_graph_run(
    store: Store, repository: dg.RepositoryDefinition | None, *, fetch: bool, own_tags: Mapping[str, str] = {}
) -> dg.RunRequest:
    skip = skipped_stages(store)
    keys = whole_graph(skip=skip, fetch=fetch).resolve(repository.asset_graph) if skip and repository else None
    return dg.RunRequest(asset_selection=None if keys is None else list(keys), tags={**EVERY_SHARD, **own_tags})
