import json
from datetime import date
from decimal import Decimal

import pytest

from edgar_assets.clock import instant
from edgar_assets.errors import NotFoundError
from edgar_assets.pipeline.enrichment.claims import coverage, evidence, identify
from edgar_assets.pipeline.enrichment.kaggle import DatasetBuilder, pull_datasets
from edgar_assets.settings import Settings
from edgar_assets.store import Unit
from edgar_assets.store.tables import RELATIONS
from edgar_assets.store.verify import verify
from tests.commands import edgar_assets
from tests.stand_ins.kaggle import kaggle  # noqa: F401

KEYS = 'keys = { cik = "CIK", ticker = "Symbol", name = "Company" }\n'
SECTOR = KEYS + 'fields = { sector = "Value" }'
REVENUE = KEYS + 'figures.revenue = { column = "Value", unit = "USD", scale = 1e6 }\ndecimal_mark = "."\n'


@pytest.fixture
def settings(tmp_path, kaggle):  # noqa: F811
    (tmp_path / "allowlist.toml").touch()
    return Settings(home=tmp_path / "data", kaggle_sources_file=tmp_path / "allowlist.toml")


@pytest.fixture(autouse=True)
def _edgar(store):
    """Three companies, of which two have had the ticker OLD, and two years of the first one's revenue."""
    known_at = instant("2024-01-31")
    companies = [(1, "Alder & Birch Co", ["ALD-B", "OLD"]), (2, "Cedar Inc /DE/", ["CED"]), (3, "Elm", ["OLD"])]
    profiles = [
        {"profile_id": str(cik), "cik": cik, "name": name, "tickers": tickers, "sic": "0800", "known_at": known_at}
        for cik, name, tickers in companies
    ]
    figure = {"cik": 1, "company_id": "1", "metric": "revenue", "unit": "USD", "is_annual": True, "version_idx": 0}
    figures = [
        figure
        | {"fiscal_year": year, "period_end": date(year, 9, 24), "value": Decimal(value), "accession": f"a{year}"}
        | {"known_at": known_at}
        for year, value in [(2022, 900_000_000), (2023, 1_000_400_000)]
    ]
    for name, keys, rows in [("company_profiles", "123", profiles), ("fundamental_versions", "1", figures)]:
        table = RELATIONS[name]
        store.commit(table.stage, [Unit(key, key) for key in keys], {table: table.from_dicts(rows)})


@pytest.fixture
def add(store, kaggle):  # noqa: F811
    def add(name, mapping, *rows, header="CIK,Symbol,Company,Value,When", precedence=0):
        kaggle.release(f"someone/{name}", {"a.csv": "\n".join([header, *rows])})
        with store.settings.kaggle_sources_file.open("a") as file:
            file.write(
                f'[[dataset]]\nslug = "someone/{name}"\ntheme = "company"\nlicence = "cc0"\nprecedence = {precedence}\n'
                'join = ["cik", "ticker", "sic", "iso"]\nyields = ["*"]\n'
                f'[[dataset.claims]]\nfile = "a.csv"\n{mapping}\n'
            )
        assert pull_datasets(store).problems + DatasetBuilder.run(store).problems == []

    return add


def claims(store, columns, **scope):
    return store.query(f"select {columns} from claims order by dataset, claim_idx, cik", **scope).rows()


def test_only_an_established_key_verifies(store, add):
    add("a", SECTOR, "CIK0000000002,,,x", ",ald.b,,x", ",,THE CEDAR CORP.,x", ",OLD,,x", "77.0,CED,Cedar,x", ",,Inc.,x")
    assert claims(store, "cik, matched_by, verified") == [
        (2, "cik", True),
        (1, "ticker", True),
        (2, "name", False),
        *[(None, None, False)] * 3,
    ]
    assert claims(store, "status, resolved_value")[3:] == [("unmatched", None)] * 3


def test_keys_and_text_as_spreadsheets_write_them(store, add):
    add("a", SECTOR, '"1,067,983",,,Real\xa0Estate', "320.193,,,x")
    stated = store.query("select stated_cik, value from dataset_claims order by line").rows()
    assert stated == [(1067983, "Real Estate"), (320193, "x")]


def test_resolution_is_by_verified_then_precedence_then_confidence(store, add):
    add("a", SECTOR + "\nconfidence = 1", ",,Cedar,by name", ",,Elm,by name", precedence=9)
    add("b", SECTOR + "\nconfidence = 0.9", "1,,,confident", "2,,,confident")
    add("c", SECTOR + "\nconfidence = 0.1", "1,,,preferred", precedence=1)
    add("d", SECTOR + "\nconfidence = 0.2", "2,,,CONFIDENT")
    assert claims(store, "cik, status, resolved_value, resolved_by") == [
        (2, "contested", "confident", "someone/b"),
        (3, "accepted", "by name", "someone/a"),
        (1, "contested", "preferred", "someone/c"),
        (2, "accepted", "confident", "someone/b"),
        (1, "accepted", "preferred", "someone/c"),
        (2, "confirmed", "confident", "someone/b"),
    ]


def test_a_conflicting_revenue_leaves_edgars_figure_in_place(store, add):
    before = store.query("from fundamentals order by all")
    rows = ["1,,,1000,2023-09-30", "1,,,950,2022-09-30", "1,,,900,", "2,,,5.5,2023-12-31"]
    add("a", REVENUE + 'period_end = "When"', *rows, precedence=100)
    add("b", REVENUE + 'fiscal_year = "When"', "1,,,900,FY2022")
    assert claims(store, "value, status, resolved_value, resolved_by, edgar_accession") == [
        ("1000000000", "confirmed", "1000400000", "edgar", "a2023"),
        ("950000000", "contested", "900000000", "edgar", "a2022"),
        ("900000000", "contested", "1000400000", "edgar", "a2023"),
        ("5500000", "accepted", "5500000", "someone/a", None),
        ("900000000", "confirmed", "900000000", "edgar", "a2022"),
    ]
    assert store.query("from fundamentals order by all").equals(before)
    assert claims(store, "value", as_of="2025-02-28") == []


def test_edgar_wins_on_identity(store, add):
    add("a", KEYS + 'fields = { name = "Company", sic = "Value" }', "1,,Alder and Birch,800", "2,,Spruce Ltd,7372")
    assert claims(store, "field, status, resolved_value") == [
        ("name", "confirmed", "Alder & Birch Co"),
        ("sic", "confirmed", "0800"),
        ("name", "contested", "Cedar Inc /DE/"),
        ("sic", "contested", "0800"),
    ]


def test_industries_countries_and_peer_groups(store, add):
    add("a", 'keys.sic = "SIC"\nfields.naics = "NAICS"', "800,113", header="SIC,NAICS")
    add("b", 'keys.iso = "Code"\nfields.income = "Income"', "DEU,high", "EUU,high", header="Code,Income")
    add("c", KEYS + 'peer_groups.index = "Value"', "1,,,Big", "1,,,Wood", ",,Cedar,Wood", "2,,,Wood", "9,,,Wood")
    assert claims(store, "cik, country, verified, status") == [
        *[(cik, None, False, "accepted") for cik in (1, 2, 3)],
        (None, "DE", True, "accepted"),
        (None, None, False, "unmatched"),
    ]
    groups = store.query("select peer_group, cik, verified from peer_groups order by all").rows()
    assert groups == [("Big", 1, True), ("Wood", 1, True), ("Wood", 2, True)]
    assert not verify(store)


def test_reports(store, add, kaggle):  # noqa: F811
    add("a", SECTOR, "1,,,Trees", ",,Cedar,Trees", "9,,,Trees")
    assert coverage(store).rows() == [("someone/a", "sector", 2, 0, 3, 1, 2, 0, 0, 1)]
    for company in ("0001", "ald.b", "alder & birch"):
        assert evidence(store, company).select("value", "file", "line").rows() == [("Trees", "a.csv", 2)]
    with pytest.raises(NotFoundError):
        evidence(store, "' or 1 = 1")

    listed = store.settings.kaggle_sources_file
    listed.write_text(listed.read_text().replace('["*"]', '["sector", "founded"]'))
    kaggle.calls.clear()
    assert identify(store)[:3] == [
        ("company", "someone/a", "version 1 is held", "2 of 3 companies lack sector"),
        ("company", "someone/a", "version 1 is held", "3 of 3 companies lack founded"),
        ("industry", None, "nothing listed", "3 of 3 companies have no peer group"),
    ]
    assert not kaggle.calls


def test_the_commands(store, add, kaggle):  # noqa: F811
    add("a", SECTOR, "1,,,Trees")
    kaggle.release("someone/a", {"a.csv": "CIK,Symbol,Company,Value\n1,,,Timber"})
    where = {"home": store.home, "kaggle_sources_file": store.settings.kaggle_sources_file}
    assert edgar_assets("kaggle", "pull", **where).stdout == "1 downloaded, 1 loaded.\n"
    shown = json.loads(edgar_assets("claims", "ALD-B", "--format", "json", **where).stdout)
    assert [(row["value"], row["source_url"][-20:]) for row in shown] == [("Timber", "someone/a/versions/2")]
    assert "allowlist" in edgar_assets("kaggle", "pull", home=store.home, status=1).stderr
