from datetime import date, datetime, time, timedelta

import pytest

from edgar_assets.clock import EASTERN, now
from edgar_assets.pipeline.acquisition import companyfacts, inventory, list_checks
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder, import_companyfacts
from edgar_assets.sources.calendar import Calendar, eastern, eastern_day
from edgar_assets.store.tables.acquisition import LISTED
from tests.pipeline.acquisition.steps import column, list_filings, of
from tests.stand_ins.edgar import LONG_AGO

WIDE = of(*range(1, 21))


@pytest.fixture
def wide(edgar, monkeypatch):
    monkeypatch.setattr(list_checks, "FEED_REQUESTS", 1)
    for cik in range(1, 21):
        edgar.file(cik, form="10-K")


def listed(store):
    return set(column(store, "select accession from listings"))


def last_checked_days_ago(store, days):
    """Returns the business day that many back; the store last looked at its start."""
    day = eastern_day(now())
    for _ in range(days):
        day = Calendar().previous_business_day(day)
    with store.state.edit("inventory") as marks:
        for mark in marks.values():
            mark[0] = eastern(day, time(7)).isoformat()
    return day


def test_history_is_complete_and_pages_are_fetched_once(store, sec, edgar):
    edgar.recent_rows, edgar.page_rows = 3, 4
    for day in range(9):
        edgar.file(1, accepted=LONG_AGO + timedelta(days=day))
    list_filings(store, sec, of(1))
    assert listed(store) == set(edgar.filings)
    edgar.file(1, accepted=LONG_AGO + timedelta(days=20))
    list_filings(store, sec, of(1))
    assert listed(store) == set(edgar.filings)
    assert len(edgar.asked("-submissions-")) == 2


def test_filings_that_rolled_past_unseen_are_found_on_the_pages(store, sec, edgar):
    edgar.recent_rows, edgar.page_rows = 2, 50
    for day in range(9):
        edgar.file(1, accepted=LONG_AGO + timedelta(days=day))
        if day in (3, 8):
            list_filings(store, sec, of(1))
    assert listed(store) == set(edgar.filings)


def test_old_pages_wait_until_the_scope_reaches_them(store, sec, edgar):
    edgar.recent_rows = 1
    edgar.file(1, accepted=datetime(2010, 1, 4, 9, tzinfo=EASTERN))
    edgar.file(1)
    list_filings(store, sec, of(1, since=date(2020, 1, 1)))
    assert not edgar.asked("-submissions-")
    list_filings(store, sec, of(1))
    assert listed(store) == set(edgar.filings)


def test_a_missing_page_is_reported_and_asked_for_again(store, sec, edgar):
    edgar.recent_rows = 1
    _, recent = edgar.file(1), edgar.file(1)
    edgar.faults["-submissions-"].append("missing")
    assert "older filings" in list_filings(store, sec, of(1)).failures["CIK 1"]
    assert listed(store) == {recent.accession}
    assert not list_filings(store, sec, of(1)).failures
    assert (listed(store), store.ledger.failures(LISTED)) == (set(edgar.filings), [])


def test_an_unknown_cik_is_a_failure_and_the_rest_are_listed(store, sec, edgar):
    edgar.file(1)
    assert list(list_filings(store, sec, of(1, 2)).failures) == ["CIK 2"]
    assert listed(store) == set(edgar.filings)


def test_only_companies_that_filed_are_asked_again(store, sec, edgar, wide):
    list_filings(store, sec, WIDE)
    day = last_checked_days_ago(store, 3)
    edgar.file(3, accepted=eastern(day, time(9)), on_feed=False)
    edgar.file(4, 99, accepted=now())
    lagging = edgar.file(5, accepted=now(), in_json=False)
    edgar.file(98, accepted=now())
    edgar.hits.clear()
    list_filings(store, sec, WIDE)
    assert sorted(edgar.asked("/submissions/")) == [f"/submissions/CIK{cik:010}.json" for cik in (3, 4, 5)]
    assert len(listed(store)) == 23
    assert column(store, "select accession from index_listings") == [lagging.accession]


def test_a_late_index_is_not_taken_for_an_empty_day(store, sec, edgar, wide):
    list_filings(store, sec, WIDE)
    day = last_checked_days_ago(store, 3)
    edgar.unpublished.add(day)
    edgar.file(3, accepted=eastern(day, time(9)), on_feed=False)
    for _ in range(5200):  # more than the feed holds
        edgar.file(98, accepted=now())
    assert list_filings(store, sec, WIDE).counts["asked"] == 20
    assert len(listed(store)) == 21


def test_an_unchanged_company_writes_nothing(store, sec, edgar):
    edgar.file(1)
    list_filings(store, sec, of(1))
    seq = store.ledger.last_change(LISTED)
    assert list_filings(store, sec, of(1), revalidate=True).counts["changed"] == 0
    assert store.ledger.last_change(LISTED) == seq


def test_a_company_header_is_known_only_from_its_own_time(store, sec, edgar):
    edgar.company(1, "OLD")
    edgar.file(1)
    list_filings(store, sec, of(1))
    edgar.tickers = {"NEW": 1}
    edgar.file(1, accepted=LONG_AGO + timedelta(days=30))
    list_filings(store, sec, of(1))
    assert column(store, "select ticker from companies") == ["NEW"]
    assert column(store, "select ticker from companies", as_of="2024-03-20") == ["OLD"]


def test_a_company_has_its_name_of_the_time_and_no_ticker_from_later(store, sec, edgar):
    edgar.company(1, "ACME", "ACME-B")
    edgar.recent_rows = 1
    for year in (2005, 2012, 2024):
        edgar.file(1, accepted=LONG_AGO.replace(year=year))
    list_filings(store, sec, of(1, since=date(2020, 1, 1)))
    sql = "select name, ticker, (select count(*) from tickers) from companies"
    assert store.query(sql, as_of="2004-12-31").rows() == []
    assert store.query(sql, as_of="2008-12-31").rows() == [("Old Co", None, 0)]
    assert store.query(sql, as_of="2015-12-31").rows() == [("Invented 1 Corp", None, 0)]
    assert store.query(sql).rows() == [("Invented 1 Corp", "ACME", 2)]


def test_a_company_known_only_from_its_facts_has_a_row(store, edgar):
    edgar.file(1, form="10-K")
    import_companyfacts(store, edgar.body("/api/xbrl/companyfacts/CIK0000000001.json"))
    CompanyFactsBuilder.run(store)
    assert store.query("select cik, company_id, name from companies").rows() == [(1, "1", "Invented")]


def test_the_bulk_files_are_downloaded_once_a_day(store, sec, edgar, wide, monkeypatch):
    for module in (inventory, companyfacts):
        monkeypatch.setattr(module, "COMPANIES_FOR_BULK", 5)
    for scope in (of(*range(1, 11)), WIDE):
        list_filings(store, sec, scope)
        acquire_companyfacts(store, sec, scope)
    assert listed(store) == set(edgar.filings)
    assert len(store.extracts.versions("edgar", "companyfacts")) == 20
    assert (len(edgar.asked(".zip")), edgar.asked("CIK")) == (2, [])
    assert store.extracts.current("edgar", "submissions", "CIK0000000001.json").parent_sha256


def test_without_the_bulk_file_each_company_is_asked(store, sec, edgar, wide, monkeypatch):
    monkeypatch.setattr(inventory, "COMPANIES_FOR_BULK", 5)
    edgar.has_bulk = False
    list_filings(store, sec, WIDE)
    assert listed(store) == set(edgar.filings)


def test_all_filers_from_a_local_copy_and_then_the_feed(store, sec, edgar, tmp_path):
    scope, first = Scope(universes=("all",)), edgar.file(1)
    edgar.file(2, form="4")
    (tmp_path / "copy.zip").write_bytes(edgar.bulk("submissions"))
    newcomer = edgar.file(3, accepted=now())
    list_filings(store, sec, scope, local_zip=tmp_path / "copy.zip")
    assert listed(store) == {first.accession, newcomer.accession}
    assert not edgar.asked(".zip")


def test_companyfacts_are_fetched_again_only_after_new_xbrl(store, sec, edgar):
    edgar.file(1, form="10-K")
    edgar.file(2)

    def requests():
        list_filings(store, sec, of(1, 2))
        edgar.hits.clear()
        assert not acquire_companyfacts(store, sec, of(1, 2)).failures
        return len(edgar.hits)

    assert (requests(), requests()) == (2, 0)
    edgar.file(1, form="10-Q")
    assert (requests(), requests()) == (1, 0)
