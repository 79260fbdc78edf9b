"""A server that has only tickers, submissions and filings, and whose filings change between runs."""

import json
from datetime import timedelta

import pytest

from edgar_assets.demo.loopback import Reply
from edgar_assets.pipeline.acquisition import list_checks
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.sources import tickers
from tests.pipeline.acquisition.steps import backfill, column, list_filings, of
from tests.stand_ins.edgar import LONG_AGO

OPTIONAL = ("/cgi-bin/", "/daily-index/", "/api/")


@pytest.mark.parametrize("status", [403, 404])
def test_runs_stay_complete_without_the_optional_files(store, sec, edgar, monkeypatch, status):
    monkeypatch.setattr(list_checks, "FEED_REQUESTS", 0)
    edgar.refusals = dict.fromkeys(OPTIONAL, Reply(b"No.", status))
    scope = of(*range(1, 7))
    first, *_ = [edgar.file(cik, form="10-K") for cik in range(1, 7)]
    backfill(store, sec, scope, parse=False)
    assert not acquire_companyfacts(store, sec, scope).failures
    assert len(edgar.asked("/api/")) == 6

    added, first.text = edgar.file(2), "Changed wording."
    edgar.hits.clear()
    assert not backfill(store, sec, scope).failures
    assert [path[-24:-4] for path in edgar.asked(".txt")] == [added.accession]
    assert backfill(store, sec, scope, revalidate=True).counts["revised"] == 1
    assert len(column(store, "select accession from documents where markdown like '%Changed wording%'")) == 1


def test_refused_companyfacts_are_asked_for_again(store, sec, edgar):
    edgar.file(1, form="10-K")
    list_filings(store, sec, of(1))
    edgar.refusals = {"/api/": Reply(status=403)}
    assert acquire_companyfacts(store, sec, of(1)).counts == {"refused": 1}
    edgar.refusals = {}
    assert acquire_companyfacts(store, sec, of(1)).counts == {"fetched": 1}


def test_the_ticker_list_with_exchanges_will_do(store, sec, edgar):
    filing = edgar.file(7)
    listed = {"fields": ["cik", "name", "ticker", "exchange"], "data": [[7, "Acme", "ACME", None]]}
    edgar.files = {tickers.PATH: Reply(status=403), tickers.EXCHANGE_PATH: json.dumps(listed).encode()}
    list_filings(store, sec, of("acme"))
    assert column(store, "select accession from listings") == [filing.accession]


def test_an_empty_feed_does_not_show_that_nobody_filed(store, sec, edgar, monkeypatch):
    monkeypatch.setattr(list_checks, "FEED_REQUESTS", 0)
    edgar.feed_entries = []
    for cik in range(1, 7):
        edgar.file(cik)
    list_filings(store, sec, of(*range(1, 7)))
    edgar.file(3)
    assert list_filings(store, sec, of(*range(1, 7))).counts["changed"] == 1


def test_a_gap_in_following_all_filers_is_said(store, sec, edgar):
    edgar.file(1)
    edgar.refusals = {"/cgi-bin/": Reply(status=404)}
    assert "may be missing" in list_filings(store, sec, Scope(universes=("all",))).notices[0]


def test_a_list_whose_newest_filing_was_deleted_is_still_the_current_one(store, sec, edgar):
    deleted = edgar.file(1, accepted=LONG_AGO + timedelta(days=9))
    list_filings(store, sec, of(1))
    deleted.in_json, added = False, edgar.file(1)
    list_filings(store, sec, of(1))
    assert column(store, "select accession from listings") == [added.accession]


def test_revalidation_shows_what_the_sec_serves_now(store, sec, edgar):
    filing = edgar.file(1)
    for filing.text in ("One wording.", "Another wording.", "One wording."):
        backfill(store, sec, of(1), revalidate=True)
        assert filing.text in column(store, "select markdown from documents")[0]
