from collections import Counter

import httpx
import pytest
from lxml import etree

from edgar_assets import demo
from edgar_assets.clock import EASTERN
from edgar_assets.demo import manager
from edgar_assets.demo.documents import NOTICE, rendered_filings

REVENUE = "RevenueFromContractWithCustomerExcludingAssessedTax"
REPORTS = [each for each in rendered_filings() if each.filing.form in ("10-K", "10-Q")]


def test_every_document_says_that_it_is_invented():
    for body in demo.submissions().values():
        assert body.count(NOTICE.encode()) == body.count(b"<DOCUMENT>") > 0


def test_each_company_has_three_years_of_reports():
    forms = Counter(each.filing.form for each in rendered_filings())
    assert {*forms, manager.FORM} == set(demo.FORMS)
    assert (forms["10-K"], forms["10-Q"]) == (9, 27)
    assert all(each.filing.accepted.astimezone(EASTERN).weekday() < 5 for each in rendered_filings())


def test_inline_documents_are_well_formed_and_define_their_contexts():
    for report in REPORTS:
        root = etree.fromstring(report.body.partition(b"<XBRL>\n")[2].partition(b"</XBRL>")[0].strip())
        assert set(root.xpath("//@contextRef")) == set(root.xpath("//*[local-name()='context']/@id"))


def test_the_statements_add_up():
    for filing, _, facts in REPORTS:
        totals = {(fact.concept, *fact.context[:2]): fact.value for fact in facts if not fact.context.segment}
        end, start = filing.period_end, filing.company.quarter_start(filing.quarter // 4 * 4)
        assert totals["Assets", None, end] == totals["Liabilities", None, end] + totals["StockholdersEquity", None, end]
        closing, opening = (value for key, value in totals.items() if key[0] == "CashAndCashEquivalentsAtCarryingValue")
        activities = ("Operating", "Investing", "Financing")
        flows = [totals[f"NetCashProvidedByUsedIn{activity}Activities", start, end] for activity in activities]
        assert closing - opening == sum(flows)
        assert closing > 0
        segments = [fact.value for fact in facts if fact.context.segment and fact.context[:2] == (start, end)]
        assert sum(segments) == totals[REVENUE, start, end]


def test_one_revenue_figure_is_restated():
    versions = {}
    for filing, _, facts in REPORTS:
        for fact in facts:
            if fact.concept in (REVENUE, "NetIncomeLoss") and not fact.context.segment:
                versions.setdefault((filing.company.ticker, fact.concept, fact.context), set()).add(fact.value)
    [(ticker, concept, context)] = [key for key, values in versions.items() if len(values) > 1]
    assert (ticker, concept, context.end.isoformat()) == ("XFOODS", REVENUE, "2023-06-30")


@pytest.fixture(scope="module")
def sec():
    with demo.serve() as address, httpx.Client(base_url=address, trust_env=False) as client:
        yield client


def test_every_listed_filing_is_served(sec):
    served, ciks = {}, [company["cik_str"] for company in sec.get("/files/company_tickers.json").json().values()]
    assert all(sec.get(f"/api/xbrl/companyfacts/CIK{cik:010}.json").json()["facts"]["us-gaap"][REVENUE] for cik in ciks)
    for cik in (*ciks, manager.CIK):
        for accession in sec.get(f"/submissions/CIK{cik:010}.json").json()["filings"]["recent"]["accessionNumber"]:
            path = f"/Archives/edgar/data/{cik}/{accession.replace('-', '')}/{accession}.txt"
            served[accession] = sec.get(path).content
    assert served == demo.submissions()


def test_missing_files_are_refused_as_at_the_sec(sec):
    assert sec.get("/Archives/edgar/data/1/none.txt").status_code == 403
    assert "NoSuchKey" in sec.get("/submissions/CIK0000000001.json").text


def test_the_managers_holdings_add_up_to_its_cover(demo_store):
    rows = demo_store.query("select period_end, sum(value_usd) from holdings group by all order by all").rows()
    assert rows == [(each.period_end, sum(position.value for position in each.positions)) for each in manager.REPORTS]
    assert demo_store.query("from quality_findings where cik = ?", [manager.CIK]).is_empty()
