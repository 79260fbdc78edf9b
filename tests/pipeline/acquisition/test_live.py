import re
import threading
import time
from contextlib import contextmanager
from datetime import date, datetime, timedelta

import dagster as dg
import pytest

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition import live
from edgar_assets.pipeline.acquisition.checked import mark_checked
from edgar_assets.pipeline.acquisition.feed_cursor import Cursor
from edgar_assets.pipeline.acquisition.live import follow_feed
from edgar_assets.pipeline.acquisition.scope import Scope, remember, skipped_stages
from edgar_assets.sources.calendar import OPENS, Calendar, eastern, eastern_day
from edgar_assets.sources.indexes import Sighting, read_feed
from edgar_assets.store.tables.corpus import PARSED
from tests.pipeline.acquisition.steps import backfill, column, list_filings, of, statuses

WEDNESDAY_NOON, SATURDAY_NOON = (datetime.fromisoformat(f"2026-03-{day}T16:00Z") for day in (11, 14))


@contextmanager
def following(store, sec, asked=None):
    """Yields a function that waits until the given number of filings have landed, and returns them."""
    landed, stop = [], threading.Event()
    options = {"asked": asked, "on_landed": landed.append, "poll_seconds": 0.1, "stop": stop}
    thread = threading.Thread(target=follow_feed, args=(store, sec), kwargs=options)
    thread.start()

    def wait_for(count):
        deadline = time.monotonic() + 180
        while len(landed) < count:
            assert thread.is_alive()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return landed

    try:
        yield wait_for
    finally:
        stop.set()
        thread.join()


def test_a_new_filing_a_late_one_and_a_revision(store, sec, edgar):
    edgar.file(1)
    backfill(store, sec, of(1))
    with following(store, sec) as wait_for:
        assert wait_for(1)[0].outcome == "reused"
        edgar.faults[".txt"].append("missing")  # on the feed before it is in the Archives
        edgar.file(2, accepted=now())
        filing = edgar.file(9, 1, accepted=now(), text="First wording.", has_acceptance_line=False)
        wait_for(2)
        filing.text, filing.changed, filing.updated = "Second wording.", date.max, filing.accepted + timedelta(hours=1)
        assert [each.outcome for each in wait_for(3)] == ["reused", "fetched", "revised"]
    with store.connect() as db:
        found = db.sql(
            "select filed_at, filed_at_source, markdown from filings join documents using (accession, filed_at)"
        )
        filed_at, source, markdown = found.order("filed_at desc").fetchall()[0]
    assert (filed_at, source) == (filing.accepted, "feed")
    assert "Second wording" in markdown
    assert column(store, "select change from changes order by seq") == ["added", "added", "revised"]


def test_a_filing_that_never_appears_is_recorded_and_the_next_run_gets_it(store, sec, edgar, monkeypatch):
    monkeypatch.setattr(live, "RETRY_AFTER_POLLS", (1,))
    edgar.company(1)
    list_filings(store, sec, of(1))
    filing = edgar.file(1, accepted=now(), in_json=False)
    edgar.faults[".txt"].extend(["missing"] * 2)
    edgar.faults["browse-edgar"].extend(["web page"] * 5)
    with following(store, sec) as wait_for:
        wait_for(1)
    assert statuses(store) == {filing.accession: "failed"}
    backfill(store, sec, of(1))
    assert statuses(store) == {filing.accession: "parsed"}


def test_the_recorded_sweep_with_a_burst_and_a_restart_misses_and_repeats_nothing(store, sec, edgar, corpus):
    pages = [path.read_bytes() for path in sorted((corpus / "api/edgar/feed").glob("sweep_start*.atom"))]
    entries = list(dict.fromkeys(entry for page in pages for entry in re.findall(rb"(?s)<entry>.*?</entry>", page)))
    rows = list(dict.fromkeys(row for page in pages for row in read_feed(page)))
    scope = Scope(universes=("all",), forms=("10-K", "S-1", "DEF 14A"))
    for row in rows:
        if scope.wants(row.form, None):
            filing = edgar.filings.get(row.accession)
            ciks = (row.cik, *(filing.ciks if filing else ()))
            edgar.file(*ciks, form=row.form, accepted=row.updated, accession=row.accession)

    def show(start):
        edgar.feed_entries = entries[start:]
        return len({row.accession for row in rows[start:]} & edgar.filings.keys())

    first = show(4000)
    with following(store, sec, scope) as wait_for:
        wait_for(first)
        show(2500)
        wait_for(first + 1)  # and stop with the burst half taken
    show(0)
    with following(store, sec, scope) as wait_for:
        wait_for(1)
        while store.state.get("feed")["owed"]:
            time.sleep(0.1)
    assert len(edgar.filings) > 20
    assert sorted(path[-24:-4] for path in edgar.asked(".txt")) == sorted(edgar.filings)
    assert sorted(column(store, "select accession from changes")) == sorted(edgar.filings)


@pytest.fixture
def tick(store, tmp_path):
    from edgar_assets.defs import defs

    with dg.instance_for_test(temp_dir=str(tmp_path)) as instance:

        def tick(sensor, cursor=None):
            context = dg.build_sensor_context(instance, cursor, resources={"store": store}, definitions=defs)
            return sensor.evaluate_tick(context)

        tick.instance = instance
        yield tick


def test_the_sensor_keeps_exactly_one_live_run_in_opening_hours(store, tick, monkeypatch):
    from edgar_assets.defs import live as definitions

    monkeypatch.setattr(definitions, "now", lambda: SATURDAY_NOON)
    assert not tick(definitions.keep_live_running).run_requests
    monkeypatch.setattr(definitions, "now", lambda: WEDNESDAY_NOON)
    assert tick(definitions.keep_live_running).run_requests
    with store.leases.hold(live.LEASE):
        assert not tick(definitions.keep_live_running).run_requests
    tick.instance.add_run(dg.DagsterRun("live"))
    assert not tick(definitions.keep_live_running).run_requests


def test_a_change_wakes_the_later_stages_once_without_those_skipped(store, sec, edgar, tick):
    from edgar_assets.defs.live import follow_changes

    assert not tick(follow_changes).run_requests
    edgar.file(1)
    backfill(store, sec, of(1))
    remember(store, of(1), skip=["embeddings"])
    woken = tick(follow_changes)
    selected = {key.to_user_string() for key in woken.run_requests[0].asset_selection}
    assert "search_index" in selected
    assert not selected & {"embeddings", "raw_filings"}
    assert not tick(follow_changes, woken.cursor).run_requests


def test_the_live_job_follows_the_feed_until_closing_time(store, sec, edgar, monkeypatch):
    from edgar_assets.defs import live as definitions

    filing = edgar.file(1, accepted=now())
    monkeypatch.setattr(definitions, "now", lambda: WEDNESDAY_NOON)
    monkeypatch.setattr(live, "now", lambda: SATURDAY_NOON if store.ledger.last_change(PARSED) else WEDNESDAY_NOON)
    assert definitions.live.execute_in_process(resources={"store": store, "sec": sec}).success
    assert statuses(store) == {filing.accession: "parsed"}


def test_the_nightly_run_fills_what_the_feed_missed(store, sec, edgar, tick):
    from edgar_assets.defs import build_defs
    from edgar_assets.defs.live import reconcile_nightly

    defs = build_defs({"store": store, "sec": sec})
    edgar.company(1)
    list_filings(store, sec, of(1))
    remember(store, of(1), skip=["embeddings", "projects"])
    missed = edgar.file(1, on_feed=False)
    options = {"resources": {"store": store}, "repository_def": defs.get_repository_def()}
    (asked,) = reconcile_nightly.evaluate_tick(dg.build_schedule_context(tick.instance, now(), **options)).run_requests
    result = defs.resolve_job_def("reconcile").execute_in_process(
        asset_selection=asked.asset_selection, tags=asked.tags
    )
    assert result.success
    assert statuses(store) == {missed.accession: "parsed"}
    assert skipped_stages(store) == ["embeddings", "projects"]


def test_the_schedule_waits_for_a_scope(store, tick):
    from edgar_assets.defs import defs
    from edgar_assets.defs.live import reconcile_nightly

    def requests():
        options = {"resources": {"store": store}, "repository_def": defs.get_repository_def()}
        return reconcile_nightly.evaluate_tick(dg.build_schedule_context(tick.instance, now(), **options)).run_requests

    assert not requests()
    remember(store, of(1))
    assert len(requests()) == 1


def test_with_no_scope_it_fills_from_the_indexes_what_was_filed_while_it_was_down(store, sec, edgar):
    day = eastern_day(now())
    for _ in range(3):
        day = Calendar().previous_business_day(day)
    last_seen = edgar.file(1, accepted=eastern(day, OPENS))
    Cursor(seen=[Sighting(last_seen.accession, 1, "8-K", day, last_seen.accepted)]).save(store)
    later = eastern(Calendar().previous_business_day(eastern_day(now())), OPENS)
    missed = [edgar.file(2, 3, accepted=later, on_feed=False), edgar.file(4, accepted=later, on_feed=False)]
    edgar.file(5, form="4", accepted=later, on_feed=False)
    edgar.unpublished.add(day)
    with following(store, sec) as wait_for:
        wait_for(2)
    assert statuses(store) == {each.accession: "parsed" for each in missed}
    edgar.unpublished.clear()  # a late index is still read
    with following(store, sec) as wait_for:
        wait_for(1)
    assert sorted(path[-24:-4] for path in edgar.asked(".txt")) == [each.accession for each in (last_seen, *missed)]


def test_a_first_start_takes_over_from_the_last_run(store, sec, edgar):
    edgar.company(1)
    list_filings(store, sec, of(1))
    day = Calendar().previous_business_day(eastern_day(now()))
    mark_checked(store, of(1), [1], eastern(day, OPENS))
    missed = edgar.file(1, accepted=eastern(day, OPENS), on_feed=False)
    edgar.file(2, accepted=eastern(day, OPENS), on_feed=False)
    with following(store, sec) as wait_for:
        wait_for(1)
    assert statuses(store) == {missed.accession: "parsed"}


def test_a_long_gap_is_filled_only_for_the_scope_of_the_last_run(store, caplog):
    everyone, today = Scope(universes=("all",)), eastern_day(now())

    def first_day(scope):
        Cursor(scope_id=everyone.id, last_day=today - timedelta(days=60)).save(store)
        cursor = Cursor.load(store, scope)
        cursor.note_days()
        return min(cursor.unchecked, default=today)

    assert first_day(everyone) >= today - timedelta(days=7)
    assert "edgar-assets run" in caplog.text
    assert first_day(of(1)) == today
    remember(store, everyone)
    assert first_day(everyone) < today - timedelta(days=55)


def test_days_checked_for_another_scope_do_not_count(store, sec, edgar):
    edgar.company(1)
    list_filings(store, sec, of(1))
    mark_checked(store, of(1), [1], WEDNESDAY_NOON)
    Cursor.load(store, of(2)).save(store)
    assert Cursor.load(store, of(1)).last_day < WEDNESDAY_NOON.date()
