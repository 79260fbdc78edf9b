from datetime import date, timedelta

import pytest

from edgar_assets.clock import now
from edgar_assets.errors import InputError, SourceError
from edgar_assets.filings import decompress
from edgar_assets.pipeline.acquisition import universe
from edgar_assets.pipeline.acquisition.notices import dropped_companies
from edgar_assets.pipeline.acquisition.scope import Scope, complete_scope, parse_scope, remember_scope
from edgar_assets.pipeline.acquisition.universe import resolve_universe
from edgar_assets.sources.tickers import PATH, ListedTicker, TickerIndex
from edgar_assets.sources.universe_files import FUNDS
from tests.pipeline.acquisition.steps import column, of
from tests.stand_ins.edgar import holdings_file


@pytest.fixture(autouse=True)
def companies(edgar):
    edgar.company(1, "ACME")
    edgar.company(2, "BRK-A", "BRK-B")
    edgar.company(3, "FORD")
    edgar.company(5, "NA", "NAN")


def from_file(store, sec, tmp_path, body):
    (tmp_path / "list.csv").write_bytes(body)
    return resolve_universe(store, sec, parse_scope([], [str(tmp_path / "list.csv")], [], None))


@pytest.mark.parametrize(
    "body",
    [
        b"ticker\nACME\nBRK-B\n",
        b"My list, as of June\r\n\r\nName;Symbol\r\nAcme, Inc;acme\r\n;\r\nBerk;brk.b\r\n",
        'Name\tTicker\nSociété\tACME\n"B"\t BRK B \n'.encode("utf-16"),
        "Name|TICKER\nSociété|NYSE:ACME\nB|BRKB\n".encode("cp1252"),
        b'\xef\xbb\xbfCIK,Ticker\n="0000000001",\n2.0,OLD\n3,Total\n',
        b"acme\nBRK/B\n",
        b"ticker,cik\nACME,NaN\nN/A,2\nn/a,#N/A\n,nan\n",
        b"ticker,asset class\nACME,Equity\nBRK.B,Common stock\nFORD,Cash\n",
        b"ACME, BRK.B",
        b"1\nCIK0000000002\n",
    ],
)
def test_files_as_people_save_them(store, sec, tmp_path, body):
    found = from_file(store, sec, tmp_path, body)
    assert (found.ciks, found.unmatched) == ({1, 2}, [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "names no company"), (b"F,Ford\nACME,Acme\n", "needs a header row"), (b"PK\x03\x04", "Save it as CSV")],
)
def test_a_file_that_cannot_be_read_says_why(store, sec, tmp_path, body, cause):
    with pytest.raises(InputError, match=cause):
        from_file(store, sec, tmp_path, body)


def test_unmatched_lines_are_reported_and_a_predecessor_joins(store, sec, tmp_path):
    found = from_file(store, sec, tmp_path, b"ticker,predecessor\nACME,77\nNOPE,\n")
    assert found.ciks == {1, 77}
    assert "NOPE" in found.notices[0]
    assert column(store, "select named_as from universe_members where cik is null") == ["NOPE"]


def test_a_word_in_the_cik_column_is_not_a_ticker(store, sec, tmp_path):
    found = from_file(store, sec, tmp_path, b"cik\n1\nNA\n")
    assert (found.ciks, found.unmatched) == ({1}, ["CIK NA"])


def test_an_unknown_ticker_is_named_with_near_ones(store, sec):
    with pytest.raises(InputError, match=r"'ACEM'.*Did you mean ACME \(Invented 1 Corp\)"):
        resolve_universe(store, sec, of("BRK.B", "ACEM"))


def test_a_ticker_that_two_companies_could_have_matches_neither():
    index = TickerIndex([ListedTicker("AB-C", 1, "One"), ListedTicker("A-BC", 2, "Two")])
    assert (index.find("ABC"), index.find("ab.c").cik) == (None, 1)


def test_a_union_of_funds_is_dated_by_their_holdings(store, sec, edgar):
    edgar.files[FUNDS["sp500"]] = holdings_file(["ACME", "BRK B"])
    edgar.files[FUNDS["russell3000"]] = holdings_file(["ACME", "FORD"])
    found = resolve_universe(store, sec, parse_scope([], ["S&P 500+russell3000"], [], None))
    assert (found.ciks, found.unmatched) == ({1, 2, 3}, [])
    assert column(store, "select distinct snapshot_date from universe_members") == [date(2026, 10, 8)]
    assert not column(store, "from universe_members", as_of="2026-10-07")


def test_a_web_page_from_ishares_is_not_holdings(store, sec, edgar):
    scope, page = Scope(universes=("sp500",)), b"<html>\n<body>ACME</body>\n</html>"
    edgar.files[FUNDS["sp500"]] = page
    with pytest.raises(SourceError, match="from a browser"):
        resolve_universe(store, sec, scope)
    edgar.files[FUNDS["sp500"]] = holdings_file(["ACME"])
    resolve_universe(store, sec, scope)
    edgar.files[FUNDS["sp500"]] = page
    found = resolve_universe(store, sec, scope, revalidate=True)
    assert found.ciks == {1}
    assert "Using the holdings downloaded" in found.failures[0]


def test_tickers_are_dated_and_a_delisted_one_still_resolves(store, sec, edgar, monkeypatch):
    resolve_universe(store, sec, of("ACME"))
    before = now()
    del edgar.tickers["ACME"]
    edgar.tickers["FORD"] = 4
    monkeypatch.setattr(universe, "MAX_LIST_AGE", timedelta(0))
    assert resolve_universe(store, sec, of("ACME", "FORD")).ciks == {1, 4}
    current = "select cik from tickers where ticker = 'FORD' and is_current"
    assert (column(store, current, as_of=before), column(store, current)) == ([3], [4])


def test_the_recorded_holdings_match_the_recorded_tickers(store, sec, edgar, corpus):
    edgar.files[PATH] = decompress((corpus / "universe/company_tickers.json.zst").read_bytes())
    files = [str(corpus / "universe" / name) for name in ("IWV_holdings.csv.zst", "sp500_constituents.csv")]
    found = resolve_universe(store, sec, Scope(universes=tuple(files)))
    assert 1067983 in found.ciks
    assert len(found.ciks) > 2400
    assert len(found.unmatched) < 0.05 * len(found.ciks)  # the list of tickers was recorded earlier than the holdings


def test_what_people_type_for_a_scope():
    scope = parse_scope(["aapl, msft;", "aapl"], [], ["10k 8-k", "def 14a,13F"], "March 4, 2020")
    assert (scope.tickers, scope.since) == (("aapl", "msft"), date(2020, 3, 4))
    assert all(scope.wants(form, None) for form in ("10-K", "10-K/A", "8-K", "DEF 14A", "13F-HR"))
    assert not scope.wants("10-Q", None)
    assert not scope.wants("10-K", date(2020, 3, 3))
    with pytest.raises(InputError, match="could be two"):
        parse_scope([], [], [], "03/04/2020")


def test_a_run_says_which_companies_it_stops_following(store, sec):
    for scope in (of(1), of(1, 2), of(1, 2, 3)):
        resolve_universe(store, sec, scope)
    assert not dropped_companies(store, of(1))
    remember_scope(store, of(1, 2))
    assert not dropped_companies(store, of(1, 2, 3))
    assert dropped_companies(store, of(1))[0].startswith("1 of the last run's companies")


def test_a_scope_without_companies_continues_the_last(store):
    with pytest.raises(InputError, match="Name the companies"):
        complete_scope(store, Scope())
    remember_scope(store, of(1, forms=("4",), since=date(2020, 1, 1)))
    assert complete_scope(store, Scope(forms=("8-K",))) == of(1, forms=("8-K",), since=date(2020, 1, 1))
    assert complete_scope(store, of(2)) == of(2)


def test_a_snapshot_of_typed_companies_keeps_the_id_that_earlier_releases_gave_it(store, sec):
    resolve_universe(store, sec, Scope(tickers=("320193",)))
    (snapshot,) = store.query("select distinct snapshot_id from universe_members").to_series()
    assert snapshot.endswith("|9e7474e9")
