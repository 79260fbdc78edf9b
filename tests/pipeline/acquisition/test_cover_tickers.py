from datetime import UTC, date, datetime

import pytest

from edgar_assets.filings import read_filing
from edgar_assets.filings.records import Fact
from edgar_assets.pipeline.acquisition.cover_tickers import cover_tickers
from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import FILINGS, PARSED
from tests.pipeline.acquisition.steps import list_filings, of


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


def add_covers(store, *covers):
    rows = [
        {"accession": f"{cik}-{year}", "cik": cik, "company_id": str(cik), "tickers": tickers}
        | {"filed_at": datetime(year, 3, 1, tzinfo=UTC)}
        for cik, year, tickers in covers
    ]
    store.commit(PARSED, [Unit(row["accession"]) for row in rows], {FILINGS: FILINGS.from_dicts(rows)})


def current(store, as_of=None):
    return store.query("select ticker, cik from tickers where is_current order by all", as_of=as_of).rows()


def test_covers_date_a_change_of_ticker_and_its_reuse(store):
    add_covers(store, (1, 2020, ["OLD"]), (1, 2021, []), (1, 2022, ["NEW"]), (2, 2019, ["GONE"]), (3, 2023, ["GONE"]))
    assert current(store, "2019-01-01") == []
    assert current(store, "2021-12-31") == [("GONE", 2), ("OLD", 1)]
    assert current(store) == [("GONE", 3), ("NEW", 1)]
    named = "select ticker from companies where cik = 1"
    assert (store.query(named, as_of="2021-12-31").item(), store.query(named).item()) == ("OLD", "NEW")


def test_the_secs_list_outranks_a_cover(store, sec, edgar):
    add_covers(store, (1, 2020, ["ACME"]))
    edgar.company(2, "ACME")
    list_filings(store, sec, of("ACME"))
    assert (current(store, "2021-01-01"), current(store)) == ([("ACME", 1)], [("ACME", 2)])
