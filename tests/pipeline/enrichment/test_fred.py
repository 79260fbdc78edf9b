import json
import logging
import shutil
import subprocess
import sys
import traceback
from datetime import date, timedelta

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.clock import end_of_day
from edgar_assets.demo.loopback import Reply, listening
from edgar_assets.errors import ConfigurationError, SourceError
from edgar_assets.pipeline.enrichment.fred import FredBuilder, fetch_series
from edgar_assets.settings import Settings
from edgar_assets.sources.fred.bundles import chosen_series
from edgar_assets.sources.fred.client import Fred, Limits
from edgar_assets.sources.fred.replies import Page, parse, revisions, vintage_spans
from edgar_assets.store import Store
from edgar_assets.store.raw import object_name
from tests.stand_ins.fred import KEY, FredStandIn, error

QUICK = {"backoff_seconds": 0, "window_seconds": 0.2}
JAN, FEB, MAR = "2024-01-01", "2024-02-01", "2024-03-01"


@pytest.fixture
def fred():
    fred = FredStandIn()
    fred.release("RATE", "2024-02-10", {JAN: "1.5"})
    fred.release("RATE", "2024-03-10", {JAN: "1.7", FEB: "."})
    fred.release("RATE", "2024-04-10", {FEB: "2", MAR: "3"})
    return fred


@pytest.fixture
def settings(tmp_path, fred):
    choose(tmp_path, "rate")
    with listening(fred) as url:
        bundles = tmp_path / "bundles.toml"
        yield Settings(home=tmp_path / "data", fred_url=url, fred_api_key=KEY, fred_bundles_file=bundles)


def choose(folder, *series, publisher="A Bureau"):
    (folder / "bundles.toml").write_text(f'[[default]]\npublisher = "{publisher}"\nseries = {json.dumps(series)}')


def sync(store, **limits):
    tally = fetch_series(store, Limits(**QUICK | limits))
    assert not FredBuilder.run(store).problems
    return tally


def values(store, as_of=None):
    rows = store.query("select date::varchar, value from series_observations", as_of=as_of)
    return dict(rows.iter_rows())


def history(store):
    return store.query("select date, value, known_at from fred_revisions order by date, known_at").rows()


def test_each_value_is_known_from_the_end_of_its_vintage_day(store):
    sync(store)
    assert values(store) == {JAN: 1.7, FEB: 2, MAR: 3}
    assert values(store, "2024-03-10") == {JAN: 1.7, FEB: None}
    assert values(store, "2024-03-10T15:00") == {JAN: 1.5}
    assert values(store, "2024-02-09") == {}
    assert store.query("from series", as_of="2024-02-09").is_empty()
    assert store.query("select series_id, source, publisher from series").rows() == [("RATE", "fred", "A Bureau")]


def test_observations_are_fetched_only_when_last_updated_moves(store, fred):
    sync(store)
    seq, raw = store.ledger.seq(), store.storage.listing("raw")
    fred.today, fred.series["RATE"].last_updated = "2025-06-03", "2024-04-10 06:54:01-06"  # the same instant
    assert sync(store).counts == {"unchanged": 1, "requests": 1, "failed": 0}
    assert (store.ledger.seq(), store.storage.listing("raw")) == (seq, raw)

    fred.release("RATE", "2025-06-03", {JAN: "1.9", MAR: None})
    assert sync(store).counts["fetched"] == 1
    assert values(store) == {JAN: 1.9, FEB: 2, MAR: None}
    assert values(store, "2025-06-02") == {JAN: 1.7, FEB: 2, MAR: 3}


def test_pages_and_split_periods_give_the_same_history(store, fred, settings, tmp_path):
    sync(store)
    fred.max_vintages = 1
    with Store(settings.model_copy(update={"home": tmp_path / "other"}), create=True) as other:
        sync(other, observations_a_page=1, dates_a_page=2, vintages_a_request=1)
        assert history(other) == history(store)
    assert len(fred.asked("series/vintagedates")) == 2


def test_a_series_with_no_vintages_keeps_what_each_fetch_saw(store, fred):
    fred.series["RATE"].has_history = False
    sync(store)
    assert values(store, "2024-04-10T08:00") == {}
    fred.release("RATE", "2024-05-10", {JAN: "1.8"})
    sync(store)
    shutil.rmtree(store.home / "raw")  # as after a restore without raw objects
    fred.release("RATE", "2024-06-10", {FEB: None})
    sync(store)
    assert values(store, "2024-04-10T09:00") == {JAN: 1.7, FEB: 2, MAR: 3}
    assert values(store, "2024-05-10") == {JAN: 1.8, FEB: 2, MAR: 3}
    assert values(store) == {JAN: 1.8, FEB: None, MAR: 3}


def test_a_lost_reply_in_the_middle_costs_no_revision(store, fred):
    fred.series["RATE"].has_history = False
    sync(store)
    fred.release("RATE", "2024-05-10", {JAN: "1.8"})
    sync(store)
    store.storage.remove(object_name(store.extracts.current("fred", "series", "RATE").details["pages"][0]))
    fred.release("RATE", "2024-06-10", {JAN: "1.9"})
    sync(store)
    assert [values(store, day)[JAN] for day in ("2024-05-09", "2024-05-10", None)] == [1.7, 1.8, 1.9]


def test_recorded_gdp_vintages_agree_with_what_fred_said_on_those_days(store, fred, corpus, tmp_path):
    folder = corpus / "api" / "fred"
    with zstandard.open(folder / "observations_GDP_all_vintages.json.zst") as file:
        fred.recorded["/fred/series/observations"] = file.read()
    fred.recorded["/fred/series"] = (folder / "series_GDP.json").read_bytes()
    choose(tmp_path, "GDP")
    sync(store)
    for name in ("observations_GDP.json", "observations_GDP_earlier.json"):
        then = json.loads((folder / name).read_bytes())
        said = {row["date"]: None if row["value"] == "." else float(row["value"]) for row in then["observations"]}
        assert values(store, then["realtime_start"]) == said


def test_editing_a_bundle_needs_no_request(store, fred, tmp_path):
    sync(store)
    choose(tmp_path, "RATE", publisher="Another")
    assert FredBuilder.run(store).counts == {"loaded": 1}
    assert store.query("select publisher from series").item() == "Another"
    assert len(fred.requests) == 2


def test_one_bad_series_does_not_stop_the_rest(store, fred, tmp_path):
    fred.release("ODD", "2024-02-10", {JAN: "n/a"})
    choose(tmp_path, "NOSUCH", "ODD", "RATE")
    tally = sync(store)
    assert (tally.counts["failed"], tally.counts["fetched"]) == (2, 1)
    assert "NOSUCH: FRED answered 400: Bad Request. The series does not exist." in tally.problems
    assert "observations.0.value" in tally.problems[1]


def test_a_refused_key_is_said_once(settings, fred, tmp_path):
    choose(tmp_path, "RATE", "OTHER")
    with Store(Settings(**dict(settings) | {"fred_api_key": "wrong-key"}), create=True) as store:
        tally = sync(store)
    assert (len(fred.requests), tally.counts["failed"]) == (1, 2)
    assert "FRED_API_KEY was refused" in tally.problems[0]


def test_a_throttle_pauses_for_a_window(store, fred):
    fred.faults = [error(429, "Too Many Requests.  Exceeded Rate Limit"), error(500, "Internal Server Error")]
    assert sync(store).counts["fetched"] == 1
    assert fred.times[1] - fred.times[0] >= QUICK["window_seconds"]


def test_processes_share_the_limit(store, settings, fred):
    script = (
        "import sys; from edgar_assets.store import Store; from edgar_assets.settings import Settings\n"
        "from edgar_assets.sources.fred.client import Fred, Limits\n"
        "store = Store(Settings(home=sys.argv[1], fred_url=sys.argv[2], fred_api_key=sys.argv[3]))\n"
        "fred = Fred(store, Limits(requests=4, window_seconds=600))\n"
        "for _ in range(2): fred.series('RATE')"
    )
    command = [sys.executable, "-c", script, str(settings.home), settings.fred_url, KEY]
    assert [each.wait() for each in [subprocess.Popen(command), subprocess.Popen(command)]] == [0, 0]
    first = min(store.state.get("fred-budget")["sent"])
    window = fred.times[-1] - first + 1.5
    with Fred(store, Limits(requests=4, window_seconds=window)) as client:
        client.series("RATE")
    assert fred.times[4] >= first + window


def test_the_key_is_in_no_file_log_or_error(store, fred, caplog):
    caplog.set_level(logging.DEBUG)
    sync(store)
    address = f"/fred/series?api_key={KEY}"
    fred.faults = [error(404, f"No {address}, for {KEY}"), Reply(address.encode(), 302, headers={"Location": address})]
    errors = []
    with Fred(store) as client:
        for _ in range(2):
            with pytest.raises(SourceError) as caught:
                client.series("RATE")
            errors += traceback.format_exception(caught.value)
    logged = [record.getMessage() for record in caplog.records if record.name == "httpx"]
    assert len(logged) == 4
    assert KEY not in "".join(errors) + caplog.text
    for path in (path for path in store.home.rglob("*") if path.is_file()):
        body = path.read_bytes()
        assert KEY.encode() not in (zstandard.decompress(body) if path.suffix == ".zst" else body)


def test_nothing_is_asked_without_a_key_or_in_the_demo(store, settings, fred):
    with Store(settings.model_copy(update={"fred_api_key": None})) as keyless:
        assert not fetch_series(keyless).counts
    with store.state.edit("demo") as state:
        state["demo"] = True
    assert not fetch_series(store).counts
    assert not fred.requests


def test_bundles_are_checked(settings, tmp_path):
    assert {"GDP", "DGS30"} < chosen_series(Settings(fred_bundles=("default", "rates"))).keys()
    with pytest.raises(ConfigurationError, match=r"no FRED bundle named 'rate'.*rates"):
        chosen_series(Settings(fred_bundles=("rate",)))
    choose(tmp_path, "GDP&api_key=")
    with pytest.raises(ConfigurationError, match=r"bundles\.toml cannot be used. default #1 series #1"):
        chosen_series(settings)


@given(st.lists(st.dictionaries(st.sampled_from([JAN, FEB]), st.sampled_from(["1", "2", ".", None])), min_size=1))
def test_revisions_give_back_every_vintage(changes):
    fred = FredStandIn()
    for offset, change in enumerate(changes):
        fred.release("X", str(date(2024, 4, 1) + timedelta(days=offset)), change)
    names = ("date", "realtime_start", "realtime_end", "value")
    rows = [dict(zip(names, span, strict=True)) for span in fred.series["X"].spans()]
    page = parse(Page, json.dumps({"count": len(rows), "observations": rows}).encode())
    found = list(revisions(vintage_spans(page, "")))
    for day, vintage in fred.series["X"].vintages.items():
        known = {str(on): value for on, value, at, _ in found if at <= end_of_day(date.fromisoformat(day))}
        expected = {on: float(value) for on, value in vintage.items() if value != "."}
        assert {on: value for on, value in known.items() if value is not None} == expected
