from datetime import date
from decimal import Decimal

import pytest

from edgar_assets.errors import FilingError
from edgar_assets.filings.companyfacts import read_companyfacts

BODY = b"""{"cik": "0000000007", "facts": {"us-gaap": {"EarningsPerShareBasic": {"units": {"USD/shares": [
    {"start": "2020-01-01", "end": "2020-12-31", "val": 0.1, "accn": "a", "fy": 2022, "fp": null, "form": "10-K",
     "filed": "2023-02-01"},
    {"start": "2021-01-01", "end": "2021-12-31", "val": 12345678901234567.89, "accn": "a", "filed": "2023-02-01"}
]}}}}}"""


def test_values_are_exact_and_periods_come_from_dates():
    cik, _, (first, second) = read_companyfacts(b"\xef\xbb\xbf" + BODY)
    assert (cik, first.concept, first.unit) == (7, "us-gaap:EarningsPerShareBasic", "USD/shares")
    assert (first.period_start, first.period_end) == (date(2020, 1, 1), date(2020, 12, 31))
    assert (first.value, second.value) == (Decimal("0.1"), Decimal("12345678901234567.89"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (BODY[:150], "line 2"),
        (b'{"facts": {}}', "'cik'"),
        (b'{"cik": -1, "facts": {}}', "not a CIK"),
        (b'{"cik": 7, "facts": []}', "list"),
        (BODY.replace(b"2020-12-31", b"31/12/2020"), "31/12/2020"),
        (BODY.replace(b"0.1", b'"much"'), "'much' is not a number"),
        (b"[" * 100_000, "recursion"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_cause(body, cause):
    with pytest.raises(FilingError, match=cause):
        read_companyfacts(body)
