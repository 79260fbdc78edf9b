from dataclasses import replace
from unittest.mock import Mock

import pytest

from edgar_assets.demo.loopback import Reply
from edgar_assets.errors import ConfigurationError, MissingAtSourceError, SourceError, ThrottledError
from edgar_assets.settings import Settings
from edgar_assets.sources.archives import get_submission, submission_path
from edgar_assets.sources.sec import Sec
from tests.pipeline.acquisition.conftest import BRISK
from tests.stand_ins.edgar import FAULTS


@pytest.mark.parametrize("agent", [None, "Mozilla/5.0", "me @ home", "A a@example.com\nX-Other: 1"])
def test_no_request_is_sent_without_a_contact_address(store, edgar, agent):
    with pytest.raises(ConfigurationError, match="EDGAR_ASSETS_USER_AGENT"):
        Sec(store, Settings(user_agent=agent, **edgar.settings))
    assert not edgar.hits


@pytest.mark.parametrize("fault", sorted(FAULTS.keys() - {"missing"}))
def test_a_bad_reply_is_never_taken_for_the_filing(sec, store, edgar, fault):
    filing = edgar.file(1)
    edgar.faults[".txt"].append(fault)
    with Sec(store, retries=replace(BRISK, timeout=0.5 if fault == "stall" else 5)) as client:
        assert get_submission(client, 1, filing.accession).body == filing.txt()
    assert len(edgar.hits) >= 2


@pytest.mark.parametrize(("fault", "pause"), [("throttle", 0.5), ("throttle as 200", 0.5), ("429", 0.5), ("503", 0.3)])
def test_other_clients_keep_quiet_during_a_cool_down(sec, store, edgar, fault, pause):
    edgar.files["/page"] = b"text"
    edgar.faults["/page"].append(fault)
    with Sec(store, retries=replace(BRISK, attempts=1)) as first, pytest.raises(SourceError):
        first.get("/page", bytes)
    sec.get("/page", bytes, live=True)
    assert edgar.hits[1].at - edgar.hits[0].at >= pause


@pytest.mark.parametrize(
    ("name", "status", "error"),
    [
        ("403_missing_archive_file.xml", 403, MissingAtSourceError),
        ("404_unknown_cik.xml", 404, MissingAtSourceError),
        ("503_feed_past_end.html", 503, MissingAtSourceError),
        ("request_rate_threshold_exceeded.html", 403, ThrottledError),
        ("request_rate_threshold_exceeded_2.html", 200, ThrottledError),
        ("undeclared_user_agent.html", 403, ConfigurationError),
    ],
)
def test_recorded_errors_are_told_apart_by_their_bodies(store, edgar, corpus, name, status, error):
    edgar.files["/page"] = Reply((corpus / "api/edgar/errors" / name).read_bytes(), status)
    with Sec(store, retries=replace(BRISK, attempts=1)) as sec, pytest.raises(error):
        sec.get("/page", bytes, paging=True)


def test_a_filing_may_quote_an_error_page(sec, edgar):
    filing = edgar.file(1, text="Request Rate Threshold Exceeded by an Undeclared Automated Tool")
    assert get_submission(sec, 1, filing.accession).body == filing.txt()


def test_the_index_page_finds_a_filing_that_is_elsewhere(sec, edgar):
    filing = edgar.file(2)
    page = submission_path(1, filing.accession).replace(".txt", "-index.htm")
    edgar.files[page] = f'<a href="{submission_path(2, filing.accession)}">text</a>'.encode()
    assert get_submission(sec, 1, filing.accession).body == filing.txt()


def test_another_filing_at_the_address_is_refused(sec, edgar):
    filing, other = edgar.file(1), edgar.file(1)
    filing.raw = other.txt()
    with pytest.raises(SourceError, match="another filing"):
        get_submission(sec, 1, filing.accession)


def test_a_redirect_takes_its_own_slot(sec, edgar, monkeypatch):
    monkeypatch.setattr(sec.budget, "acquire", Mock(wraps=sec.budget.acquire))
    edgar.files |= {"/old": Reply(status=301, headers={"Location": "/new"}), "/new": b"text"}
    assert sec.get("/old", bytes).body == b"text"
    assert sec.budget.acquire.call_count == 2
