"""FRED in two stages: fetch the series that have changed, and turn stored replies into revisions.

A fetch is one `series` extract, whose details name its pages of observations. It is recorded after them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, ConfigurationError, DamageError, SourceError, ThrottledError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.fred.bundles import Group, chosen_series
from edgar_assets.sources.fred.client import Fred, Limits, NoVintagesError
from edgar_assets.sources.fred.replies import Page, SeriesReply, Span, parse, revisions, vintage_spans
from edgar_assets.store import Extract, Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables.enrichment.series import FRED, FRED_REVISIONS, FRED_SERIES

SOURCE, SERIES, OBSERVATIONS = "fred", "series", "observations"


def fetch_series(store: Store, limits: Limits | None = None) -> Outcome:
    """Ask about each series of the chosen bundles. Without a key, and in the demo, there is nothing to do."""
    outcome = Outcome()
    if not store.settings.fred_api_key or store.is_demo:
        return outcome
    chosen = chosen_series(store.settings)
    with store.leases.hold(SOURCE), Fred(store, limits) as fred, progress("FRED series", len(chosen)) as advance:
        for series_id, group in chosen.items():
            try:
                outcome.counts["fetched" if _fetch(store, fred, series_id, group) else "unchanged"] += 1
            except (ConfigurationError, ThrottledError, BadReplyError) as error:  # the rest would fare no better
                outcome.failures[f"Stopped at {series_id}"] = str(error)
                break
            except SourceError as error:
                outcome.failures[series_id] = str(error)
            advance(1)
    outcome.counts.update(failed=len(chosen) - outcome.counts.total(), requests=fred.requests)
    return outcome


class FredBuilder(Builder):
    """One row per stored FRED series, and one per value that it has ever had."""

    stage = FRED
    version = 1
    batch_size = 1
    activity = "Loading FRED series"
    sharded = False
    after = ("raw_fred",)

    def pending(self) -> list[Unit]:
        self._fetches = self.store.extracts.versions(SOURCE, SERIES)
        chosen = chosen_series(self.settings) if self._fetches else {}
        self._groups, digests = {}, {}
        for series_id, (*_, last) in self._fetches.items():
            group = self._groups[series_id] = chosen.get(series_id) or Group(**last.details["group"], series=())
            digests[series_id] = digest_of(last.sha256, last.details["pages"], group.publisher, group.scope)
        return self.store.ledger.changed(FRED, self.code_version(), digests)

    def build(self, batch: Batch) -> Rows:
        (series_id,) = batch.keys
        fetches = self._fetches[series_id]
        try:
            description = _description(self.store, fetches[-1], self._groups[series_id])
            rows = [(series_id, *revision) for revision in revisions(_spans(self.store, fetches))]
        except (SourceError, DamageError) as error:
            batch.fail(series_id, error)
            return {}
        return {FRED_SERIES: FRED_SERIES.from_dicts([description]), FRED_REVISIONS: FRED_REVISIONS.from_tuples(rows)}


def _fetch(store: Store, fred: Fred, series_id: str, group: Group) -> bool:
    """Whether the observations were fetched. The reply carries today's date, so its hash says nothing."""
    reply, held = fred.series(series_id), store.extracts.current(SOURCE, SERIES, series_id)
    last_updated = parse(SeriesReply, reply.body).seriess[0].last_updated
    described = {"group": group.model_dump(exclude={"series"})}
    if held and _updated_at(held) >= last_updated and _is_stored(store, held):
        store.extracts.record([replace(held, fetched_at=now(), details={**held.details, **described})])
        return False
    try:
        pages, has_vintages = fred.vintages(series_id), True
    except NoVintagesError:
        pages, has_vintages = fred.observations(series_id), False
    fields = {"content_type": "application/json", "source_updated_at": last_updated}
    kept = [store.extracts.put(SOURCE, OBSERVATIONS, series_id, page.body, url=page.url, **fields) for page in pages]
    details = {"pages": [page.sha256 for page in kept], "has_vintages": has_vintages, **described}
    store.extracts.put(SOURCE, SERIES, series_id, reply.body, url=reply.url, details=details, **fields)
    return True


def _description(store: Store, fetch: Extract, group: Group) -> dict[str, object]:
    return parse(SeriesReply, store.raw.get(fetch.sha256)).seriess[0].model_dump() | {
        "series_id": fetch.key,
        "scope": group.scope,
        "country": "US" if group.scope == "domestic_us" else None,
        "publisher": group.publisher,
        "source_url": f"https://fred.stlouisfed.org/series/{fetch.key}",
    }


def _spans(store: Store, fetches: Sequence[Extract]) -> Iterator[Span]:
    if fetches[-1].details["has_vintages"]:
        for sha256, page in _pages(store, fetches[-1]):
            yield from vintage_spans(page, sha256)
        return
    # FRED keeps no history of this series, so ours is what each fetch saw, known since FRED last updated it.
    # Up to the last fetch whose replies are gone, as after a restore, the rows that we have stand in for them.
    held = takewhile(lambda fetch: not fetch.details["has_vintages"] and _is_stored(store, fetch), fetches[-2::-1])
    seen = [fetches[-1], *held][::-1]
    times = [_updated_at(fetch) for fetch in seen]
    earlier = "select date, value, known_at, raw_sha256 from fred_revisions where series_id = ? and known_at < ?"
    for day, value, known_at, sha256 in store.query(earlier, [seen[0].key, times[0]]).iter_rows():
        yield Span(day, value, known_at, times[0], sha256)
    for fetch, since, until in zip(seen, times, [*times[1:], None], strict=True):
        for sha256, page in _pages(store, fetch):
            yield from (Span(each.date, each.value, since, until, sha256) for each in page.observations)


def _pages(store: Store, fetch: Extract) -> Iterator[tuple[str, Page]]:
    return ((sha256, parse(Page, store.raw.get(sha256))) for sha256 in fetch.details["pages"])


def _is_stored(store: Store, fetch: Extract) -> bool:
    return all(map(store.raw.locations, [fetch.sha256, *fetch.details["pages"]]))


def _updated_at(fetch: Extract) -> datetime:
    assert fetch.source_updated_at
    return fetch.source_updated_at
