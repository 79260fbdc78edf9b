import pytest

from edgar_assets.filings.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sales rose.", "Why?", "Prices were $1.50 higher."],
        ["We sued the U.S. Department of Energy and Acme Inc. (Acme) in St. Louis."],
        ["We have 47 plants in the U.S.", "The largest is in Ohio."],
        ["See Item 7A. Market Risk and Note 12.", "We hedge."],
        ["See “Risk Factors.”", "Rates may rise."],
        ["It is listed under “ACME”", "Holders\n\nThere are ten."],
        ["Loans are included.", "(2) Deposits are not."],
    ],
)
def test_a_full_stop_ends_a_sentence_unless_it_follows_an_abbreviation_or_a_number(sentences):
    between = "\n\n" if "\n" in sentences[-1] else " "
    assert split_sentences(between.join(sentences)) == sentences
