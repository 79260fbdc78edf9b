import re
import threading
import time
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from types import SimpleNamespace
from unittest.mock import Mock

import dagster as dg
import duckdb
import pytest

from edgar_assets.clock import now
from edgar_assets.demo.loopback import Reply, listening
from edgar_assets.pipeline.acquisition import live, live_tasks
from edgar_assets.pipeline.acquisition.feed_cursor import FeedCursor
from edgar_assets.pipeline.acquisition.list_checks import mark_checked
from edgar_assets.pipeline.acquisition.live import follow_feed
from edgar_assets.pipeline.acquisition.scope import Scope, remember_scope, skipped_stages
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.pipeline.numbers.marts.runner import Runner
from edgar_assets.semantic import index
from edgar_assets.sources.calendar import Calendar, eastern, eastern_day
from edgar_assets.sources.indexes import IndexEntry, read_feed
from edgar_assets.store.tables.acquisition import INDEX_LISTED
from edgar_assets.store.tables.corpus import PARSED, RAW
from tests import servers
from tests.pipeline.acquisition.steps import backfill, column, list_filings, of, statuses
from tests.pipeline.projects.project_filings import FILLER
from tests.pipeline.reports import tagged
from tests.pipeline.stages import catch_up, stale
from tests.semantic.samples import accession, submission

OPENS = time_of_day(6)
WEDNESDAY_NOON, SATURDAY_NOON = (datetime.fromisoformat(f"2026-03-{day}T16:00Z") for day in (11, 14))


@contextmanager
def following(store, sec, asked=None):
    """Yields a function that waits until the given number of filings have been processed, and returns them."""
    processed, stop = [], threading.Event()
    options = {"asked": asked, "on_filing": processed.append, "poll_seconds": 0.1, "stop": stop}
    thread = threading.Thread(target=follow_feed, args=(store, sec), kwargs=options)
    thread.start()

    def wait_for(count):
        deadline = time.monotonic() + 180
        while len(processed) < count:
            assert thread.is_alive()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return processed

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


def quarterly(edgar, serial, revenue):
    figures = [("Revenues", "2024-01-01", "2024-03-31", revenue)]
    body = submission(1, serial, {"1": [tagged(figures)]}, form="10-Q", accepted="20240501120000", period="20240331")
    return edgar.file(1, form="10-Q", accession=accession(1, serial), accepted=now(), raw=body)


def published(store, query):
    """What another DuckDB client sees, which publishes nothing itself."""
    with duckdb.connect(store.home / "edgar.duckdb", read_only=True) as db:
        return db.execute(query).fetchall()


def test_a_new_reports_figures_arrive_and_a_revised_8k_takes_none_away(store, sec, edgar):
    revenue, note = "select value from fundamentals where metric = 'revenue'", edgar.file(1, accepted=now())
    resolve_universe(store, sec, of(1))
    with following(store, sec, of(1)) as wait_for:
        quarterly(edgar, 1, 700)
        servers.wait_for(lambda: published(store, revenue) == [(700,)], "the revenue", ignoring=duckdb.IOException)
        processed = len(wait_for(2))
        note.text, note.changed, note.updated = "Other words.", date.max, note.accepted + timedelta(hours=1)
        while len(wait_for(0)) == processed or stale(store):
            assert store.query(revenue).rows() == [(700,)]
    assert column(store, "select change from changes order by seq")[-1] == "revised"


def test_a_project_is_back_soon_after_its_first_filing_is_revised(store, sec, edgar):
    plans = f"We plan to build the Vega plant in Reno, Nevada. {FILLER}"
    first, second = edgar.file(1, text=plans), edgar.file(1, text=plans)
    backfill(store, sec, of(1))
    catch_up(store)
    first.text, first.changed, first.updated = "Nothing.", date.max, now().replace(microsecond=0) + timedelta(hours=1)
    with following(store, sec) as wait_for:
        wait_for(2)
    assert column(store, "select accession from project_mentions join projects using (project_id)") == [
        second.accession
    ]
    assert column(store, "select projects from projects_by_type") == [1]


def test_numbers_that_were_owed_at_a_kill_are_built_at_the_next_start(store, sec, edgar, monkeypatch):
    quarterly(edgar, 1, 700)
    with monkeypatch.context() as patch:
        patch.setattr(live_tasks, "_build_numbers", lambda *_: [])
        with following(store, sec) as wait_for:
            wait_for(1)
    with following(store, sec):
        pass
    assert column(store, "select value from fundamentals") == [700]


def test_numbers_that_cannot_be_built_are_named(store, sec, edgar, monkeypatch, caplog):
    monkeypatch.setattr(Runner, "run", Mock(side_effect=duckdb.OutOfMemoryException("Out of memory")))
    quarterly(edgar, 1, 700)
    with following(store, sec) as wait_for:
        wait_for(1)
    assert "company 1 were not brought up to date. Its marts cannot be computed: Out of memory" in caplog.text


def test_an_unexpected_error_ends_neither_indexing_nor_publishing_nor_the_feed(store, sec, edgar, monkeypatch):
    def failing_twice(function):
        bugs = [KeyError("a bug")] * 2

        def call(*arguments, **options):
            if bugs and store.ledger.last_change(INDEX_LISTED):
                raise bugs.pop()
            return function(*arguments, **options)

        return call

    monkeypatch.setattr(live_tasks, "RETRY_SECONDS", (0.1,))
    monkeypatch.setattr(store, "publish", failing_twice(store.publish))
    monkeypatch.setattr(index, "update_index", failing_twice(index.update_index))
    monkeypatch.setattr(live, "fetch_filing", failing_twice(live.fetch_filing))
    edgar.file(1, accepted=now())
    with following(store, sec) as wait_for:
        assert wait_for(1)[0].outcome == "fetched"
        servers.wait_for(lambda: published(store, "from filings"), "publishing", ignoring=duckdb.IOException)
        servers.wait_for(lambda: list(store.home.glob("search/chunks/cursor.json")), "indexing")


def test_it_compacts_and_deletes_as_it_goes(store, sec, edgar, monkeypatch):
    monkeypatch.setattr(live_tasks, "SECONDS_BETWEEN_COMPACTIONS", 0.1)
    store.settings = store.settings.model_copy(update={"cleanup_grace_hours": 0})
    for _ in range(40):
        edgar.file(1, accepted=now())
    with following(store, sec) as wait_for:
        wait_for(40)
        servers.wait_for(lambda: len(list(store.home.glob("tables/filings/*"))) <= 10, "compaction")
    assert len(store.query("from filings")) == 40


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
    from edgar_assets.defs import automation as definitions

    monkeypatch.setattr(definitions, "now", lambda: SATURDAY_NOON)
    assert not tick(definitions.keep_live_running).run_requests
    monkeypatch.setattr(definitions, "now", lambda: WEDNESDAY_NOON)
    assert tick(definitions.keep_live_running).run_requests
    with store.leases.hold(live.LEASE):
        assert not tick(definitions.keep_live_running).run_requests
    tick.instance.add_run(dg.DagsterRun("live"))
    assert not tick(definitions.keep_live_running).run_requests


def test_a_change_wakes_the_later_stages_until_a_run_succeeds(store, sec, edgar, tick, monkeypatch):
    from edgar_assets.defs.automation import follow_changes

    def ends(request, status):
        tick.instance.add_run(dg.DagsterRun("catch_up", tags=request.tags, status=dg.DagsterRunStatus[status]))
        return tick(follow_changes).run_requests

    assert not tick(follow_changes).run_requests
    edgar.file(1)
    backfill(store, sec, of(1))
    remember_scope(store, of(1), skip=["embeddings"])
    (request,) = tick(follow_changes).run_requests
    selected = {key.to_user_string() for key in request.asset_selection}
    assert "search_index" in selected
    assert not selected & {"embeddings", "raw_filings"}
    assert ends(request, "CANCELED")
    assert not ends(request, "FAILURE")  # a second failure in a row is tried again after a pause
    assert not ends(request, "SUCCESS")
    edgar.file(1)
    backfill(store, sec, of(1))
    (request,) = tick(follow_changes).run_requests
    monkeypatch.setattr("edgar_assets.defs.automation.now", lambda: now() + timedelta(days=1))
    assert not ends(request, "STARTED")


def test_catching_up_buys_nothing_from_a_model(store, sec, edgar, tick, monkeypatch):
    from edgar_assets.defs import build_defs
    from edgar_assets.defs.automation import follow_changes

    edgar.file(1, text=f"We plan to build a plant in Reno, Nevada. {FILLER}")
    backfill(store, sec, of(1))
    remember_scope(store, of(1), skip=["embeddings"])
    store.settings, asked = store.settings.model_copy(update={"extraction_backend": "openai"}), []
    (request,) = tick(follow_changes).run_requests
    job = build_defs({"store": store}).resolve_job_def("catch_up")
    with listening(lambda request: asked.append(request) or Reply(status=401)) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        result = job.execute_in_process(asset_selection=request.asset_selection, tags=request.tags)
    assert (asked, result.asset_materializations_for_node("project_mentions")[0].metadata["waiting"].value) == ([], 1)


def test_the_live_job_follows_the_feed_until_closing_time_and_reports_its_assets(store, sec, edgar, monkeypatch):
    from edgar_assets.defs import live as definitions

    filing = quarterly(edgar, 1, 700)
    monkeypatch.setattr(definitions, "now", lambda: WEDNESDAY_NOON)
    monkeypatch.setattr(live, "now", lambda: SATURDAY_NOON if store.state.get(live_tasks.STATE) else WEDNESDAY_NOON)
    result = definitions.live.execute_in_process(resources={"store": store, "sec": sec})
    assert statuses(store) == {filing.accession: "parsed"}
    changed = {event.asset_key.to_user_string() for event in result.get_asset_materialization_events()}
    assert changed >= {"raw_filings", "parsed_filings", "merge", "search_index", "fundamentals"}


def test_a_filing_that_the_live_job_gives_up_on_fails_the_download_check(store, sec, edgar, monkeypatch):
    from edgar_assets.defs import live as definitions

    edgar.faults[edgar.file(1, accepted=now()).accession].append("missing")
    monkeypatch.setattr(live, "RETRY_AFTER_POLLS", ())
    monkeypatch.setattr(definitions, "now", lambda: WEDNESDAY_NOON)
    monkeypatch.setattr(live, "now", lambda: SATURDAY_NOON if store.ledger.failures(RAW) else WEDNESDAY_NOON)
    (check,) = definitions.live.execute_in_process(resources={"store": store, "sec": sec}).get_asset_check_evaluations()
    assert (check.asset_key.to_user_string(), check.passed) == ("raw_filings", False)


def test_switching_the_sensor_off_ends_the_run_that_it_started(store, sec, edgar, tick, monkeypatch):
    from edgar_assets.defs import live as definitions

    def states():
        status = "STOPPED" if store.ledger.last_change(PARSED) else "RUNNING"
        return [SimpleNamespace(instigator_name="keep_live_running", status=SimpleNamespace(value=status))]

    edgar.file(1, accepted=now())
    for module in (definitions, live):
        monkeypatch.setattr(module, "now", lambda: WEDNESDAY_NOON)
    monkeypatch.setattr(type(tick.instance), "all_instigator_state", lambda _: states())
    started = {"instance": tick.instance, "tags": {"dagster/sensor_name": "keep_live_running"}}
    assert definitions.live.execute_in_process(resources={"store": store, "sec": sec}, **started).success
    assert (len(store.query("from filings")), store.leases.is_held(live.LEASE)) == (1, False)


def test_the_nightly_run_fills_what_the_feed_missed(store, sec, edgar, tick):
    from edgar_assets.defs import build_defs
    from edgar_assets.defs.automation import reconcile_nightly

    defs = build_defs({"store": store, "sec": sec})
    edgar.company(1)
    list_filings(store, sec, of(1))
    remember_scope(store, of(1), skip=["embeddings", "projects"])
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
    from edgar_assets.defs.automation import reconcile_nightly

    def requests():
        options = {"resources": {"store": store}, "repository_def": defs.get_repository_def()}
        return reconcile_nightly.evaluate_tick(dg.build_schedule_context(tick.instance, now(), **options)).run_requests

    assert not requests()
    remember_scope(store, of(1))
    assert len(requests()) == 1


def test_with_no_scope_it_fills_from_the_indexes_what_was_filed_while_it_was_down(store, sec, edgar):
    day = eastern_day(now())
    for _ in range(3):
        day = Calendar().previous_business_day(day)
    last_seen = edgar.file(1, accepted=eastern(day, OPENS))
    FeedCursor(seen=[IndexEntry(last_seen.accession, 1, "8-K", day, last_seen.accepted)]).save(store)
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
        FeedCursor(scope_id=everyone.id, last_day=today - timedelta(days=60)).save(store)
        cursor = FeedCursor.load(store, scope)
        cursor.add_days_since_last_poll()
        return min(cursor.unchecked, default=today)

    assert first_day(everyone) >= today - timedelta(days=7)
    assert "edgar-assets run" in caplog.text
    assert first_day(of(1)) == today
    remember_scope(store, everyone)
    assert first_day(everyone) < today - timedelta(days=55)


def test_days_checked_for_another_scope_do_not_count(store, sec, edgar):
    edgar.company(1)
    list_filings(store, sec, of(1))
    mark_checked(store, of(1), [1], WEDNESDAY_NOON)
    FeedCursor.load(store, of(2)).save(store)
    assert FeedCursor.load(store, of(1)).last_day < WEDNESDAY_NOON.date()
