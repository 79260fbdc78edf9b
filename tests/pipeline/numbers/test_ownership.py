"""Ownership forms from bytes to the views, amendments included."""

from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgar_assets import read_filing
from edgar_assets.pipeline.corpus.identity import Hints, identify
from edgar_assets.pipeline.forms import form_rows
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.pipeline.filed import commit
from tests.pipeline.numbers.forms import filed, findings, table


def form_13f(number, day, rows, amendment=None, total=None, period="12-31-2021", title="COM"):
    """Each row is (cusip, value, quantity), perhaps followed by PRN, Put or Call."""
    form = "13F-HR/A" if amendment else "13F-HR"
    cover = f"""<edgarSubmission xmlns="urn:f"><submissionType>{form}</submissionType>
        <reportCalendarOrQuarter>{period}</reportCalendarOrQuarter><amendmentType>{amendment or ""}</amendmentType>
        <tableEntryTotal>{len(rows)}</tableEntryTotal>
        <tableValueTotal>{total or sum(row[1] for row in rows)}</tableValueTotal></edgarSubmission>"""
    lines = "".join(
        f"""<n:infoTable><n:titleOfClass>{title}</n:titleOfClass><n:cusip>{cusip}</n:cusip>
        <n:value>{value}</n:value><n:shrsOrPrnAmt>
        <n:sshPrnamt>{quantity}</n:sshPrnamt><n:sshPrnamtType>{"PRN" if "PRN" in kind else "SH"}</n:sshPrnamtType>
        </n:shrsOrPrnAmt><n:putCall>{"".join(set(kind) - {"PRN"})}</n:putCall></n:infoTable>"""
        for cusip, value, quantity, *kind in rows
    )
    return filed(number, form, day, cover, f'<n:informationTable xmlns:n="urn:t">{lines}</n:informationTable>')


OWNER = "<rptOwnerCik>{0}</rptOwnerCik><rptOwnerName>FUND NO{0} LP</rptOwnerName>"


def form_4(number, day, *trades, amends=None, owners=(11,), code="S", after="", note="An average."):
    """Each trade is (shares, price)."""
    people = "".join(f"<reportingOwner>{OWNER.format(cik)}</reportingOwner>" for cik in owners)
    lines = "".join(
        f"""<nonDerivativeTransaction><securityTitle><value>Common</value></securityTitle>
        <transactionDate><value>2022-01-03-05:00</value></transactionDate><transactionCode>{code}</transactionCode>
        <sharesOwnedFollowingTransaction>{after}</sharesOwnedFollowingTransaction>
        <transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare><value>{price}</value><footnoteId id="F1"/></transactionPricePerShare>
        </nonDerivativeTransaction>"""
        for shares, price in trades
    )
    form = "4/A" if amends else "4"
    body = f"""<ownershipDocument><documentType>{form}</documentType><issuerCik>0000000099</issuerCik>{people}
        <dateOfOriginalSubmission>{amends or ""}</dateOfOriginalSubmission>{lines}
        <footnote id="F1">{note}</footnote></ownershipDocument>"""
    return filed(number, form, day, body)


def test_a_trade_counts_once_under_the_issuer_of_the_xml():
    filing = form_4(1, "2022-01-05", (100, "10.25"), (100, ""), owners=(11, 12))
    first, second = table(filing, "insider_lines")
    assert (first["cik"], first["transaction_date"], first["price_per_share"]) == (
        99,
        date(2022, 1, 3),
        Decimal("10.25"),
    )
    assert (second["row_idx"], second["price_per_share"]) == (1, None)
    assert second["footnotes"] == [{"field": "transactionPricePerShare", "text": "An average."}]
    assert [owner["owner_cik"] for owner in table(filing, "insider_owners")] == [11, 12]


def test_an_amended_form_4_replaces_only_what_it_restates(store):
    original = form_4(1, "2022-01-05", (100, 10), (200, 11))
    commit(store, original, form_4(2, "2022-02-01", (250, 11), amends="2022-01-05"), form_4(3, "2022-01-06", (5, 11)))
    query = "select shares from insider_transactions order by 1"
    assert store.query(query).rows() == [(5,), (100,), (250,)]
    assert store.query(query, as_of="2022-01-31").rows() == [(5,), (100,), (200,)]


@pytest.mark.parametrize(
    ("amendment", "left"),
    [
        ({"amends": "2022-01-03"}, [("S", "4/A")]),  # it gives the trade's date as the original's
        ({"code": "G"}, [("G", "4/A")]),
        ({"code": "G", "after": 800}, [("G", "4/A"), ("S", "4")]),  # it adds a line that was left out
        ({"owners": (12,)}, [("S", "4"), ("S", "4/A")]),
    ],
)
def test_an_amendment_finds_the_line_that_it_corrects(store, amendment, left):
    amended = form_4(2, "2022-02-01", (100, 10), **{"amends": "2022-01-05", "after": 900} | amendment)
    commit(store, form_4(1, "2022-01-05", (100, 10), after=900), amended)
    assert store.query("select transaction_code, form from insider_transactions order by all").rows() == left


def test_a_purchase_that_a_fund_and_its_partner_each_report_counts_once(store):
    buyers = [(1, "Average."), (2, "Held by Fund No1, L.P."), (3, "By a trust."), (4, "By a trust."), (1, "Again.")]
    for number, (owner, note) in enumerate(buyers, 1):
        commit(store, form_4(number, f"2022-01-0{number}", (100, 10), owners=(owner,), code="P", after=900, note=note))
    query = "select owner_cik, also_reported_in from insider_transactions order by accession"
    assert store.query(query).rows() == [(1, ["7-002", "7-005"]), (3, None), (4, None)]
    assert store.query(query, as_of="2022-01-01").rows() == [(1, None)]


def test_a_field_of_the_wrong_type_is_null_with_a_finding():
    filing = form_4(1, "2022-01-05", ("1,5", "1e999"))
    assert [(row["shares"], row["price_per_share"]) for row in table(filing, "insider_lines")] == [(None, None)]
    assert findings(filing) == ["unreadable_field"] * 2


@pytest.mark.parametrize("body", ["<ownershipDocument><issuer></ownershipDocument>", "<informationTable><infoTable>"])
def test_malformed_xml_is_a_finding(body):
    filing = filed(1, "4", "2022-01-05", body)
    assert (findings(filing), len(filing[1])) == (["unreadable_form"], 1)


@pytest.mark.parametrize(
    ("day", "value", "count", "dollars", "found"),
    [
        ("2022-11-14", 50, 6, 50_000, []),
        ("2023-02-14", 50_000, 6, 50_000, []),
        ("2023-02-14", 50, 6, 50_000, ["holdings_rescaled"]),
        ("2022-11-14", 50_000, 6, 50_000, ["holdings_rescaled"]),
        ("2023-02-14", 50, 2, 50, ["odd_implied_prices"]),
    ],
)
def test_13f_units_follow_the_filing_date_unless_the_evidence_is_strong(day, value, count, dollars, found):
    filing = form_13f(1, day, [("123456789", value, 1000)] * count)
    assert {(row["value_usd"], row["value_as_filed"]) for row in table(filing, "holding_lines")} == {(dollars, value)}
    assert findings(filing) == found


@pytest.mark.parametrize("title", ["*W EXP 06/30/202", "RIGHT 99/99/9999", "Warrants", "NOTE 0.25% 3/1"])
def test_a_portfolio_of_cheap_warrants_is_not_multiplied_by_a_thousand(title):
    filing = form_13f(1, "2023-02-14", [("123456789", 50, 1000)] * 6, title=title)
    assert ({row["value_usd"] for row in table(filing, "holding_lines")}, findings(filing)) == ({50}, [])


def test_options_and_principal_are_not_shares():
    rows = [("12345a789", 50, 1000, *kind) for kind in ([], ["Put"], ["Call"], ["PRN"])]
    lines = table(form_13f(1, "2022-02-14", rows), "holding_lines")
    assert [(line["cusip"], line["shares"]) for line in lines] == [("12345A789", 1000), *[("12345A789", None)] * 3]


def test_a_total_that_does_not_add_up_is_a_finding():
    (finding,) = table(form_13f(1, "2022-02-14", [("123456789", 50, 1000)], total=70), "filing_findings")
    assert (finding["finding"], finding["expected"], finding["found"]) == ("holdings_total_mismatch", 70_000, 50_000)


def test_a_restatement_replaces_and_new_holdings_add_what_is_new(store):
    commit(
        store,
        form_13f(1, "2022-02-14", [("A", 1, 100)]),
        form_13f(2, "2022-03-01", [("B", 1, 100)], "NEW HOLDINGS"),
        form_13f(3, "2022-04-01", [("C", 1, 100)], "RESTATEMENT"),
        form_13f(4, "2022-05-01", [("C", 1, 100), ("D", 1, 100)], "NEW HOLDINGS"),
        form_13f(5, "2022-05-14", [("E", 1, 100)], period="03-31-2022"),
    )
    query = "select string_agg(cusip, '' order by cusip) from holdings"
    days = ["2022-02-14", "2022-03-01", "2022-04-01", "2022-05-01", None]
    assert [store.query(query, as_of=day).item() for day in days] == ["A", "AB", "C", "CD", "CDE"]


TEXT_13F = """Form 13F Information Table Entry Total:     3
Form 13F Information Table Value Total:    $1,650 (thousands)
NAME OF ISSUER     CLASS    CUSIP        VALUE    AMOUNT
ACME CORP          COM      004321 10 9  1,000    20,000 SH       SOLE   20,000
                                           150     3,000 SH       OTHER   3,000
BOLT INC           COM      09771X102      500     5,000 SH  PUT  SOLE
"""


def test_a_text_13f_is_read_only_if_it_adds_up():
    lines = table(filed(1, "13F-HR", "2010-02-12", TEXT_13F, kind="text"), "holding_lines")
    assert [(line["issuer_name"], line["cusip"], line["value_usd"], line["shares"]) for line in lines] == [
        ("ACME CORP", "004321109", 1_000_000, 20_000),
        ("ACME CORP", "004321109", 150_000, 3000),
        ("BOLT INC", "09771X102", 500_000, None),
    ]
    garbled = filed(1, "13F-HR", "2010-02-12", TEXT_13F.replace("09771X102", "n/a"), kind="text")
    assert (findings(garbled), table(garbled, "holding_reports")) == (["unsupported_form"], [])


def nport(number, day, series, positions, form="NPORT-P"):
    body = f"""<edgarSubmission xmlns="urn:n"><submissionType>{form}</submissionType>
        <genInfo><seriesId>{series}</seriesId><repPdEnd>2022-12-31</repPdEnd><repPdDate>2022-03-31</repPdDate></genInfo>
        <netAssets>900.5</netAssets>{"".join(f"<invstOrSec>{each}</invstOrSec>" for each in positions)}
        </edgarSubmission>"""
    return filed(number, form, day, body)


def test_nport_is_kept_by_series_and_reads_na_as_null(store):
    short = """<cusip>N/A</cusip><balance>5</balance><units>NS</units><valUSD>N/A</valUSD>
        <payoffProfile>Short</payoffProfile>"""
    option = """<balance>2</balance><units>NS</units><valUSD>3</valUSD><optionSwaptionWarrantDeriv derivCat="OPT">
        <descRefInstrmnt><cusip>123456789</cusip></descRefInstrmnt></optionSwaptionWarrantDeriv>"""
    empty = nport(4, "2022-05-01", "S3", [])
    amended = nport(3, "2022-06-01", "S2", [option], "NPORT-P/A")
    commit(store, nport(1, "2022-05-01", "S1", [short]), nport(2, "2022-05-01", "S2", [short]), amended, empty)
    found = store.query("select series_id, period_end::varchar, cusip, shares, value_usd from holdings order by 1")
    assert found.rows() == [("S1", "2022-03-31", None, -5, None), ("S2", "2022-03-31", None, None, 3)]
    assert findings(empty) == ["holdings_missing"]


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 3)), min_size=2, max_size=6), st.integers(1, 5))
def test_later_filings_never_change_an_earlier_as_of_result(tmp_path_factory, kinds, known):
    days = [str(date(2022, 1, 5) + timedelta(number)) for number in range(7)]
    filings = [
        form_13f(n, days[n], [(f"C{n}", size, 100)], [None, "RESTATEMENT", "NEW HOLDINGS"][kind])
        if kind < 3
        else form_4(n, days[n], *[(n, 10)] * size, amends=days[0] if kind == 4 else None)
        for n, (kind, size) in enumerate(kinds)
    ]
    queries = ["from holdings order by all", "from insider_transactions order by all"]
    with Store(Settings(home=tmp_path_factory.mktemp("data")), create=True) as store:
        commit(store, *filings[:known])
        then = [store.query(query).rows() for query in queries]
        commit(store, *filings[known:])
        assert [store.query(query, as_of=days[known - 1]).rows() for query in queries] == then


def real(path):
    filing = read_filing(path)
    who = identify("a", filing.header, Hints())
    return who, form_rows(filing, who)[1]


@pytest.mark.parametrize(
    ("name", "table_name", "count", "first"),
    [
        ("374WaterForm4.xml", "insider_lines", 2, {"cik": 933972, "transaction_code": "A", "shares": 757756}),
        ("form5.snow.xml", "insider_lines", 3, {"transaction_code": "G", "shares_owned_after": 54666}),
        ("D.Shepards.xml", "exempt_offerings", 1, {"amount_sold_usd": 5725051, "security_types": ["Equity"]}),
        ("apple.144.xml", "proposed_sales", 1, {"cik": 320193, "shares": 69996, "sale_date": date(2023, 4, 13)}),
        ("sc13da-adia.xml", "beneficial_owners", 3, {"cik": 1965934, "percent_of_class": 60.4, "cusip": None}),
        ("schedule13g_nested_cusip.xml", "beneficial_owners", 2, {"cusip": "053774105", "shares": 7824100}),
        ("NPORT.GoldmanSachsBondFund.xml.zst", "holding_lines", 1685, {"isin": "US3138W7WP51", "shares": None}),
    ],
)
def test_real_forms(corpus, name, table_name, count, first):
    filing = real(corpus / "xml" / name)
    rows = table(filing, table_name)
    assert (len(rows), {name: rows[0][name] for name in first}, findings(filing)) == (count, first, [])


def test_real_13f_holdings_add_up_or_the_mismatch_is_recorded(corpus):
    paths = [
        line.split(",")[0]
        for line in (corpus / "MANIFEST.csv").read_text().splitlines()
        if ",submission,13F-HR," in line
    ]
    mismatches = 0
    for filing in (real(corpus / path) for path in paths):
        (cover,) = table(filing, "holding_reports")
        adds_up = sum(line["value_usd"] for line in table(filing, "holding_lines")) == cover["stated_value_usd"]
        assert findings(filing) == ([] if adds_up else ["holdings_total_mismatch"])
        mismatches += not adds_up
    assert (len(paths), mismatches) == (8, 1)
