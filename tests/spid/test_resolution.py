"""Resolution and timelines."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.settings import Settings
from spid.errors import DefinitionError
from spid.overrides import Overrides, load_overrides
from spid.records import StoredMention
from spid.resolution import Resolver
from spid.timeline import build_history

RENO = {"location": "Reno, Nevada", "town": "Reno", "region": "Nevada", "country": "US"}
DEAL = {"project_type": "transaction", "subject": "acquisition"}


def reports(*given):
    """One filing a month from January 2020, unless a mention gives its `month`; None leaves it undated."""
    made = []
    for number, fields in enumerate(map(dict, given)):
        month = fields.pop("month", number)
        filed = None if month is None else datetime(2020 + month // 12, month % 12 + 1, 1, tzinfo=UTC)
        base = {"project_type": "new_facility", "filed_at": filed, "reported_on": filed and filed.date()}
        made.append(StoredMention(f"m{number:x}", f"a{month}", "1", char_start=number, **base | fields))
    return made


@pytest.fixture(scope="module")
def history(taxonomy):
    embed = load_embedder(Settings()).embed
    plain = Resolver(taxonomy, embed)
    return lambda given, overrides=None: build_history(
        (Resolver(taxonomy, embed, overrides) if overrides else plain).resolve(given)
    )


def project_ids(history):
    return list(dict(sorted({row["mention_id"]: row["project_id"] for row in history.assignments}.items())).values())


@pytest.mark.parametrize(
    "pair",
    [
        (RENO | {"subject": "plant"}, {"town": "Reno", "subject": "facility"}),
        (RENO | {"subject": "battery plant"}, RENO | {"subject": "batteries factory"}),
        (RENO | {"subject": "facility"}, RENO | {"project_type": "data_center", "subject": "data center"}),
        ({"name": "Vega Project"}, {"name": "Vega solar farm", "project_type": "power_generation"}),
        ({"name": "Vega Project"}, {"name": "Vega", "project_type": "environmental"}),
        ({"name": "Reno plant"}, RENO),
        (DEAL | {"name": "Ulmsby Therapeutics, Inc."}, DEAL | {"name": "Ulmsby"}),
        (DEAL | {"name": "1Care Health, Inc.", "short_name": "Prime Medical"}, DEAL | {"name": "Prime Medical"}),
        tuple({"project_type": "technology_system", "name": n} for n in ("ERP", "enterprise resource planning tool")),
    ],
)
def test_one_project(history, pair):
    assert project_ids(history(reports(*pair))) == ["p0", "p0"]


@pytest.mark.parametrize(
    "pair",
    [
        (RENO | {"subject": "plant"}, RENO | {"subject": "distribution center"}),
        (RENO | {"subject": "battery plant"}, RENO | {"subject": "bottling plant"}),
        (RENO | {"name": "Vega plant"}, RENO | {"name": "Sirius plant"}),
        (RENO, RENO | {"project_type": "closure"}),
        (RENO, RENO | {"region": "Texas"}),
        (RENO | {"status": "completed"}, RENO | {"project_type": "facility_expansion", "status": "planned"}),
        (RENO | {"status": "completed"}, RENO | {"status": "planned", "month": 40}),
        ({"name": "Vega Phase 1"}, {"name": "Vega Phase II"}),
        tuple({"project_type": "restructuring", "name": f"{year} Restructuring Plan"} for year in (2019, 2020)),
        (DEAL | {"name": "Ulmsby"}, DEAL | {"name": "Ulmsby", "subject": "sale"}),
        (DEAL | {"name": "First Ulmsby Bank"}, DEAL | {"name": "First Korvath Bank"}),
    ],
)
def test_two_projects(history, pair):
    assert project_ids(history(reports(*pair))) == ["p0", "p1"]


def test_a_mention_that_ties_two_projects_merges_them_from_its_own_time(history):
    given = reports({"name": "Vega plant"}, RENO, RENO | {"name": "Vega plant"})
    resolved = history(given)
    moves = [(row["project_id"], row["known_at"]) for row in resolved.assignments if row["mention_id"] == "m1"]
    assert moves == [("p1", given[1].filed_at), ("p0", given[2].filed_at)]
    assert [(row["project_id"], row["merged_into"]) for row in resolved.versions if "merged_into" in row] == [
        ("p1", "p0")
    ]


def test_the_users_merges_and_splits_outrank_likeness(history, tmp_path):
    (tmp_path / "o.toml").write_text('merge = [["P0", " p3"]]\nsplit = [["m1"]]')
    given = reports(RENO, RENO, RENO, {"name": "Sirius plant"})
    assert project_ids(history(given)) == ["p0", "p0", "p0", "p3"]
    assert project_ids(history(given, load_overrides(tmp_path / "o.toml"))) == ["p0", "p1", "p0", "p0"]


@pytest.mark.parametrize(
    "text", ['merge = [["p0"]]', 'merge = ["p0", "p1"]', 'split = [["m1"], ["m1"]]', "join = [", "a=1"]
)
def test_a_bad_file_of_merges_is_explained(tmp_path, text):
    (tmp_path / "o.toml").write_text(text)
    with pytest.raises(DefinitionError, match=r"o\.toml"):
        load_overrides(tmp_path / "o.toml")


def test_the_timeline_has_changes_and_not_retellings(history):
    def said(status, millions, year):
        dates = {"completion_from": date(year, 1, 1), "completion_by": date(year, 12, 31)}
        return RENO | dates | {"status": status, "amount": millions * 1e6, "currency": "USD"}

    resolved = history(reports(said("in_progress", 100, 2022), said("planned", 100, 2022), said("unknown", 130, 2023)))
    assert [(row["event"], row["old_value"], row["new_value"]) for row in resolved.events] == [
        ("first_reported", None, "in_progress"),
        ("cost", None, "100,000,000 USD"),
        ("completion", None, "2022-12-31"),
        ("cost", "100,000,000 USD", "130,000,000 USD"),
        ("completion", "2022-12-31", "2023-12-31"),
    ]
    latest = resolved.versions[-1]
    assert (latest["status"], latest["first_amount"], latest["was_delayed"]) == ("in_progress", 100e6, True)


MENTIONS = st.lists(
    st.builds(
        lambda place, **fields: place | fields,
        st.sampled_from([{}, RENO, {"location": "Nevada", "region": "Nevada", "country": "US"}]),
        month=st.none() | st.integers(0, 30),
        name=st.sampled_from([None, "Vega plant", "Sirius plant", "Vega Phase 2"]),
        project_type=st.sampled_from(["new_facility", "facility_expansion", "closure"]),
        status=st.sampled_from(["planned", "delayed", "completed", "unknown"]),
        amount=st.sampled_from([None, 1e6, 2e6]),
    ),
    max_size=14,
)


def rows_known(history, moment=None):
    rows = history.assignments + history.versions + history.events
    return sorted(
        repr(sorted(row.items())) for row in rows if not moment or (row["known_at"] and row["known_at"] <= moment)
    )


@given(MENTIONS, st.randoms(), st.integers(0, 30), st.booleans())
def test_neither_arrival_order_nor_later_filings_change_what_was_known(history, mentions, random, month, is_overridden):
    overrides = Overrides(merge=[["m0", "m3"], ["m5", "m1"]], split=[["m2", "m4"]]) if is_overridden else None
    given, moment = reports(*mentions), datetime(2020 + month // 12, month % 12 + 1, 1, tzinfo=UTC)
    whole = history(given, overrides)
    assert rows_known(history(random.sample(given, len(given)), overrides)) == rows_known(whole)
    earlier = [report for report in given if report.filed_at and report.filed_at <= moment]
    assert rows_known(history(earlier, overrides)) == rows_known(whole, moment)

    latest = {row["project_id"]: row for row in whole.versions}
    standing = {key: row["mentions"] for key, row in latest.items() if "merged_into" not in row}
    ids = project_ids(whole)
    assert standing == {key: ids.count(key) for key in ids}
    assert all(row["merged_into"] in standing for row in latest.values() if "merged_into" in row)


def test_buildings_known_only_by_size_stay_apart_and_so_neither_is_late(history):
    building = {"subject": "office building", "status": "in_progress", "capacity_unit": "square feet"}
    first = building | {"capacity": 225e3, "completion_from": date(2020, 3, 1), "completion_by": date(2020, 5, 31)}
    second = building | {"capacity": 350e3, "completion_from": date(2021, 3, 1), "completion_by": date(2021, 5, 31)}
    found = history(reports(first, second))
    assert len(set(project_ids(found))) == 2
    assert not any(version["was_delayed"] for version in found.versions)


@pytest.mark.parametrize(
    ("subjects", "title"),
    [
        (["divestiture", "spin-off", "sale"], "Separation of Ulmsby"),
        (["sale of a 20% interest"], "Sale of a stake in Ulmsby"),
        (["acquired the overhaul operations"], "Acquisition of part of Ulmsby"),
        (["acquired all of the stock"], "Acquisition of Ulmsby"),
    ],
)
def test_a_deals_title_says_what_changed_hands(history, subjects, title):
    found = history(reports(*(DEAL | {"name": "Ulmsby", "subject": subject} for subject in subjects)))
    assert found.versions[-1]["title"] == title
