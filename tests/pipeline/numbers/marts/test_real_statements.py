"""Apple's and Alphabet's filings against the SEC's own companyfacts, and a few statements that are hard to read."""

import pytest

from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder
from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from edgar_assets.settings import Settings
from edgar_assets.store import Store

# Total revenue in millions, as printed on each income statement.
REVENUE = {
    "AAPL_10-K_2024": 391_035,
    "GOOG_10-K_2023": 307_394,
    "GE_10-K_2023": 67_954,
    "RKT_10-K_2023": 3_799.269,
    "MA_10-K_2024": 28_167,
    "MARA_10-K_2023": 387.508,
}


@pytest.fixture(scope="module")
def real(corpus, tmp_path_factory):
    paths = [corpus / "documents" / f"{name}.htm.zst" for name in [*REVENUE, "IBM_10-K_2024"]]
    paths += [corpus / f"api/edgar/companyfacts/CIK{cik:010}.json.zst" for cik in (320193, 1652044, 1046179)]
    with Store(Settings(home=tmp_path_factory.mktemp("data"), workers=1), create=True) as store:
        import_files(store, paths, corpus / "MANIFEST.csv")
        Parser.run(store)
        store.merge()
        CompanyFactsBuilder.run(store)
        StatementMartBuilder.run(store)
        yield store


def test_facts_read_from_documents_agree_with_companyfacts(real):
    found = real.query("""
        select count(*), count(*) filter (source = 'filing' and facts.value = listed.value)
        from company_facts as listed
        join facts on (facts.accession, facts.concept, facts.unit, facts.period_start, facts.period_end)
            is not distinct from (listed.accession, listed.concept, listed.unit, listed.period_start, listed.period_end)
        where dimensions = '{}' and listed.accession in (select accession from filings)
    """)
    listed, agreeing = found.row(0)
    assert listed == agreeing > 900


def test_apple_s_quarters_add_up_to_its_years_across_its_changes_of_concept(real):
    years = real.query("""
        select count(*) filter (is_quarterly), sum(value) filter (is_quarterly) - sum(value) filter (is_annual)
        from fundamentals where cik = 320193 and metric = 'revenue' and fiscal_year between 2009 and 2025
        group by fiscal_year
    """)
    assert years.rows() == [(4, 0)] * 17
    assert real.query("select distinct concept from fundamentals where cik = 320193 and metric = 'revenue'").height == 3


def test_apple_s_restated_revenue_differs_between_two_dates(real):
    query = """select value / 1e6 from fundamentals
        where cik = 320193 and metric = 'revenue' and is_annual and fiscal_year = 2009"""
    assert [real.query(query, as_of=day).item() for day in ("2010-01-24", "2010-01-25")] == [36_537, 42_905]


def test_a_later_opening_balance_with_restricted_cash_does_not_restate_apple_s_cash(real):
    query = """select value / 1e6, is_restated from fundamentals
        where cik = 320193 and metric = 'cash' and is_annual and fiscal_year between 2021 and 2023
        order by period_end"""
    assert real.query(query).rows() == [(34_940, False), (23_646, False), (29_965, False)]


def test_revenue_leads_to_the_chunk_that_prints_it(real):
    found = real.query("""
        select value / 1e6, text
        from fundamental_versions join filings using (accession, period_end)
        join filing_chunks as chunk using (chunk_idx)
        where metric = 'revenue' and is_annual and chunk.document_id = fundamental_versions.document_id
    """)
    assert sorted(value for value, _ in found.rows()) == sorted(REVENUE.values())
    assert all(
        f"{value:,g}".replace(".", ",") in text or f"{value * 1000:,.0f}" in text for value, text in found.rows()
    )


def test_the_only_exception_is_a_report_whose_statements_are_in_an_exhibit(real):
    query = "select cik, finding from statement_findings where accession in (select accession from filings)"
    assert real.query(query).rows() == [(51143, "no_statements")]


def test_a_minority_that_only_the_statement_of_equity_shows_is_not_taken_out_of_net_income(real):
    query = "select value / 1e6 from fundamentals where cik = 1141391 and metric = 'net_income' and fiscal_year = 2024"
    assert real.query(query).rows() == [(12_874,)]


def test_an_ifrs_filer_is_shown_in_its_own_currency(real):
    query = (
        "select value / 1e6, unit from fundamentals where cik = 1046179 and metric = 'revenue' and fiscal_year = 2023"
    )
    assert real.query(query).rows() == [(2_161_735.8, "TWD")]
