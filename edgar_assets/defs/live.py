"""The live run: one long Dagster run that follows the feed, and reports what it adds as asset events."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime
from queue import SimpleQueue
from typing import Any

import dagster as dg

from edgar_assets.clock import now
from edgar_assets.defs.common import DOWNLOAD_CHECK, StoreParam
from edgar_assets.defs.sources import SecParam
from edgar_assets.pipeline.acquisition.live import LEASE, ProcessedFiling, follow_feed
from edgar_assets.pipeline.acquisition.live_tasks import Update
from edgar_assets.sources.calendar import Calendar
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store
from edgar_assets.store.ledger import shard_of

SECONDS_BETWEEN_REPORTS = 2.0

_UPDATED = {
    "numbers": ("companies", ["fundamentals", "derived_metrics", "statement_findings"]),
    "search_index": ("filings", ["search_index"]),
}

Event = ProcessedFiling | Update


@dg.op(out=dg.Out(dg.Nothing))
def follow_the_feed(context: dg.OpExecutionContext, store: StoreParam, sec: SecParam) -> Iterator[Any]:
    counts: Counter[str] = Counter()
    if not (until := Calendar(store.settings.closures).polling_end(now())):
        context.log.info("EDGAR is closed.")
    elif store.leases.is_held(LEASE):
        context.log.info("Another run is following the feed.")
    else:
        for events in _events(context, store, sec, until):
            for filing in (each for each in events if isinstance(each, ProcessedFiling)):
                counts[filing.outcome] += 1
                context.log.info(f"{filing.row.accession} {filing.row.form} {filing.outcome} {filing.reason or ''}")
                if not filing.has_arrived:
                    yield _failed_download(filing)
            yield from _materializations(events, store.settings.shards)
    yield dg.Output(None, metadata=dict(counts))


@dg.job(description="Follows the feed until EDGAR closes for the day.", tags={"dagster/priority": "10"})
def live() -> None:
    follow_the_feed()


def _events(context: dg.OpExecutionContext, store: Store, sec: Sec, until: datetime) -> Iterator[list[Event]]:
    """The feed is followed in a thread, since Dagster records only what the op's own thread yields."""
    events, stop = SimpleQueue[Event](), threading.Event()
    with ThreadPoolExecutor(1, "live") as thread:
        following = thread.submit(
            follow_feed, store, sec, until=until, stop=stop, on_filing=events.put, on_update=events.put
        )
        try:
            while True:
                has_ended = wait([following], SECONDS_BETWEEN_REPORTS).done
                yield [events.get() for _ in range(events.qsize())]
                if has_ended:
                    return following.result()
                if not stop.is_set() and _sensor_is_off(context, store):
                    context.log.info("The sensor that started this run has been switched off.")
                    stop.set()
        finally:
            stop.set()


def _sensor_is_off(context: dg.OpExecutionContext, store: Store) -> bool:
    """False for a run that someone launched by hand."""
    if not (name := context.run.tags.get("dagster/sensor_name")):
        return False
    origin = context.run.remote_job_origin
    states = [
        state.status.value
        for state in context.instance.all_instigator_state()
        if state.instigator_name == name and (not origin or state.origin.location_name == origin.location_name)
    ]
    is_on_by_default = store.settings.live and "STOPPED" not in states
    return "RUNNING" not in states and not is_on_by_default


def _failed_download(filing: ProcessedFiling) -> dg.AssetCheckEvaluation:
    description = f"{filing.row.accession}: {filing.reason}"
    return dg.AssetCheckEvaluation(dg.AssetKey("raw_filings"), DOWNLOAD_CHECK, passed=False, description=description)


def _materializations(events: list[Event], shards: int) -> Iterator[dg.AssetMaterialization]:
    """One for each asset that has changed, however many filings arrived together."""
    changed: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
    for event in events:
        if isinstance(event, Update):
            unit, assets = _UPDATED[event.what]
            for asset in assets:
                changed[asset, None][unit] += event.count
        elif event.outcome in ("fetched", "revised"):
            shard = str(shard_of(str(event.row.cik), shards))
            for asset_and_partition in (("raw_filings", shard), ("parsed_filings", shard), ("merge", None)):
                changed[asset_and_partition][event.outcome] += 1
    for (asset, partition), counts in changed.items():
        yield dg.AssetMaterialization(asset, "From the live feed.", dict(counts), partition)
