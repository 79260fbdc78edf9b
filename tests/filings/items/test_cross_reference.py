import pytest

from edgar_assets.filings.blocks import Link
from tests.filings.items.layouts import by_item, layout_of, markers, prose, read, read_layouts, statements, table

REPORT = [
    "Annual report", "[page 1]",
    "# About us", prose("ABOUT"), "[page 2]",
    "# Management's Discussion and Analysis", prose("RESULTS"), "[page 3]",
    prose("CASH"), "## Market Risk", prose("RATES"), "[page 4]",
    prose("ESTIMATES"), "# Risk Factors", prose("RISKS"), "[page 5]",
    prose("THREATS"), "# Properties", prose("PLANTS"), "[page 6]",
    "# Our people", prose("PEOPLE"), "[page 7]",
    *statements()[:6], "[page 8]", *statements()[6:], "[page 9]",
]  # fmt: skip
ROWS = [
    "1. | Business | 2, 7",
    "1A. | Risk Factors | 5-6",
    "1B. | Unresolved Staff Comments | Not applicable",
    "2. | Properties | 6",
    "7. | Management's Discussion and Analysis | 3–5",
    "7A. | Quantitative and Qualitative Disclosures About Market Risk | 4",
    "8. | Financial Statements and Supplementary Data | Pages 8-9",
]
LABELLED = [f"Item {row}" for row in ROWS]


@pytest.mark.parametrize(
    "index",
    [
        [table(" |  | Page", *LABELLED)],
        [table(" |  | Page", *LABELLED[:4]), "Part II", table(" |  | Page", *LABELLED[4:])],
        [table("Item |  | Page", *ROWS)],
        [table(" |  | Page", "Item 1. | Business: | ", " | General | Page 2", " | People | Page 7", *LABELLED[1:])],
        [table("Page |  | ", *("{2} | ITEM {0} | {1}".format(*row.split(" | ")) for row in ROWS))],
    ],
    ids=["one table", "two tables", "bare numbers", "sub-entries", "pages first"],
)
def test_an_index_maps_items_to_pages_and_titles_trim_them(index):
    items = by_item(read("10-K", *REPORT, "# Cross-reference index", *index))
    assert {item: markers(items[item]) for item in ("1", "1A", "2", "7", "7A")} == {
        "1": ["ABOUT", "PEOPLE"],
        "1A": ["RISKS", "THREATS"],
        "2": ["PLANTS"],
        "7": ["RESULTS", "CASH", "RATES", "ESTIMATES"],
        "7A": ["RATES"],
    }
    assert len(items["1"].spans) == 2
    assert (items["7A"].spans, items["7A"].method) == ([], "cross_reference")
    assert "Not applicable" in items["1B"].text


def test_an_index_with_no_printed_pages_falls_back_on_titles():
    report = [part for part in REPORT if not part.startswith("[page")]
    items = by_item(read("10-K", "# Business", *report, "# Controls and Procedures", table(" |  | ", *LABELLED)))
    assert (markers(items["1A"]), items["1A"].method) == (["RISKS", "THREATS"], "title")


def test_an_index_that_leads_nowhere_leaves_the_report_whole():
    (section,) = read("10-K", prose("TEXT"), table(" |  | Page", *LABELLED))
    assert section.method == "unsegmented"


def test_a_contents_page_finds_items_whose_headings_have_no_number():
    contents = table(" | Page", "Item 1. Business | 2", "Item 1A. Risk Factors | 3", "Item 2. Properties | 3")
    body = "## Item 1. Business", prose("ABOUT"), "[page 2]", "## Risk Factors", prose("RISKS"), "## Item 2. Properties"
    items = by_item(read("10-K", contents, "[page 1]", *body, prose("PLANTS"), "[page 3]"))
    assert (markers(items["1"]), markers(items["1A"]), items["1A"].method) == (["ABOUT"], ["RISKS"], "contents")


def test_a_link_that_is_shifted_by_one_gives_way_to_the_title():
    contents = table(" | ", "Item 1. Business | ", "Item 1A. Risk Factors | ", "Item 2. Properties | ")
    body = "## Item 1. Business", prose("ABOUT"), "## Risk Factors", prose("RISKS"), "## Item 2. Properties"
    layout = layout_of(contents, *body, prose("PLANTS"))
    layout.anchors["risks"] = layout.markdown.index("## Item 2")
    layout.links.append(Link(layout.markdown.index("| Item 1A"), "risks"))
    items = by_item(read_layouts("10-K", {"10-K": layout}))
    assert [markers(items[number]) for number in ("1", "1A", "2")] == [["ABOUT"], ["RISKS"], ["PLANTS"]]


def test_a_bank_puts_its_mda_first_and_numbers_only_its_short_items():
    contents = table(
        " |  | Page",
        *("Item 1. | Financial Statements | ", " | Consolidated statements of income for the quarter | 6"),
        *("Item 2. | Management's Discussion and Analysis | ", " | Highlights | 2", " | Estimates | 4"),
        *("Item 3. | Quantitative and Qualitative Disclosures | 3", "Item 4. | Controls and Procedures | 7"),
    )
    sections = read(
        "10-Q",
        *(contents, "[page 1]", "## Highlights", prose("RESULTS"), "[page 2]", "## Market Risk", prose("RATES")),
        *("[page 3]", "## Estimates", prose("ESTIMATES"), "[page 4]", "[page 5]", *statements()[2:9], "[page 6]"),
        *("## Item 4. Controls and Procedures", prose("CONTROLS"), "[page 7]"),
    )
    assert {item: markers(section) for item, section in by_item(sections).items()} == {
        "1": ["POLICIES"],
        "2": ["RESULTS", "RATES", "ESTIMATES"],
        "3": ["RATES"],
        "4": ["CONTROLS"],
    }


@pytest.mark.parametrize(
    "contents",
    [
        [],
        ["Business", "Risk Factors", "Properties", "Management's Discussion and Analysis", "Exhibits"],
        [table(" | Part | Item | Page", *(f"{row.split(' | ')[1]} | I | {row.split('.')[0]} | 2" for row in ROWS))],
    ],
    ids=["no contents", "titles only", "numbers in a column"],
)
def test_a_report_may_use_the_titles_and_never_the_word_item(contents):
    sections = read(
        "10-K",
        *(*contents, "[page 1]", "# Business", prose("ABOUT"), "# Risk Factors", prose("RISKS")),
        *("# Management's Discussion and Analysis", prose("RESULTS"), "## Other Information", prose("MORE")),
        *("# Properties", prose("PLANTS"), "[page 2]"),
    )
    assert {item: markers(section) for item, section in by_item(sections).items()} == {
        "1": ["ABOUT"],
        "1A": ["RISKS"],
        "7": ["RESULTS", "MORE"],
        "2": ["PLANTS"],
    }


def test_an_index_may_give_some_items_only_their_first_page():
    rows = [row.replace("5-6", "5") for row in LABELLED if "Properties" not in row]
    items = by_item(read("10-K", *REPORT, table(" |  | Page", *rows)))
    assert markers(items["1A"]) == ["RISKS", "THREATS"]


def test_first_pages_find_a_business_under_any_title_and_lawsuits_inside_the_notes():
    rows = [row.partition(",")[0].partition("-")[0].partition("–")[0] for row in LABELLED]
    items = by_item(read("10-K", *REPORT, table(" |  | Page", *rows[:4], "Item 3. | Legal Proceedings | 9", *rows[4:])))
    assert (markers(items["1"]), markers(items["3"])) == (["ABOUT"], ["LAWSUITS"])
    assert markers(items["8"])[-2:] == ["LAWSUITS", "SEGMENTS"]


def test_one_entry_for_all_of_part_one_leaves_its_items_to_their_titles():
    entries = (
        "Items 1, 2, 3 and 4 | Financial Statements | 2",
        "Item 1. | Legal Proceedings | 3",
        "Item 6. | Exhibits | 3",
    )
    sections = read(
        "10-Q",
        *(table(" |  | Page", *entries), "[page 1]", "# Management's Discussion and Analysis", prose("RESULTS")),
        *(*statements()[2:9], "# Disclosure Controls and Procedures", prose("CONTROLS"), "[page 2]"),
        *("# Part II", "# Item 6. Exhibits", "None.", "[page 3]"),
    )
    assert [markers(by_item(sections)[item]) for item in "124"] == [["POLICIES"], ["RESULTS"], ["CONTROLS"]]


def test_titles_in_capitals_may_open_their_paragraphs():
    titles = "MANAGEMENT'S DISCUSSION AND ANALYSIS.", "RISK FACTORS.", "PROPERTIES."
    parts = [f"**{title}** {prose(word)}" for title, word in zip(titles, ("RESULTS", "RISKS", "PLANTS"), strict=True)]
    items = by_item(read("10-K", *parts))
    assert [markers(items[item]) for item in ("7", "1A", "2")] == [["RESULTS"], ["RISKS"], ["PLANTS"]]


def test_titles_of_a_later_part_are_items_however_small_they_are_set():
    sections = read(
        "10-Q",
        *(*statements(), "# Management's Discussion and Analysis", prose("RESULTS"), "# Part II"),
        *("##### Legal Proceedings", prose("SUITS"), "##### Risk Factors", prose("RISKS")),
    )
    part_two = [section for section in sections if section.part == "II"]
    assert [markers(section) for section in part_two] == [["SUITS"], ["RISKS"]]
    assert markers(by_item(sections)["2"]) == ["RESULTS"]
