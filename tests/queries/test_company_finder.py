"""The company finder, on names as the SEC records them."""

import csv
import json
from datetime import UTC, datetime

import pytest
import zstandard

from edgar_assets import queries
from edgar_assets.dataset import Dataset, ResultCache
from edgar_assets.errors import EdgarAssetsError, InputError, NotFoundError
from edgar_assets.semantic.companies import CompanyFinder, company_ids
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables import RELATIONS
from edgar_assets.store.tables.corpus import FILINGS, PARSED

FILED = [  # CIK, year, name, ticker
    (1, 2020, "MCDONALDS CORP", "MCD"),
    (2, 2020, "COCA COLA CO", "KO"),
    (3, 2010, "COCA-COLA CONSOLIDATED, INC.", "COKE"),
    (4, 2020, "J M SMUCKER Co", "SJM"),
    (5, 2020, "NVIDIA CORP", "NVDA"),
    (6, 2020, "FORD MOTOR CO", "F"),
    (7, 2020, "Forward Industries, Inc.", "FORD"),
    (8, 2020, "HORTON D R INC /DE/", "DHI"),
    (9, 2020, "Tesla, Inc.", "TSLA"),
    (10, 2020, "SEARS, ROEBUCK & CO", None),
    (11, 2020, "MORGAN STANLEY", "MS"),
    (12, 2020, "MORGAN GROUP HOLDING CO", None),
    (13, 2020, "JPMORGAN CHASE & CO", "JPM"),
    (14, 2010, "ALCOA INC", "AA"),
    (14, 2020, "Howmet Aerospace Inc.", "HWM"),
    (15, 2020, "Alcoa Corp", "AA"),
    (16, 2020, "Apple Hospitality REIT, Inc.", "APLE"),
    (17, 2020, "FIRST BANCORP /PR/", None),
    (18, 2020, "FIRST BANCORP /NC/", None),
    (19, 2020, "CARNIVAL CORP", "CCL"),
    (20, 2020, "O REILLY AUTOMOTIVE INC", "ORLY"),
    (21, 2020, "ESTEE LAUDER COMPANIES INC", "EL"),
    (22, 2020, "BERKSHIRE HATHAWAY INC", "BRK-B"),
    (23, 2010, "PHILIP MORRIS COMPANIES INC", None),
    (23, 2020, "ALTRIA GROUP, INC.", "MO"),
    (24, 2020, "Philip Morris International Inc.", "PM"),
    (25, 2020, "ARCTIC CAT INC", None),
    (26, 2020, "CATERPILLAR INC", "CAT"),
]
ONLY_LISTED = [(320193, "Apple Inc.", "AAPL"), (900, "Smucker Test Ticker Corp", "NVIDIA")]
PARTY = 777


def fill(store, filed, listed):
    filings = [
        {"accession": f"{cik}-{year}", "cik": cik, "company_id": str(cik), "company_name": name, "form": "10-K"}
        | {"filed_at": datetime(year, 3, 1, tzinfo=UTC), "tickers": [ticker] if ticker else []}
        for cik, year, name, ticker in filed
    ]
    parties, changes = RELATIONS["filing_parties"], RELATIONS["ticker_changes"]
    party = {"accession": filings[0]["accession"], "party_idx": 0, "cik": PARTY, "name": "SOME OWNER"}
    units = [Unit(filing["accession"], filing["company_id"]) for filing in filings]
    store.commit(PARSED, units, {FILINGS: FILINGS.from_dicts(filings), parties: parties.from_dicts([party])})
    seen = {"is_listed": True, "observed_at": datetime(2024, 1, 1, tzinfo=UTC)}
    rows = [{"cik": cik, "name": name, "ticker": ticker} | seen for cik, name, ticker in listed]
    store.commit(changes.stage, [Unit("list")] if changes.stage.unit else [], {changes: changes.from_dicts(rows)})


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("names")), create=True) as store:
        fill(store, FILED, ONLY_LISTED)
        yield store


@pytest.fixture(scope="module")
def find(held):
    cache = ResultCache()
    return lambda typed, as_of=None: list(map(int, CompanyFinder(Dataset.at(held, as_of, cache)).find_all(typed)))


@pytest.mark.parametrize(
    ("typed", "ciks"),
    [
        ("McDonald's", [1]),
        ("McDonald’s Corporation", [1]),
        ("coca-cola", [2]),
        ("The Coca-Cola Company", [2]),
        ("coca cola consolidated", [3]),
        ("J.M. Smucker", [4]),
        ("JM Smucker Company", [4]),
        ("smucker", [4]),
        ("nvidia corporation", [5]),
        ("nvidia", [5]),  # also the ticker of a company that is not held
        ("D.R. Horton, Inc.", [8]),
        ("JP Morgan", [13]),
        ("First Bancorp /PR/", [17]),
        ("O'Reilly", [20]),
        ("Estée Lauder", [21]),
        ("hathaway", [22]),
        ("brk.b", [22]),
        ("FORD", [7]),
        ("ford motor", [6]),
        ("cat", [26]),
        ("0000000005", [5]),
        ("CIK 0000000005", [5]),
        (5, [5]),
        ("Tesla, Inc., f,0000000001", [9, 6, 1]),
        ("Sears, Roebuck and Co.", [10]),
        (["KO", 1, "coca-cola", " "], [2, 1]),
        (None, []),
    ],
)
def test_a_company_is_found_as_people_write_it(find, typed, ciks):
    assert find(typed) == ciks


@pytest.mark.parametrize(
    ("typed", "error", "named"),
    [
        ("cola", InputError, ["COCA COLA CO (KO, 2)", "COCA-COLA CONSOLIDATED, INC. (COKE, 3)"]),
        ("Ford", InputError, ["FORD MOTOR CO", "Forward Industries"]),
        ("Morgan", InputError, ["MORGAN STANLEY", "MORGAN GROUP HOLDING CO"]),
        ("First Bancorp", InputError, ["/PR/", "/NC/"]),
        ("Philip Morris", InputError, ["ALTRIA", "Philip Morris International"]),
        ("apple", InputError, ["Apple Inc. (AAPL, 320193, not held)", "Apple Hospitality"]),
        ("Apple Inc", NotFoundError, ["run --tickers 320193"]),
        ("AAPL", NotFoundError, ["run --tickers 320193"]),
        ("320193", NotFoundError, ["Apple Inc."]),
        ("Carnival plc", NotFoundError, ["Did you mean CARNIVAL CORP"]),
        ("Nvidai", NotFoundError, ["Did you mean NVIDIA CORP"]),
        ("KO,nobody", NotFoundError, ["no company 'nobody'"]),
        ("4444", NotFoundError, ["no company '4444'"]),
        ("Inc.", NotFoundError, ["no company 'Inc.'"]),
        ("%", NotFoundError, ["no company '%'"]),
        ("a\x1bb", InputError, ["control character"]),
    ],
)
def test_an_ambiguous_or_unknown_company_is_an_error_that_names_the_candidates(find, typed, error, named):
    with pytest.raises(error) as caught:
        find(typed)
    assert [name for name in named if name not in str(caught.value)] == []


def test_names_and_tickers_follow_as_of(find):
    assert (find(["alcoa", "AA"], "2015-01-01"), find(["alcoa", "AA"])) == ([14], [15])
    assert find("howmet", "2015-01-01") == find("Alcoa Inc") == [14]
    assert find("cola", "2015-01-01") == [3]


def test_only_search_takes_any_party_and_only_claims_any_listed_company(held, find):
    assert CompanyFinder(Dataset(held), also_in="filing_parties").find_all(PARTY) == [str(PARTY)]
    assert company_ids(held, ["AAPL"]) == ["320193"]
    with pytest.raises(NotFoundError):
        find(PARTY)


@pytest.mark.parametrize(
    ("q", "ciks"), [("McDonald's", [1]), ("mcdon", [1]), ("coca-cola", [2, 3]), ("ford", [7, 6]), ("0000000004", [4])]
)
def test_the_list_has_every_like_company_with_the_meant_one_first(held, q, ciks):
    assert queries.list_companies(q, store=held)["cik"].to_list() == ciks


def test_the_sp500s_everyday_names_find_the_right_company_among_all_listed_or_none(corpus, store):
    with zstandard.open(corpus / "universe" / "company_tickers.json.zst") as file:
        listed = [(row["cik_str"], row["title"], row["ticker"]) for row in json.load(file).values()]
    names = {cik: name for cik, name, _ in listed}
    fill(store, [(cik, 2020, name, None) for cik, name in names.items()], listed)
    finder, found = CompanyFinder(Dataset(store)), []
    with (corpus / "universe" / "sp500_constituents.csv").open(encoding="utf-8") as file:
        members = [row for row in csv.DictReader(file) if int(row["CIK"]) in names]
    for member in members:
        try:
            found.append(finder.find_all(member["Security"]) == [str(int(member["CIK"]))])
        except EdgarAssetsError:
            continue
    assert all(found)
    assert len(found) > 0.97 * len(members)
    ciks = {ticker: str(cik) for cik, _, ticker in listed}
    for pair in (("T", "KO"), ("MS", "CI"), ("LIN", "DE"), ("BA", "LLY")):  # not TKO, MSCI, Linde or Bally's
        assert finder.find_all(", ".join(pair)) == [ciks[ticker] for ticker in pair]
    with pytest.raises(EdgarAssetsError, match=r"(?i)procter"):
        finder.find_all("P&G")
