from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.filings.items.layouts import SIGNATURES, by_item, markers, prose, read, statements, table

BODY = [
    "# PART I",
    "## Item 1. Business", prose("BUSINESS"),
    "## Item 1A. Risk Factors", prose("RISKS"),
    "## Item 2. Properties", prose("PLANTS"),
    "## Item 3. Legal Proceedings", prose("SUITS"),
]  # fmt: skip
EXPECTED = {"1": ["BUSINESS"], "1A": ["RISKS"], "2": ["PLANTS"], "3": ["SUITS"]}
ENTRIES = ["Item 1. Business", "Item 1A. Risk Factors", "Item 2. Properties", "Item 3. Legal Proceedings"]


def contents_of(sections):
    return {item: markers(section) for item, section in by_item(sections).items()}


@pytest.mark.parametrize(
    "contents",
    [
        [table(" | Page", *(f"{entry} | {page}" for page, entry in enumerate(ENTRIES, 3)))],
        [f"{entry} {page}" for page, entry in enumerate(ENTRIES, 3)],
        [f"## {entry}" for entry in ENTRIES],
        ["```\nPage\n" + "".join(f"{entry} ...... {page}\n" for page, entry in enumerate(ENTRIES, 3)) + "```"],
        [table(" | Page", *(f"{entry} | 3" for entry in ENTRIES if "1A" not in entry))],
    ],
    ids=["table", "lines", "headings without pages", "fixed width", "one left out"],
)
@pytest.mark.parametrize("between", [[], [prose("CAUTION")]], ids=["then body", "then prose"])
def test_a_contents_page_starts_no_section(contents, between):
    sections = read("10-K", "Annual report", *contents, *between, *BODY)
    assert contents_of(sections) == EXPECTED
    assert sections[0].kind == "cover"
    assert "Item 3. Legal" in sections[0].text


@pytest.mark.parametrize(
    "heading",
    [
        ["Item 1A: Risk Factors"],
        ["ITEM 1A - RISK FACTORS"],
        ["Item 1A—Risk Factors"],
        ["Item 1A Risk Factors"],
        ["Item1A.Risk Factors"],
        ["Item 1.A. Risk Factors"],
        ["Item 1(a). Risk Factors"],
        ["ITEM 1a. RISK FACTORS"],
        ["ITEM IA. RISK FACTORS"],
        ["## Item 1A.", "## Risk Factors"],
        ["Part I, Item 1A. Risk Factors"],
        ["## 1A. Risk Factors"],
        ["Item (1A) Risk Factors"],
        [table(" | ", "Item 1A. | Risk Factors", "Summary | ")],
    ],
    ids=str,
)
def test_headings_are_written_in_many_ways(heading):
    assert contents_of(read("10-K", *BODY[:3], *heading, *BODY[4:])) == EXPECTED


@pytest.mark.parametrize("heading", ["Item (2) Properties", "ITEM II - PROPERTIES", "Item Two: Properties"])
def test_numbers_are_written_in_many_ways(heading):
    assert contents_of(read("10-K", *BODY[:5], heading, *BODY[6:])) == EXPECTED


def test_a_numbered_note_is_no_heading():
    sections = read("10-K", *BODY, "Item (4) Charge for the settlement", prose("NOTE"))
    assert contents_of(sections) == EXPECTED | {"3": ["SUITS", "NOTE"]}


@pytest.mark.parametrize(("number", "year"), [("5", 2001), ("8.01", 2005)])
def test_the_agenda_of_a_meeting_stays_in_its_item_of_an_8k(number, year):
    agenda = ["Item 1. Election of directors", prose("BOARD"), "Item 2. Auditors", prose("AUDIT")]
    sections = read("8-K", f"## Item {number} Other Events", *agenda, filed=date(year, 5, 1))
    assert contents_of(sections) == {number: ["BOARD", "AUDIT"]}


def test_the_text_may_follow_on_the_line_of_the_heading():
    assert contents_of(read("10-K", *BODY[:5], "Item 2. Properties. " + prose("PLANTS"), *BODY[7:])) == EXPECTED


@pytest.mark.parametrize(
    "reference",
    [
        ["Item 2 of this report lists our plants."],
        ["Item 1A, “Risk Factors,” lists what can go wrong."],
        ["Item 1A. Risk Factors of this Annual Report contains more."],
        ["Our sales depend on the weather and on much else, all of which we describe in", "Item 1A. Risk Factors."],
        ["- Item 1A. Risk Factors"],
        ["“Item 1A. Risk Factors”"],
        ["## “Item 1A. Risk Factors”"],
        ["Item Two. The tenant pays the rent"],
        ["Item 3. Legal Proceedings"],
    ],
    ids=str,
)
def test_a_reference_neither_starts_nor_ends_a_section(reference):
    body = [part.lstrip("# ") for part in BODY]
    sections = read("10-K", *body[:3], *reference, prose("MORE"), *body[3:])
    assert contents_of(sections) == EXPECTED | {"1": ["BUSINESS", "MORE"]}


def test_a_label_repeated_on_each_page_starts_nothing():
    parts = [*BODY[:3], "PART I", "Item 1", prose("MORE"), "## Item 1. Business (continued)", prose("YET")]
    sections = read("10-K", *parts, "PART I", "Item 1, 1A", prose("LAST"), *BODY[3:])
    assert contents_of(sections) == EXPECTED | {"1": ["BUSINESS", "MORE", "YET", "LAST"]}


@pytest.mark.parametrize(
    "heading",
    [
        ["## Items 1 and 2. Business and Properties"],
        ["ITEMS 1. & 2. BUSINESS AND PROPERTIES"],
        ["## Item 1. Business and Item 2. Properties"],
        ["## Item 1. and Item 2. Business and Properties"],
        ["## Item 1. Business", "## Item 2. Properties"],
    ],
    ids=str,
)
def test_a_combined_heading_gives_one_text_to_each_item(heading):
    items = by_item(read("10-K", *heading, prose("WELLS"), *BODY[3:5], *BODY[7:]))
    assert markers(items["1"]) == markers(items["2"]) == ["WELLS"]
    assert (items["1"].combined_with, items["2"].combined_with) == (None, items["1"].index)
    assert items["1"].method == items["2"].method == "combined_heading"
    assert markers(items["1A"]) == ["RISKS"]


def test_a_range_of_items_covers_those_between():
    items = by_item(read("10-K", *BODY, "## Items 10 through 13", "These are set forth in the proxy statement."))
    assert [item for item, section in items.items() if section.is_pointer] == ["10", "11", "12", "13"]


def test_an_item_out_of_order_is_still_found():
    assert contents_of(read("10-K", *BODY[:3], *BODY[5:], *BODY[3:5])) == EXPECTED


def test_an_item_of_the_filers_own_making_ends_the_one_before():
    sections = read("10-K", *BODY, "## Item 3A. Executive Officers", prose("OFFICERS"))
    assert contents_of(sections) == EXPECTED
    assert (sections[-1].kind, markers(sections[-1])) == ("other", ["OFFICERS"])


@pytest.mark.parametrize(
    ("form", "year", "number", "topic"),
    [
        ("10-K405", 1999, "14", "exhibits"),
        ("10-K", 2003, "14", "controls"),
        ("10-K/A", 2010, "14", "accountant_fees"),
        ("10-K", 2005, "4", "shareholder_votes"),
        ("10-KT", 2020, "4", "mine_safety"),
        ("10-K", 2024, "1C", "cybersecurity"),
        ("10KSB", 2005, "6", "mda"),
        ("20-F", 1999, "9", "mda"),
        ("20-F", 2020, "5", "mda"),
        ("8-K", 1999, "5", "other_events"),
        ("8-K", 2020, "2.02", "earnings"),
    ],
)
def test_a_number_means_what_it_did_in_its_year(form, year, number, topic):
    sections = read(form, f"## Item {number}.", prose("TEXT"), filed=date(year, 3, 1))
    assert by_item(sections)[number].topic == topic


def test_the_title_outweighs_the_date():
    sections = read("10-K", "## Item 14. Exhibits and Reports on Form 8-K", prose("TEXT"), filed=date(2005, 3, 1))
    assert (sections[0].part, sections[0].topic) == ("IV", "exhibits")


@pytest.mark.parametrize("part_two", [["# PART II. OTHER INFORMATION"], []], ids=["with Part", "without"])
def test_a_quarterly_report_is_keyed_by_part(part_two):
    sections = read(
        "10-Q",
        *("## Item 1. Financial Statements", prose("FIGURES"), "## Item 2. Management's Discussion", prose("MDA")),
        *part_two,
        *("## Item 1. Legal Proceedings", prose("SUITS"), "## Item 2. Share Buybacks", prose("BUYBACKS")),
        *("Item 7. Management's Discussion and Analysis", prose("STRAY")),
    )
    assert [(s.part, s.item, markers(s)[0]) for s in sections if s.item] == [
        ("I", "1", "FIGURES"),
        ("I", "2", "MDA"),
        ("II", "1", "SUITS"),
        ("II", "2", "BUYBACKS"),
    ]


def test_a_quarterly_report_may_open_with_its_statements():
    cover, first, _ = read("10-Q", "Quarterly report", *statements(), "## Item 2. Management's Discussion", prose("A"))
    assert (cover.text, first.part, first.item, first.method) == ("Quarterly report", "I", "1", "position")


@pytest.mark.parametrize("signatures", [SIGNATURES, SIGNATURES[1:]], ids=["with heading", "without"])
def test_a_current_report_keeps_subheadings_in_and_signatures_out(signatures):
    sections = read(
        "8-K",
        *("## Item 7.01 Regulation FD Disclosure", "## Outlook", prose("OUTLOOK")),
        *("## Item 2.02 Results of Operations and Financial Condition", prose("RESULTS")),
        *signatures,
        exhibits={"EX-99.1": [prose("RELEASE")]},
    )
    assert [(s.kind, s.item, markers(s)) for s in sections] == [
        ("item", "7.01", ["OUTLOOK"]),
        ("item", "2.02", ["RESULTS", "RELEASE"]),
        ("signatures", None, []),
        ("exhibit", None, ["RELEASE"]),
    ]


def test_the_subitems_of_a_foreign_report_stay_in_their_item():
    sections = read(
        "20-F",
        *("## Item 4. Information on the Company", "### Item 4.A History", prose("HISTORY")),
        *("### Item 4.B Business Overview", prose("OVERVIEW"), "## Item 4A. Unresolved Staff Comments", prose("NONE")),
    )
    assert contents_of(sections) == {"4": ["HISTORY", "OVERVIEW"], "4A": ["NONE"]}


@pytest.mark.parametrize(("form", "method"), [("10-K", "unsegmented"), ("S-1", "no_item_list")])
def test_a_filing_with_no_items_is_one_section_that_says_why(form, method):
    (section,) = read(form, "# Letter", prose("TEXT"))
    assert (section.kind, section.item, section.method, markers(section)) == ("full_document", None, method, ["TEXT"])


pieces = st.sampled_from(
    [
        *BODY, *ENTRIES, *SIGNATURES, *statements(), "[page 1]", "[page 2]", "[page F-1]", "# PART II", "Item 8.",
        "## Item 8. Financial Statements", "## Item 7. Management's Discussion", "## Management's Discussion",
        "## Items 1 and 2", "## Item 15. Exhibits", "Item 2.02", "See Note 3.", "See pages 1 through 2.",
        table(" | Page", *(f"{entry} | 1-2" for entry in ENTRIES)), "## Risk Factors", "## Properties",
    ]
)  # fmt: skip


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["10-K", "10-Q", "8-K", "20-F"]), st.lists(pieces, max_size=40))
def test_every_character_has_exactly_one_home(form, parts):
    sections = read(form, "Cover", *parts, exhibits={"EX-13": statements()})
    homes = sorted(span for section in sections if section.combined_with is None for span in section.spans)
    assert [section.index for section in sections] == list(range(len(sections)))
    assert all(span.start < span.end for span in homes)
    assert all(a.end == b.start for a, b in pairwise(homes) if a.document == b.document)


def test_a_distinctive_title_outweighs_a_wrong_number():
    parts = (
        "## Item 7. Management's Discussion",
        prose("MDA"),
        "## Item 7. Quantitative and Qualitative",
        prose("RATES"),
    )
    assert contents_of(read("10-K", *parts)) == {"7": ["MDA"], "7A": ["RATES"]}


def test_the_items_of_an_agenda_or_of_a_current_report_are_not_the_forms():
    sections = read(
        "10-Q",
        *("# PART II", "## Item 1. Legal Proceedings", prose("SUITS"), "## Item 4. Submission of Matters to a Vote"),
        *("## Item 2. Ratification of Auditors", prose("AUDITORS"), "## Item 5. Shareholder Proposal", prose("VOTES")),
        *("## Item 5.02 Departure of Directors", prose("DEPARTURE")),
    )
    assert contents_of(sections) == {"1": ["SUITS"], "4": ["AUDITORS", "VOTES", "DEPARTURE"]}


def test_a_page_that_lists_the_next_part_does_not_swallow_a_short_item():
    part = ["## Item 5. Market for Equity", "## Item 6. Reserved", "## Item 7. Management's Discussion"]
    rest = [block for heading in part for block in (heading, prose("TEXT"))]
    items = by_item(read("10-K", *BODY, "## Item 4. Mine Safety Disclosures", "Not applicable.", *part, *rest))
    assert "Not applicable." in items["4"].text
    assert markers(items["5"]) == ["TEXT"]


def test_a_heading_left_on_the_end_of_a_paragraph_is_found():
    parts = *BODY[:4], prose("RISKS") + " ITEM 2. PROPERTIES", *BODY[6:]
    assert contents_of(read("10-K", *parts)) == EXPECTED


def test_a_subheading_with_an_items_title_leaves_its_text_at_home():
    items = by_item(read("10-K", *BODY[:3], "### Risk Factors", prose("RISKS"), "### Staff", prose("STAFF"), *BODY[5:]))
    assert (markers(items["1"]), markers(items["1A"])) == (["BUSINESS", "RISKS", "STAFF"], ["RISKS"])
    assert (items["1A"].spans, items["1A"].method) == ([], "title")


@pytest.mark.parametrize("header_first", [True, False])
def test_a_page_header_does_not_displace_the_heading_that_it_repeats(header_first):
    header, heading = ["[page 1]", "## Item 1A. Risk Factors"], ["**Item 1A. Risk Factors.** " + prose("RISKS")]
    middle = [*header, prose("MORE"), *heading] if header_first else [prose("MORE"), *heading, *header, "Text."]
    assert contents_of(read("10-K", *BODY[:3], *middle, *BODY[5:])) == EXPECTED | {"1": ["BUSINESS", "MORE"]}


@pytest.mark.parametrize(
    "heading",
    ["Item 1ARisk Factors", "ITEM 1ARISK FACTORS", "12BItem 1A. Risks", "Back to Table of Contents Item 1A. Risks"],
)
def test_a_heading_survives_what_is_glued_to_it(heading):
    assert contents_of(read("10-K", *BODY[:3], f"## {heading}", *BODY[4:])) == EXPECTED


def test_a_long_title_alone_may_end_in_other_words():
    title = "## Market for the Registrant's Common Equity, Related Stockholder Matters and Issuer Purchases of Stock"
    assert contents_of(read("10-K", *BODY, "# PART II", title, prose("STOCK"))) == EXPECTED | {"5": ["STOCK"]}


def test_items_repeated_for_each_registrant_keep_their_own_text():
    first, second = "## Item 1. Financial Statements", "## Item 2. Management's Discussion and Analysis"
    parent, subsidiary = [first, prose("A"), second, prose("B")], [first, prose("C"), second, prose("D")]
    sections = read("10-Q", *parent, *subsidiary, "## Item 4. Controls and Procedures", prose("E"))
    assert contents_of(sections) == {"1": ["A", "C"], "2": ["B", "D"], "4": ["E"]}
