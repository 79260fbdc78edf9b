import csv
import io
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.errors import InputError
from edgar_assets.user_csv import SEPARATORS, read_sheet

COLUMNS = {"name": ("company",), "value": ()}


def values(*cells):
    return read_sheet(("name\tvalue\n" + "".join(f"x\t{cell}\n" for cell in cells)).encode(), COLUMNS)


@given(
    st.lists(st.tuples(st.text('xyé,;|" ', min_size=1).map(lambda text: f"a{text}z"), st.integers().map(str))),
    st.sampled_from(SEPARATORS),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["Name of the report"], []], [["Value"], ["", ""]]]),
)
def test_how_a_file_was_saved_does_not_change_its_rows(rows, separator, encoding, line_end, title):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(
        [*title, [" COMPANY ", "Value"], *rows, []]
    )
    sheet = read_sheet(text.getvalue().encode(encoding), COLUMNS)
    assert [(row["name"], row["value"]) for row in sheet.rows] == rows


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="column value"):
        read_sheet(b"name,other\na,b\n", COLUMNS, required=["value"])


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-04", "2024-03-14"),
        ("3/4/2024", "3/14/2024"),
        ("04.03.2024", "14.03.24"),
        ("4-Mar-24", "March 14, 2024"),
        ("20240304", "2024-03-14 00:00:00"),
    ],
)
def test_the_column_settles_how_its_dates_are_written(cells):
    assert values(*cells, "").dates("value") == [date(2024, 3, 4), date(2024, 3, 14), None]


@pytest.mark.parametrize("cells", [("03/04/2024",), ("March 2024",), ("14/03/2024", "03/14/2024"), ("45355",)])
def test_a_date_is_never_guessed(cells):
    with pytest.raises(InputError, match="line"):
        values(*cells).dates("value")


@pytest.mark.parametrize("cells", [("1,234", "-0.5"), ("1.234", "-0,5"), ("$1 234", "(0.50)")])
def test_the_column_settles_its_decimal_mark(cells):
    assert values(*cells, "N/A").numbers("value") == [1234, Decimal("-0.5"), None]


def test_a_number_is_never_guessed():
    with pytest.raises(InputError, match=r"could be 1234 or 1\.234"):
        values("1,234").numbers("value")
