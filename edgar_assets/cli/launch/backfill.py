"""Submits a backfill to a cluster through the GraphQL API of Dagster's webserver, and follows it."""

import time
from collections.abc import Collection, Mapping
from typing import Any

import dagster as dg
import httpx
import tenacity

from edgar_assets.cli.launch.report import RunReport
from edgar_assets.defs.common import BACKFILL_TAG
from edgar_assets.errors import ConfigurationError, RunError
from edgar_assets.pipeline.progress import progress
from edgar_assets.settings import load_settings
from edgar_assets.sources.sec import http_client

POLL_SECONDS = 2
LONGEST_OUTAGE_SECONDS = 3600

_SETTING = "EDGAR_ASSETS_DAGSTER_URL"
_UNFINISHED = ("REQUESTED", "CANCELING", "FAILING")
_RUNS = """query ($filter: RunsFilter) {
    runsOrError(filter: $filter) { ... on Runs { results { runId } } ... on Error { message } }
}"""
_LAUNCH = """mutation ($params: LaunchBackfillParams!) {
    launchPartitionBackfill(backfillParams: $params) {
        ... on LaunchBackfillSuccess { backfillId } ... on Error { message }
    }
}"""
_STATUS = """query ($id: String!) {
    partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } ... on Error { message } }
}"""


def check_webserver(instance: dg.DagsterInstance) -> None:
    """Another instance's webserver would run the backfill on another dataset, and report success."""
    latest = [record.dagster_run.run_id for record in instance.get_run_records(limit=1)]
    if _run_ids(runIds=latest) != latest:  # an empty filter matches every run
        raise ConfigurationError(f"{_SETTING} is the webserver of another Dagster instance than that of DAGSTER_HOME.")


def run_backfill(
    instance: dg.DagsterInstance, report: RunReport, keys: Collection[dg.AssetKey], run_config: Mapping[str, Any]
) -> None:
    check_webserver(instance)
    params = {
        "assetSelection": [{"path": key.path} for key in keys],
        "allPartitions": True,
        "runConfigData": run_config,
        "tags": [{"key": "dagster/retry_strategy", "value": "ALL_STEPS"}],  # a stage skips what it has already done
    }
    backfill_id = _query(_LAUNCH, "backfillId", params=params)
    report.say(f"The cluster's daemon now has backfill {backfill_id}. Ctrl-C here leaves it running.")
    if _follow(instance, report, backfill_id) != "COMPLETED_SUCCESS":
        report.problems.append(f"Backfill {backfill_id} did not finish. The Dagster UI has its runs' logs.")


def _follow(instance: dg.DagsterInstance, report: RunReport, backfill_id: str) -> str:
    """Report each run as it succeeds, and return the backfill's final status."""
    reported: set[str] = set()

    def warn(attempt: tenacity.RetryCallState) -> None:
        if attempt.attempt_number == 1 and attempt.outcome:
            report.say(f"! Waiting for the cluster. {attempt.outcome.exception()}".splitlines()[0], "yellow")

    # The backfill outlasts a restart of PostgreSQL or of the webserver, so this does too.
    @tenacity.retry(
        wait=tenacity.wait_fixed(POLL_SECONDS),
        stop=tenacity.stop_after_delay(LONGEST_OUTAGE_SECONDS),
        before_sleep=warn,
        reraise=True,
    )
    def poll() -> tuple[str, dict[str, list[dg.EventLogEntry]]]:
        status = _query(_STATUS, "status", id=backfill_id)  # first, so that no run ends unseen after the last poll
        succeeded = _run_ids(tags=[{"key": BACKFILL_TAG, "value": backfill_id}], statuses=["SUCCESS"])
        return status, {run: list(instance.all_logs(run)) for run in reversed(succeeded) if run not in reported}

    with progress("Runs finished on the cluster", None) as advance:
        while True:
            status, logs = poll()
            for entry in (entry for entries in logs.values() for entry in entries):
                report.on_event(entry)
            reported.update(logs)
            advance(len(logs))
            if status not in _UNFINISHED:
                return status
            time.sleep(POLL_SECONDS)


def _run_ids(**run_filter: object) -> list[str]:
    """Newest first."""
    return [run["runId"] for run in _query(_RUNS, "results", filter=run_filter)]


def _query(query: str, field: str, **variables: object) -> Any:
    """One field of the query's result."""
    if not (url := load_settings().dagster_url):
        raise ConfigurationError(f"On a cluster, set {_SETTING} to Dagster's webserver, such as http://webserver:3000.")
    try:
        with http_client(url, "edgar-assets", timeout=60) as http:
            reply = http.post(f"{url}/graphql", json={"query": query, "variables": variables}).json()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise RunError(f"Dagster's webserver does not answer at {_SETTING}: {error}.") from None
    except ValueError:
        reply = None
    match reply:
        case {"errors": [result, *_]}:
            pass
        case {"data": dict(data)}:
            (result,) = data.values()
        case _:
            raise RunError(f"What answers at {_SETTING} is not Dagster's webserver.")
    if field not in result:
        raise RunError(f"Dagster's webserver refused the request: {result.get('message', 'it gave no reason.')}")
    return result[field]
