from datetime import date

import pytest

from edgar_assets.filings import read_filing
from edgar_assets.filings.records import Fact
from edgar_assets.filings.tickers.cover import cover_tickers


def cover(symbol, title=None, **dimensions):
    texts = {"dei:TradingSymbol": symbol, "dei:Security12bTitle": title}
    dimensions = {f"dei:{axis}": member for axis, member in dimensions.items()} | {"class": symbol}
    return [Fact(name, None, date(2024, 1, 1), None, None, dimensions, text=text) for name, text in texts.items()]


@pytest.mark.parametrize(
    ("facts", "tickers"),
    [
        (cover("brk.b", "Class B Common Stock") + cover("BRK A"), ["BRK-B", "BRK-A"]),
        (cover("ACME", "Common Stock, with Preferred Purchase Rights") + cover("ACMEW", "Warrants"), ["ACME"]),
        (cover("ACB", "5% Notes due 2066") + cover("ACP", "Depositary Shares, each of 1/40 of a share"), []),
        (cover("ADR", "American Depositary Shares") + cover("SUB", LegalEntityAxis="x:SubMember"), ["ADR"]),
        (cover("NYSE: ONE, TWO") + cover("N/A") + cover("None") + cover("ck0000000001"), ["ONE", "TWO"]),
    ],
)
def test_only_the_companys_own_shares_count(facts, tickers):
    assert cover_tickers(facts) == tickers


def test_a_subsidiary_is_not_given_its_parents_ticker():
    def registrant(cik, **dimensions):
        return Fact("dei:EntityCentralIndexKey", None, None, None, None, dimensions, text=f"{cik:010}")

    facts = [registrant(1), *cover("PARENT"), *cover("SUB", LegalEntityAxis="x:SubMember")]
    facts.append(registrant(2, **{"dei:LegalEntityAxis": "x:SubMember"}))
    assert [cover_tickers(facts, cik) for cik in (1, 2, 3)] == [["PARENT"], ["SUB"], []]


def test_a_real_cover_with_notes_and_preferred(corpus):
    (path,) = (corpus / "submissions").glob("0000019617-26-000241.txt*")
    assert cover_tickers(read_filing(path).facts) == ["JPM"]
