"""Corrections and deletions reach an ordinary run through the company's list."""

from datetime import timedelta

from edgar_assets.demo.loopback import Reply
from edgar_assets.sources.sec import Sec
from tests.pipeline.acquisition.steps import backfill, column, of, statuses
from tests.stand_ins.edgar import ACCESS_DENIED, LONG_AGO


def test_a_corrected_header_is_fetched_once(store, sec, edgar):
    corrected, _ = edgar.file(1, form="10-K"), edgar.file(1)
    backfill(store, sec, of(1))
    corrected.form = "10-K/A"
    edgar.hits.clear()
    assert backfill(store, sec, of(1)).counts == {"revised": 1}
    assert not backfill(store, sec, of(1)).counts
    assert [path[-24:-4] for path in edgar.asked(".txt")] == [corrected.accession]
    assert column(store, "select form from filings order by accession") == ["10-K/A", "8-K"]


def test_a_filing_is_withdrawn_only_while_it_is_neither_listed_nor_served(store, sec, edgar):
    deleted, unlisted, _ = edgar.file(1), edgar.file(1), edgar.file(1)
    backfill(store, sec, of(1))
    deleted.in_json = unlisted.in_json = False
    edgar.refusals[deleted.accession] = ACCESS_DENIED
    assert backfill(store, sec, of(1)).counts == {"withdrawn": 1, "unchanged": 1}
    assert not backfill(store, sec, of(1)).counts
    assert (statuses(store)[deleted.accession], statuses(store)[unlisted.accession]) == ("withdrawn", "parsed")
    assert column(store, "select accession from changes where change = 'withdrawn'") == [deleted.accession]

    deleted.in_json, edgar.refusals = True, {}
    backfill(store, sec, of(1))
    assert set(statuses(store).values()) == {"parsed"}


def test_a_list_that_always_differed_from_the_header_costs_no_request(store, sec, edgar):
    odd = edgar.file(1)
    odd.raw = odd.txt().replace(b"TYPE:\t8-K", b"TYPE:\t8-K/A")
    backfill(store, sec, of(1))
    edgar.file(1, accepted=LONG_AGO + timedelta(days=1))
    assert backfill(store, sec, of(1)).counts == {"fetched": 1}


def test_a_list_that_differs_from_an_unchanged_filing_costs_one_request_in_all(store, sec, edgar):
    odd = edgar.file(1, form="10-K")
    backfill(store, sec, of(1))
    odd.raw, odd.form = odd.txt(), "10-K/A"
    assert backfill(store, sec, of(1)).counts == {"unchanged": 1}
    edgar.file(1)
    assert backfill(store, sec, of(1)).counts == {"fetched": 1}
    assert column(store, "select change from changes") == ["added", "added"]


def test_a_filing_comes_back_when_the_list_is_again_what_it_was(store, sec, edgar):
    filing, _ = edgar.file(1), edgar.file(1)
    backfill(store, sec, of(1))
    filing.in_json, edgar.refusals[filing.accession] = False, ACCESS_DENIED
    assert backfill(store, sec, of(1)).counts == {"withdrawn": 1}
    filing.in_json, edgar.refusals = True, {}
    backfill(store, sec, of(1))
    assert set(statuses(store).values()) == {"parsed"}
    assert not backfill(store, sec, of(1)).counts


def test_neither_a_refusal_nor_another_host_withdraws_a_filing(store, sec, edgar):
    filing, _ = edgar.file(1), edgar.file(1)
    backfill(store, sec, of(1))
    filing.in_json, edgar.refusals[filing.accession] = False, Reply(b"<html>Access Denied</html>", 403)
    assert filing.accession in backfill(store, sec, of(1)).failures
    edgar.refusals = {}
    with Sec(store, store.settings.model_copy(update={"sec_url": f"{edgar.address}/mistyped"})) as astray:
        assert filing.accession in backfill(store, astray, of(1)).failures
    assert set(statuses(store).values()) == {"parsed"}


def test_a_filing_that_moves_to_another_company_follows(store, sec, edgar):
    moved, *_ = edgar.file(1), edgar.file(1), edgar.file(2), edgar.file(2, 1)
    backfill(store, sec, of(1, 2))
    moved.ciks, moved.changed = (2,), moved.day + timedelta(days=1)
    edgar.by_company[1].remove(moved)
    edgar.by_company[2].append(moved)
    assert backfill(store, sec, of(1, 2)).counts == {"revised": 1}
    assert column(store, f"select cik from filings where accession = '{moved.accession}'") == [2]
    assert not backfill(store, sec, of(1, 2)).counts
    assert not backfill(store, sec, of(2)).counts
