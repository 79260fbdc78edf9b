import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.errors import LimitError
from edgar_assets.filings import read_filing
from edgar_assets.filings.tables import convert
from tests.filings.making import grid, markdown, table


@pytest.mark.parametrize("values", [["5 years", "6.5 years"], ["None", "N/A"], ["3.5% - 4.2%", "1% to 2%"]])
def test_a_first_row_that_holds_no_plain_figure_is_still_data(values):
    rows = [["", "2024", "2023"], ["Assumption", *values], ["Volatility", "35.1%", "30.2%"]]
    assert grid(markdown(table(*rows))) == rows


def test_plain_years_complete_a_bold_header():
    rows = [["", "<b>Quarter</b>", "<b>Year</b>"], ["Segment", "2024", "2023"], ["Pumps", "1,200", "4,100"]]
    assert grid(markdown(table(*rows)))[0] == ["Segment", "Quarter 2024", "Year 2023"]


def test_fragments_join_their_figures_under_a_folded_header():
    text = markdown(
        table(
            ["", ("Year ended June 30,", 7)],
            ["(In millions)", ("2024", 3), "", ("2023", 3)],
            [("", 8)],
            ["Sales", "$", "1,200", "", "", "$", "(950", ")"],
            ["Margin", ("12", 2), "%", "", ("(3", 2), ")%"],
            ["Other<br>income", "", "—", "", "", "", "7", "<sup>(1)</sup>"],
        )
    )
    assert grid(text) == [
        ["(In millions)", "Year ended June 30, 2024", "Year ended June 30, 2023"],
        ["Sales", "$1,200", "$(950)"],
        ["Margin", "12%", "(3)%"],
        ["Other income", "—", "7 (1)"],
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["2025", "1,000"], ["2026", "2,000"]],
        [["10.1", "Lease of March 1, 2019", "2019"], ["10.2", "Plan", "2021"]],
        [["Maturity date", "June 1, 2030"], ["Principal", "$5,000"]],
    ],
)
def test_data_rows_with_years_stay_data_and_no_header_is_invented(rows):
    assert grid(markdown(table(*rows))) == [[""] * len(rows[0]), *rows]


def test_a_linked_exhibit_is_no_header():
    assert grid(markdown(table(["<u>10.1</u>", "<u>Lease</u>"], ["<u>10.2</u>", "<u>Plan</u>"])))[0] == ["", ""]


def test_symbols_that_head_columns_and_small_negatives_stand_alone():
    rows = [["", "2024", "$", "%"], ["Sales", "5", "(1)", "(2)"]]
    assert grid(markdown(table(*rows))) == rows


def test_a_second_header_starts_a_second_table():
    text = markdown(
        table(["", ("2024", 2)], ["", "Cost", "Value"], ["Bonds", "1", "2"], ["", ("2023", 2)], ["Bonds", "3", "4"])
    )
    assert [grid(part) for part in text.split("\n\n")] == [
        [["", "2024 Cost", "2024 Value"], ["Bonds", "1", "2"]],
        [["", "2023 Cost", "2023 Value"], ["Bonds", "3", "4"]],
    ]


def test_a_plain_row_of_other_years_starts_a_second_table():
    rows = [["Years ended", "2024", "2023"], ["Sales", "5", "6"], ["Years ended", "2022", "2021"], ["Sales", "7", "8"]]
    assert [grid(part) for part in markdown(table(*rows)).split("\n\n")] == [rows[:2], rows[2:]]


def test_a_date_that_reaches_back_over_the_labels_heads_its_figures():
    text = markdown(table([("March 31, 2024", 3), ("June 30, 2023", 2)], ["Sales", "$", "1,200", "$", "950"]))
    assert grid(text) == [["", "March 31, 2024", "June 30, 2023"], ["Sales", "$1,200", "$950"]]


@pytest.mark.parametrize(
    "header", [["2024", "Flour", "Feed", "Total"], ["Period", "Shares", "Price", "Left " * 20 + "over"]]
)
def test_plain_names_above_figures_are_a_header(header):
    rows = [header, ["April", "1,200", "$5", "900"]]
    assert grid(markdown(table(*rows))) == rows


def test_indented_lines_of_contents_are_not_folded_into_the_header():
    rows = [
        ["", "", "Page"],
        ["", "Balance sheets", "3"],
        ["", "Cash flow statements", "4"],
        ["Item 2.", "Review", "9"],
    ]
    linked = [[cell and f"<u>{cell}</u>" for cell in row] for row in rows]
    assert grid(markdown(table(*linked))) == rows


def test_row_spans_and_hidden_cells_shift_nothing():
    text = markdown(
        "<table><tr><th rowspan=2>Mill<th colspan=2>Tons<tr><th>2024<th>2023"
        '<tr><td>North<td style="display:none">9<td>1<td>2</table>'
    )
    assert grid(text) == [["Mill", "Tons 2024", "Tons 2023"], ["North", "1", "2"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (table(["<b>Item 2.</b>", "<b>Properties</b>"]), "# Item 2. Properties"),
        (table(["", "•", "Wheat"], ["", "•", "Rye"]), "- Wheat\n\n- Rye"),
        (table(["(1)", "Restated."], ["(2)", "Unaudited."]), "(1) Restated.\n\n(2) Unaudited."),
        (table(["<p>One.</p><p>Two.</p>"]), "One.\n\nTwo."),
        (
            table(["<p>Above.</p>" + table(["a|b", "1"], ["c", "2"]) + "<p>Below.</p>"]),
            "Above.\n\n|  |  |\n|---|---|\n| a\\|b | 1 |\n| c | 2 |\n\nBelow.",
        ),
    ],
)
def test_layout_tables_become_prose(body, expected):
    assert markdown(body) == expected


def test_huge_spans_and_sparse_grids_keep_their_text_in_bounded_space():
    assert grid(markdown(table([("a", 900_000_000), "1"], [("b", 900_000_000), "2"])))[1:] == [["a", "1"], ["b", "2"]]
    text = markdown(table(*([f"row{n}", ("", n + 1), f"{n}.5"] for n in range(900))))
    assert len(text) < 30_000
    assert "row899 899.5" in text


def test_a_table_of_sixty_thousand_rows_is_one_table():
    assert len(grid(markdown(table(["", "2024"], *([f"Loan {n}", f"{n}.5"] for n in range(60_000)))))) == 60_001


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(convert, "MAX_TABLE_CELLS", 3)
    with pytest.raises(LimitError, match="cells"):
        markdown(table(["a", "1"], ["b", "2"]))


FIGURE = st.tuples(st.integers(1000, 999_999), st.sampled_from(["plain", "wide", "dollar", "negative", "blank"]))


@given(
    st.integers(1, 5).flatmap(lambda n: st.lists(st.lists(FIGURE, min_size=n, max_size=n), min_size=1, max_size=8)),
    st.booleans(),
)
def test_every_figure_keeps_its_sign_and_its_year(figures, spacers):
    years, gap = [str(2024 - n) for n in range(len(figures[0]))], [""] * spacers
    rows, expected = [["", *(cell for year in years for cell in [*gap, (year, 3)])]], []
    for number, line in enumerate([*figures, [(1000, "plain")] * len(years)]):
        rows.append([f"Line {number}"])
        expected.append([f"Line {number}"])
        for value, shape in line:
            cells, shown = {
                "plain": (["", f"{value:,}", ""], f"{value:,}"),
                "wide": ([(f"{value:,}", 2), ""], f"{value:,}"),
                "dollar": (["$", f"{value:,}", ""], f"${value:,}"),
                "negative": (["$", f"({value:,}", ")"], f"$({value:,})"),
                "blank": ([("", 3)], ""),
            }[shape]
            rows[-1] += [*gap, *cells]
            expected[-1].append(shown)
    assert grid(markdown(table(*rows))) == [["", *years], *expected]


@given(st.lists(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3), st.booleans()), max_size=6), max_size=8))
def test_any_spans_give_a_rectangle_with_every_number(rows):
    numbers, body = [], ""
    for row in rows:
        body += "<tr>"
        for colspan, rowspan, is_filled in row:
            numbers += [f"{1000 + len(numbers):,}"] * is_filled
            body += f"<td colspan={colspan} rowspan={rowspan}>{numbers[-1] if is_filled else ''}"
    text = markdown(f"<table>{body}</table>")
    assert set(re.findall(r"\d,\d+", text)) == set(numbers)
    assert all(len({len(row) for row in grid(block)}) <= 1 for block in text.split("\n\n"))


def test_real_tables_keep_every_figure_of_an_independent_conversion(corpus):
    paths = sorted(corpus.glob("labels/tables/*.html*"))
    for path in paths:
        expected = re.sub(r"\]\(\S*\)", "", path.with_name(path.name.split(".")[0] + ".expected.md").read_text())
        ours = read_filing(path).documents[0].markdown.replace(",", "")
        assert set(re.findall(r"\d{4,}", expected.replace(",", ""))) <= set(re.findall(r"\d{4,}", ours)), path.name
    assert paths


@pytest.mark.parametrize(
    ("above", "heading"),
    [
        ([["", "December", "December"], ["", "31,", "30,"], ["", "2024", "2023"]], "December 31, 2024"),
        ([["", "(1)", "(2)"], ["", "2024", "2023"]], "(1) 2024"),
        ([["Income data", "Successor", "Predecessor"], ["For the year", "2024", "2023"]], "Successor 2024"),
        ([["Item", "Dec. 31, 2024", "Dec. 31, 2023"], ["Revenues:"], ["Flour:"], ["Retail:"]], "Dec. 31, 2024"),
    ],
)
def test_years_reach_the_header_past_small_numbers_and_row_labels(above, heading):
    rows = grid(markdown(table(*above, ["Sales", "1,200", "1,100"], ["Cost", "700", "600"])))
    assert (rows[0][1], rows[-2]) == (heading, ["Sales", "1,200", "1,100"])


def test_a_huge_table_gives_what_a_small_one_would(monkeypatch):
    html = table(["", ("2024", 3)], *([f"Mill {number}", "$", f"({number}", ")"] for number in range(50)))
    small = markdown(html)
    monkeypatch.setattr(convert, "_HUGE", 10)
    assert markdown(html) == small
