"""Amounts, capacities, dates and places, from a filing's words."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spid.dates import read_period
from spid.places import load_gazetteer
from spid.quantities import prose_scale, read_capacity, read_money


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1.1 billion", (1.1e9, "USD")),
        ("approximately $9,661,000", (9_661_000, "USD")),
        ("$400 to $450 million", (450e6, "USD")),
        ("between $1.2 billion and $1.3 billion", (1.3e9, "USD")),
        ("$20 million and $30 million", (20e6, "USD")),
        ("$20 million to 2026", (20e6, "USD")),
        ("C$75 million", (75e6, "CAD")),
        ("€2.5bn", (2.5e9, "EUR")),
        ("KRW 971 billion", (971e9, "KRW")),
        ("300 million euros", (300e6, "EUR")),
        ("$12.50", None),
        ("40 million", None),
    ],
)
def test_money(text, expected):
    assert read_money(text) == expected


def test_a_declared_scale_counts_only_where_the_prose_uses_it():
    bare = "(dollars in millions) We paid $2,995 for it and spent $143 on parts, against $97 before."
    assert prose_scale(bare) == 10**6
    assert prose_scale("(dollars in millions) We paid $3 million, sold $2 billion and got $25,000 back.") == 1
    assert read_money("$2,995", 10**6).amount == 2995e6
    assert read_money("$3 billion", 10**6).amount == 3e9


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1.2 GW", (1200, "MW")), ("1.3 million square foot", (1.3e6, "square feet")), ("our 2019 units", None)],
)
def test_capacity(text, expected):
    assert read_capacity(text) == expected


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("June 5, 2024", "2024-06-05", "2024-06-05"),
        ("February 30, 2024", "2024-02-01", "2024-02-29"),
        ("second half of 2025", "2025-07-01", "2025-12-31"),
        ("mid-2026", "2026-05-01", "2026-08-31"),
        ("early next year", "2025-01-01", "2025-04-30"),
        ("first quarter of fiscal 2025", "2024-07-01", "2024-09-30"),
        ("next fiscal year", "2025-07-01", "2026-06-30"),
        ("within 18 months", "2024-08-01", "2026-02-28"),
    ],
)
def test_dates_of_a_filing_of_august_2024_with_a_june_year_end(text, first, last):
    assert tuple(map(str, read_period(text, date(2024, 8, 20), fiscal_year_end=6))) == (first, last)


def test_a_relative_date_needs_the_filings_date():
    assert read_period("next year", None) is None


@given(st.lists(st.sampled_from([*"$0129,. -", " million", " to ", "May ", "fiscal ", "2024", " MW", "in ", " years"])))
def test_any_jumble_gives_a_sound_value_or_none(parts):
    text = "".join(parts)
    money, period = read_money(text), read_period(text, date(2024, 1, 1), 9)
    assert money is None or money.amount >= 10_000
    assert period is None or period.first <= period.last


@pytest.mark.parametrize(
    ("location", "town", "region", "country", "is_mapped"),
    [
        ("Davenport, IA", "Davenport", "Iowa", "US", True),
        ("Portland, Maine", "Portland", "Maine", "US", True),
        ("Portland", "Portland", None, None, False),
        ("Shanghai", "Shanghai", None, "CN", True),
        ("near Leiden, Netherlands", "Leiden", None, "NL", True),
        ("Quillby, Alabama", "Quillby", "Alabama", "US", False),
        ("Navarro County, Texas", "Navarro County", "Texas", "US", False),
        ("West Texas", None, "Texas", "US", False),
        ("Ontario, Canada", None, "Ontario", "CA", False),
    ],
)
def test_places(gazetteer, location, town, region, country, is_mapped):
    place = gazetteer.read(location)
    assert (place.town, place.region, place.country, place.latitude is not None) == (town, region, country, is_mapped)


def test_a_list_of_states_is_not_a_town_and_a_gulf_is_not_a_country(gazetteer):
    found = gazetteer.find("Sites in Delaware, Ohio and Texas serve the Gulf of Mexico.")
    assert [(each.place.town, each.place.region) for each in found] == [
        (None, s) for s in ("Delaware", "Ohio", "Texas")
    ]


def test_the_gazetteers_extract_gives_the_same_places(gazetteer, tmp_path):
    assert load_gazetteer(tmp_path).read("São Luís, Brazil") == gazetteer.read("Sao Luis, Brazil")
    assert len(list(tmp_path.iterdir())) == 1


def test_a_fiscal_year_that_ends_in_january_may_be_named_for_its_start_or_its_end():
    assert read_period("fiscal 2025", None, fiscal_year_end=1) == (date(2024, 2, 1), date(2026, 1, 31))
