from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from edgar_assets.filings.strings import escape
from edgar_assets.spreadsheet import as_text
from edgar_assets.web import charts, formats
from edgar_assets.web.downloads import as_csv
from edgar_assets.web.links import slug
from edgar_assets.web.prose import Mark, highlighted, redline, to_html

PIECES = ["<b>", "</p>", "&lt;", '"', "| ", " |", "|---|", "\n", "\n\n", "```", "# ", "- ", "\\", "*", "a", "12", " "]
MARKDOWN = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
OUR_TAGS = {
    "p",
    "ul",
    "li",
    "pre",
    "div",
    "table",
    "tbody",
    "tr",
    "th",
    "td",
    "span",
    "mark",
    *(f"h{n}" for n in "23456"),
}
TABLE = "# Sales\n\n| Line | 2024 |\n|---|---|\n| Chips \\| boards | 1,200 |\n| Other | (30) |\n\n- One\n\n- Two"


@given(MARKDOWN, st.lists(st.tuples(st.integers(0, 80), st.integers(1, 20)), max_size=4))
def test_any_text_gives_only_our_tags_and_every_anchor(markdown, spans):
    anchors = [(min(start, len(markdown)), f"c{index}") for index, (start, _) in enumerate(spans)]
    page = LexborHTMLParser(to_html(markdown, anchors, [Mark(start, start + length) for start, length in spans]))
    assert {node.tag for node in page.css("body *")} <= OUR_TAGS
    assert sorted(node.id for node in page.css("[id]")) == [id for _, id in anchors]


@given(st.lists(st.sampled_from(["<b>", "&amp;", "\\", "*", "`", "](", "a", "."]), max_size=20).map("".join))
def test_a_paragraph_reads_as_it_was_filed(words):
    assert LexborHTMLParser(to_html("A " + escape(words))).body.text() == "A " + words


def test_tables_lists_anchors_and_overlapping_marks():
    row, figure = TABLE.index("| Other"), TABLE.index("1,200")
    page = LexborHTMLParser(
        to_html(TABLE, [(row, "c1")], [Mark(figure, figure + 5, "a"), Mark(figure, figure + 3, "b")])
    )
    assert [cell.text() for cell in page.css("td")] == ["Chips | boards", "1,200", "Other", "(30)"]
    assert [cell.text() for cell in page.css(".n")] == ["2024", "1,200", "(30)"]
    assert page.css_first("#c1").parent.text() == "Other"
    assert page.css_first("#a").text() == page.css_first("#b").text() == "1,200"
    assert (len(page.css("ul")), len(page.css("li"))) == (1, 2)


def test_snippets_and_redlines_escape_their_text():
    assert highlighted("a \\<b> | c", [(9, 10)]) == "a &lt;b&gt; · <mark>c</mark>"
    assert redline("we <may> fail", "we will fail") == "we <del>&lt;may&gt;</del> <ins>will</ins> fail"
    assert redline("We may fail.", "we may fail, or not.") == "we may fail, <ins>or not.</ins>"


@given(st.lists(st.integers(-(10**14), 10**14).map(lambda cents: cents / 100), min_size=1, max_size=12))
def test_every_bar_lies_inside_its_chart(values):
    points = [charts.Point(date(2000 + index, 12, 31), value, "FY") for index, value in enumerate(values)]
    shapes = LexborHTMLParser(charts.bars("Revenue", points, formats.compact, 365)).css("rect")
    boxes = [[float(shape.attributes[name]) for name in ("x", "y", "width", "height")] for shape in shapes]
    assert len(boxes) == len(values)
    assert all(0 <= x <= x + width <= 360 and 0 <= y <= y + height <= 180 for x, y, width, height in boxes)


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [
        (1.55e9, "USD", "$1.55B"),
        (999_900, "USD", "$1M"),
        (-2500, "EUR", "−2.5K EUR"),
        (0, "USD", "$0"),
        (None, None, "–"),
    ],
)
def test_money(value, currency, text):
    assert formats.money(value, currency) == text


@given(st.text(min_size=1))
def test_a_slug_is_one_harmless_segment(key):
    assert slug(key).replace("-", "").replace("_", "").isalnum()
    assert slug(key).isascii()
    assert slug(key) != slug(key + "/")


@given(st.text("=+-@\t 1,.a", min_size=1))
def test_csv_cells_are_escaped_as_everywhere_else(cell):
    written = as_csv(pl.DataFrame({"text": [cell], "names": [[cell]]}))
    assert pl.read_csv(written, infer_schema=False).row(0) == (as_text(cell), as_text(cell))
