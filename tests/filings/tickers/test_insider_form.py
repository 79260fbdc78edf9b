import pytest

from edgar_assets.filings.tickers.insider_form import field_tickers

FIELDS = {
    "F": ["f", "nyse: f", "(NYSE:F)", "NYSE/F", "F (NYSE)", "[ F ]", '"F"', "F."],
    "ACME": ["NASDAQ-ACME", "acme.ob", "ACME OB", "OTCBB:ACME.PK", "ACME,ACMEW", "NYSE MKT: ACME", "ACME ACME"],
    "BRK-A": ["brk.a", "BRK A", "BRK/A", "BRK-A"],
    "BRK-A BRK-B": ["BRK.A, BRK.B", "BRK.A/B", "BRK/A BRK/B", "brk a; brk b"],
    "HEI HEI-A": ["HEI/HEI.A", "HEI HEI.A"],
    "Z ZG": ["Z AND ZG", "Z/ZG"],
    "": [
        *("", "NONE", "[none]", "N/A", "n.a.", "NA", "TBD", "XXXX", "--", "0", "PRIVATE", "NYSE"),
        *("NOT LISTED", "NO SYMBOL", "SEE NOTE", "NONE YET", "NOT NAMED", "ACME INC", "ACME CORP"),
        *("TSX: ACME", "ACME.V", "ACME.TO", "ACMEU", "ACME.WS", "ACME.U", "BAC.PRL", "ACME 25"),
    ],
}


@pytest.mark.parametrize(("field", "tickers"), [(field, key.split()) for key in FIELDS for field in FIELDS[key]])
def test_a_symbol_field_gives_tickers_of_shares_or_nothing(field, tickers):
    assert field_tickers(field) == tickers
