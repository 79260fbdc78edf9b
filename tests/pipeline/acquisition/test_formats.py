"""The calendar, and the SEC's file formats as they were recorded."""

import json
from datetime import UTC, date, datetime

import pytest

from edgar_assets.errors import BadReplyError
from edgar_assets.filings import decompress
from edgar_assets.pipeline.acquisition.inventory import import_submissions
from edgar_assets.sources.calendar import Calendar
from edgar_assets.sources.indexes import read_daily_index, read_feed
from edgar_assets.sources.submissions import read_submissions
from tests.pipeline.acquisition.steps import column, list_filings, of


@pytest.mark.parametrize(
    ("moment", "ends"),
    [
        ("2026-03-06T10:54Z", None),  # 05:54 on the Friday before daylight saving starts
        ("2026-03-06T10:55Z", "2026-03-07T04:00Z"),
        ("2026-03-07T03:30Z", "2026-03-07T04:00Z"),  # Saturday in UTC, and still Friday in Washington
        ("2026-03-08T15:00Z", None),
        ("2026-03-09T09:55Z", "2026-03-10T03:00Z"),
        ("2026-03-10T03:00Z", None),
        ("2026-10-30T09:55Z", "2026-10-31T03:00Z"),
        ("2026-11-02T09:55Z", None),
        ("2026-11-02T10:55Z", "2026-11-03T04:00Z"),
        ("2026-10-12T15:00Z", None),  # Columbus Day, when markets trade
        ("2026-04-03T15:00Z", "2026-04-04T03:00Z"),  # Good Friday, when they do not
        ("2026-07-03T15:00Z", None),  # Independence Day, observed
        ("2021-12-31T15:00Z", None),  # the next year's New Year's Day, observed
        ("2025-01-09T15:00Z", None),
        ("2026-08-05T15:00Z", None),  # from the settings
    ],
)
def test_the_hours_in_which_the_feed_is_watched(moment, ends):
    calendar = Calendar([date(2026, 8, 5)])
    assert calendar.polling_end(datetime.fromisoformat(moment)) == (ends and datetime.fromisoformat(ends))


def test_the_recorded_feed_has_a_row_for_each_party(corpus):
    pages = sorted((corpus / "api/edgar/feed").glob("sweep_start*.atom"))
    rows = [row for page in pages for row in read_feed(page.read_bytes())]
    assert len(rows) == 100 * len(pages)
    assert rows[1][:4] == ("0002063236-25-000004", 1673743, "4", date(2025, 12, 12))
    assert rows[1].updated == datetime(2025, 12, 12, 23, 2, 43, tzinfo=UTC)


def test_a_recorded_daily_index_is_read_whole_or_not_at_all(corpus):
    body = decompress((corpus / "api/edgar/index/master.20181231.idx.zst").read_bytes())
    rows = read_daily_index(body)
    assert len(rows) == body.count(b"|edgar/data/")
    assert rows[0][:4] == ("0001209191-18-064398", 1000228, "4", date(2018, 12, 31))
    with pytest.raises(BadReplyError):
        read_daily_index(body[:-20])


def test_every_recorded_submissions_file_is_listed_in_full(store, corpus):
    listed = set()
    for path in sorted((corpus / "api/edgar/submissions").glob("CIK*.json*")):
        if "headers" not in path.name:
            import_submissions(store, path.name, body := decompress(path.read_bytes()))
            document = json.loads(body)
            arrays = document["filings"]["recent"] if "filings" in document else document
            listed |= {(int(path.name[3:13]), accession) for accession in arrays["accessionNumber"]}
    assert set(store.query("select cik, accession from listings").iter_rows()) == listed
    apple = store.query("from companies where cik = 320193").row(0, named=True)
    assert (apple["ticker"], apple["sic"], apple["state"], apple["exchanges"]) == ("AAPL", "3571", "CA", ["Nasdaq"])
    assert "APPLE COMPUTER INC" in [each["name"] for each in apple["former_names"]]


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("2024-01-05T16:46:18.000Z", datetime(2024, 1, 5, 21, 46, 18, tzinfo=UTC)),
        ("2024-07-05T16:46:18.000Z", datetime(2024, 7, 5, 20, 46, 18, tzinfo=UTC)),
        ("1998-01-05T00:00:00.000Z", None),
        ("1998-01-05T05:00:00.000Z", None),
        ("", None),
    ],
)
def test_the_json_time_takes_the_later_reading_and_midnight_is_no_time(stamp, expected):
    page = {"accessionNumber": ["0000000001-24-000001"], "acceptanceDateTime": [stamp]}
    assert read_submissions(json.dumps(page).encode()).filings["accepted_by"].item() == expected


def test_a_recorded_page_is_fetched_for_a_filing_dated_after_its_stated_end(store, sec, edgar, corpus):
    for name in ("CIK0001318605.json", "CIK0001318605-submissions-001.json"):
        edgar.files[f"/submissions/{name}"] = decompress((corpus / f"api/edgar/submissions/{name}.zst").read_bytes())
    list_filings(store, sec, of(1318605, since=date(2018, 2, 12)))  # the main file says that the page ends on the 11th
    assert column(store, "select accession from listings where filing_date = '2018-02-12'")


def test_a_spelling_used_for_a_day_does_not_displace_the_name_of_the_time(store, corpus):
    path = corpus / "api/edgar/submissions/CIK0000320193.json.zst"
    import_submissions(store, path.name, decompress(path.read_bytes()))
    assert column(store, "select name from companies", as_of="1996-01-01") == ["APPLE COMPUTER INC"]
