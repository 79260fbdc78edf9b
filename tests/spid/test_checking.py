from datetime import date

import pytest

from spid.checking import Checker
from spid.records import Claim, Window

TEXT = "Sales rose. We’ll build the **Vega** plant in Reno,\nNevada for C$1.1 billion, with Ulmsby, by next year. Yes."
QUOTE = "We'll build the Vega plant in Reno, Nevada for C$1.1 billion, with Ulmsby, by next year."


@pytest.fixture
def check(taxonomy, gazetteer):
    def check(quote=QUOTE, project_type="new_facility", **fields):
        checker = Checker(taxonomy, gazetteer, filed=date(2024, 3, 1))
        claim = Claim(quote, project_type, **{"location": "Reno, Nevada", **fields})
        return checker.check(Window("d", 1000, TEXT, "Northgate Project"), [claim, claim][: 1 + (not fields)])

    return check


def test_a_quote_is_found_through_markup_and_stored_as_filed_once(check):
    [mention], rejections = check()
    assert mention.claim.quote == TEXT[mention.start - 1000 : mention.end - 1000] == TEXT[12:-5]
    assert rejections == []


@pytest.mark.parametrize(("year", "is_kept"), [("1958", False), ("2022", True)])
def test_a_site_that_opened_long_ago_is_no_project(taxonomy, gazetteer, year, is_kept):
    text = f"Our store in Reno opened in {year}."
    claim = Claim(text, "new_facility", "completed", location="Reno", completion=year)
    mentions, rejections = Checker(taxonomy, gazetteer, date(2024, 3, 1)).check(Window("d", 0, text), [claim])
    assert (len(mentions), len(rejections)) == (is_kept, not is_kept)


def test_an_undated_filing_cannot_have_finished_what_lies_after_its_period(taxonomy, gazetteer):
    text = "The closure of our plant in Reno is completed by June 2025."
    claim = Claim(text, "closure", "completed", location="Reno", completion="June 2025")
    [mention], _ = Checker(taxonomy, gazetteer, period_end=date(2024, 12, 31)).check(Window("d", 0, text), [claim])
    assert mention.claim.status == "planned"


def test_values_are_read_from_the_checked_words(check):
    [mention], _ = check(name="Northgate Project", total_cost="C$1.1 billion", completion="next year")
    assert (mention.claim.name, mention.total_cost) == ("Northgate Project", (1.1e9, "CAD"))
    assert mention.completion.last == date(2025, 12, 31)


@pytest.mark.parametrize("quote", [QUOTE.replace("1.1", "11"), QUOTE.replace("We'll", "We won't"), "Vega", "", "..."])
def test_an_altered_or_empty_quote_sinks_the_claim(check, quote):
    mentions, rejections = check(quote)
    assert (mentions, rejections[0].field) == ([], "quote")


@pytest.mark.parametrize(
    ("field", "value"),
    [("name", "Sirius plant"), ("name", "Veg"), ("total_cost", "$1.1 billion"), ("total_cost", "C$1.1 million")],
)
def test_a_false_field_is_dropped_with_its_reason(check, field, value):
    [mention], [rejection] = check(**{field: value})
    assert getattr(mention.claim, field) is None
    assert (rejection.field, rejection.value, rejection.reason) == (field, value, "not in the source")


def test_only_partners_in_the_source_are_kept(check):
    [mention], _ = check(partners=("Ulmsby", "Korvath"))
    assert mention.claim.partners == ("Ulmsby",)


def test_a_claim_with_nothing_left_to_identify_it_is_rejected(check):
    mentions, rejections = check(location="Paris")
    assert (mentions, [each.field for each in rejections]) == ([], ["location", "quote"])


def test_a_type_outside_the_taxonomy_is_rejected(check):
    assert check(project_type="lawsuit")[0] == []


def test_what_ends_next_year_is_not_completed(check):
    assert check(status="completed", completion="next year")[0][0].claim.status == "planned"
