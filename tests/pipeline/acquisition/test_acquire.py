import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from edgar_assets.errors import SourceError, ThrottledError
from edgar_assets.pipeline.acquisition import acquire, daily_archives, fetching
from edgar_assets.pipeline.acquisition.acquire import acquire_filings
from edgar_assets.pipeline.acquisition.companyfacts import acquire_companyfacts
from edgar_assets.pipeline.acquisition.downloads import missing_filings
from edgar_assets.pipeline.acquisition.plan import RequestCounts, make_plan
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.corpus.intake import store_filing
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.repair import repair
from edgar_assets.store import Shards
from edgar_assets.store.raw import object_name
from edgar_assets.store.tables.corpus import RAW
from edgar_assets.store.verify import known_losses, verify
from tests.pipeline.acquisition.steps import backfill, column, list_filings, of, statuses
from tests.pipeline.stages import read
from tests.semantic.samples import accession, html, submission
from tests.stand_ins.edgar import FAULTS, LONG_AGO


def test_each_filing_costs_one_request_once(store, sec, edgar):
    shared, own, other_form = edgar.file(1, 2), edgar.file(2, form="10-K/A"), edgar.file(1, form="4")
    backfill(store, sec, of(1, 2))
    seq = store.ledger.seq()
    assert not acquire_filings(store, sec, of(1, 2)).counts
    assert (len(edgar.asked("/Archives/")), store.ledger.seq()) == (2, seq)
    assert statuses(store) == {
        shared.accession: "parsed",
        own.accession: "parsed",
        other_form.accession: "not_requested",
    }


def test_a_form_includes_the_other_labels_that_edgar_gives_it(store, sec, edgar):
    wanted = [edgar.file(1, form=form) for form in ("10-K405", "10-KT/A", "8-K12B")]
    edgar.file(1, form="NT 10-K")
    list_filings(store, sec, of(1))
    assert {each.accession for each in missing_filings(store, of(1))} == {each.accession for each in wanted}


def test_failures_with_one_cause_have_one_reason(store, sec, edgar):
    edgar.file(1), edgar.file(1)
    edgar.faults[".txt"].extend(["missing"] * 2)
    backfill(store, sec, of(1))
    assert column(store, "select distinct reason from coverage") == ["The SEC has no file at its address."]


def test_a_filing_with_two_parties_is_in_one_shard(store, sec, edgar):
    edgar.file(*range(1, 9))
    list_filings(store, sec, scope := of(*range(1, 9)))
    assert sum(len(missing_filings(store, scope, Shards(frozenset([n]), 4))) for n in range(4)) == 1


def test_two_runs_at_once_fetch_nothing_twice(store, sec, edgar):
    for _ in range(10):
        edgar.file(1)
    list_filings(store, sec, of(1))
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: acquire_filings(store, sec, of(1)), range(2)))
    assert len(edgar.asked(".txt")) == 10


def test_faults_lose_nothing(store, sec, edgar):
    for fault in FAULTS:
        edgar.faults[edgar.file(1).accession].append(fault)
    ((absent, reason),) = backfill(store, sec, of(1), parse=False).failures.items()
    assert store.query("select accession, reason from coverage where status = 'failed'").rows() == [(absent, reason)]
    assert not backfill(store, sec, of(1), parse=False).failures
    for filing in edgar.filings.values():
        (version,) = store.extracts.versions("edgar", "filing", [filing.accession])[filing.accession]
        assert store.raw.get(version.sha256) == filing.txt()


@pytest.mark.parametrize(("fault", "error"), [("empty", SourceError), ("throttle", ThrottledError)])
def test_an_outage_or_a_lasting_block_stops_the_run(store, sec, edgar, monkeypatch, fault, error):
    monkeypatch.setattr(fetching, "MAX_CONSECUTIVE_FAILURES", 3)
    monkeypatch.setattr(sec, "retries", replace(sec.retries, after_throttle=0.01))
    for _ in range(100):
        edgar.file(1)
    edgar.faults[".txt"].extend([fault] * 1000)
    with pytest.raises(error):
        backfill(store, sec, of(1))
    assert list(statuses(store).values()).count("not_fetched") > 50


def test_filings_are_parsed_while_others_are_fetched(store, sec, edgar, monkeypatch):
    monkeypatch.setattr(acquire, "FIRST_BATCH_SECONDS", 0)
    edgar.file(1), edgar.file(1)
    assert backfill(store, sec, of(1), parse=False).counts["parsed_meanwhile"] >= 1
    assert column(store, "select accession from filings")


def test_imported_bytes_are_never_fetched_but_a_lone_correction_is_not_enough(store, sec, edgar, tmp_path):
    imported, corrected, interrupted = edgar.file(1), edgar.file(1), edgar.file(1)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.nc").write_bytes(imported.nc())
    (tmp_path / "in/b.corr01").write_bytes(corrected.correction(LONG_AGO + timedelta(days=1)))
    import_files(store, [tmp_path / "in"])
    store_filing(store, interrupted.accession, interrupted.txt(), Hints())  # as a killed run leaves it
    backfill(store, sec, of(1))
    backfill(store, sec, of(1))
    assert [path[-24:-4] for path in edgar.asked(".txt")] == [corrected.accession]
    assert set(statuses(store).values()) == {"parsed"}


def test_revalidation_writes_only_what_changed(store, sec, edgar):
    _, revised = edgar.file(1), edgar.file(1, text="First wording.")
    backfill(store, sec, of(1))
    revised.text, revised.changed = "Second wording.", date(2024, 4, 1)
    edgar.hits.clear()
    assert backfill(store, sec, of(1), revalidate=True).counts == {"unchanged": 1, "revised": 1}
    assert sorted(hit.status for hit in edgar.hits if hit.path.endswith(".txt")) == [200, 304]
    assert column(store, "select accession from changes where change = 'revised'") == [revised.accession]
    text = " ".join(column(store, "select text from filing_chunks"))
    assert "Second wording" in text
    assert "First wording" not in text


def test_revalidation_brings_back_bytes_that_a_backup_left_out(store, sec, edgar):
    filing = edgar.file(1)
    backfill(store, sec, of(1), parse=False)
    sha256 = store.extracts.current("edgar", "filing", filing.accession).sha256
    Path(store.raw.locations(sha256)[0]).unlink()
    backfill(store, sec, of(1), parse=False, revalidate=True)
    assert store.raw.get(sha256) == filing.txt()


def test_a_crowded_day_comes_from_its_archive_with_corrections(store, sec, edgar, monkeypatch):
    monkeypatch.setattr(daily_archives, "MIN_FILINGS_FOR_ARCHIVE", 3)
    first, _, deleted = edgar.file(1), edgar.file(1), edgar.file(1)
    edgar.corrections[first.day].append(edgar.file(2).correction(LONG_AGO + timedelta(hours=3)))
    edgar.corrections[first.day].append(deleted.correction(LONG_AGO + timedelta(hours=3), deletes=True))
    backfill(store, sec, of(1))
    backfill(store, sec, of(1))
    assert edgar.asked("/Archives/") == ["/Archives/edgar/Feed/2024/QTR1/20240304.nc.tar.gz"]
    assert sorted(statuses(store).values()) == ["not_requested", "parsed", "parsed", "withdrawn"]
    # The JSON's 15:00Z was true here. Read as Eastern it is five hours late, and so never early.
    times = store.query("select filed_at, filed_at_source from filings order by 1").row(0)
    assert times == (datetime(2024, 3, 4, 20, tzinfo=UTC), "submissions_json")
    backfill(store, sec, of(1), revalidate=True)
    assert store.query("select filed_at, filed_at_source from filings order by 1").row(0) == (first.accepted, "header")


def test_a_plan_sends_and_writes_nothing_and_agrees_with_the_run(store, sec, edgar):
    edgar.company(1, "ACME")
    edgar.file(1, form="10-K")
    backfill(store, sec, of("ACME"), parse=False)
    edgar.file(1), edgar.file(1), edgar.file(1, form="4")
    list_filings(store, sec, of("ACME"))
    before = len(edgar.hits), store.ledger.seq()
    assert make_plan(store, of("acme")).filings == RequestCounts(reused=1, revalidated=0, fetched=2)
    assert make_plan(store, of("ACME"), revalidate=True).filings == RequestCounts(reused=0, revalidated=1, fetched=2)
    assert make_plan(store, of("ACME", 7)).unlisted_companies == 1
    assert (len(edgar.hits), store.ledger.seq()) == before
    assert acquire_filings(store, sec, of("ACME")).counts["fetched"] == 2


def test_a_lone_document_is_partial_until_a_run_has_its_submission(store, sec, edgar, tmp_path):
    body = submission(1, 1, {"8.01": ["See the release."]}, form="8-K", exhibits={"EX-99.1": ["Sales rose."]})
    filing = edgar.file(1, accession=accession(1, 1), raw=body)
    (tmp_path / "main.htm").write_text(html("See the release."))
    (tmp_path / "manifest.csv").write_text(f"path,cik,accession,form\nmain.htm,1,{filing.accession},8-K")
    import_files(store, [tmp_path / "main.htm"], tmp_path / "manifest.csv")
    read(store)
    assert statuses(store) == {filing.accession: "partial"}
    edgar.faults[filing.accession].append("missing")
    backfill(store, sec, of(1))
    assert (statuses(store), [unit.key for unit in store.ledger.failures(RAW)]) == (
        {filing.accession: "partial"},
        [filing.accession],
    )
    backfill(store, sec, of(1))
    assert (statuses(store), store.ledger.failures(RAW)) == ({filing.accession: "parsed"}, [])
    assert column(store, "select type from documents order by 1") == ["8-K", "EX-99.1"]


def test_after_a_repair_a_run_fetches_what_has_no_bytes_and_changes_no_filing(store, sec, edgar):
    filing = edgar.file(1, form="10-K")
    backfill(store, sec, of(1))
    acquire_companyfacts(store, sec, of(1))
    shutil.rmtree(store.home / "raw")
    repair(store)
    edgar.faults[filing.accession].append("missing")
    assert backfill(store, sec, of(1)).failures
    assert column(store, "select is_fetched from coverage where status = 'parsed'") == [False]
    assert (
        backfill(store, sec, of(1)).counts["fetched"] == acquire_companyfacts(store, sec, of(1)).counts["fetched"] == 1
    )
    assert (verify(store), known_losses(store), column(store, "select change from changes")) == ([], [], ["added"])


def test_a_lost_download_is_asked_for_though_the_one_that_it_replaced_is_held(store, sec, edgar):
    filing = edgar.file(1, text="First words.")
    backfill(store, sec, of(1))
    filing.text, filing.changed = "Second words.", date.max
    backfill(store, sec, of(1), revalidate=True)
    (store.home / object_name(hashlib.sha256(filing.txt()).hexdigest())).unlink()
    repair(store)
    assert backfill(store, sec, of(1)).counts["fetched"] == 1
    assert known_losses(store) == []


def test_a_filing_whose_bytes_are_lost_is_still_withdrawn(store, sec, edgar):
    kept, deleted = edgar.file(1), edgar.file(1)
    backfill(store, sec, of(1))
    shutil.rmtree(store.home / "raw")
    repair(store)
    edgar.by_company[1].remove(edgar.filings.pop(deleted.accession))
    backfill(store, sec, of(1))
    assert statuses(store) == {kept.accession: "parsed", deleted.accession: "withdrawn"}
