import pytest

from tests.filings.items.layouts import SIGNATURES, by_item, markers, prose, read, statements, table

MDA = [
    "### Overview", prose("OVERVIEW"),
    "### Liquidity and Capital Resources", prose("LIQUIDITY"),
    "#### Market Risk Management", prose("RATES"),
    "##### Currencies", prose("CURRENCIES"),
    "### Critical Estimates", prose("ESTIMATES"),
]  # fmt: skip
MDA_TITLE = "## Management's Discussion and Analysis of Financial Condition and Results of Operations"
ALL_MDA = ["OVERVIEW", "LIQUIDITY", "RATES", "CURRENCIES", "ESTIMATES"]
ALL_STATEMENTS = ["AUDIT", "POLICIES", "DEBT", "LEASES", "LAWSUITS", "SEGMENTS"]


def annual(legal=("None.",), mda=MDA, risk=("None.",), figures=None, after=SIGNATURES, exhibits=None):
    parts = [
        "# Item 1. Business", prose("BUSINESS"),
        "# Item 3. Legal Proceedings", *legal,
        "# Item 7. Management's Discussion and Analysis", *mda,
        "# Item 7A. Quantitative and Qualitative Disclosures About Market Risk", *risk,
        "# Item 8. Financial Statements", *(figures or statements()),
        "# Item 15. Exhibits", prose("EXHIBITS"),
        *after,
    ]  # fmt: skip
    return read("10-K", *parts, exhibits=exhibits)


@pytest.mark.parametrize(
    ("pointer", "expected"),
    [
        ("See Note 3 to the Consolidated Financial Statements.", ["LEASES", "LAWSUITS"]),
        ("See Item 8, “Note 3 — Commitments and Contingencies — Litigation.”", ["LAWSUITS"]),
        ("The text under the heading Litigation in Note 3 is incorporated herein by reference.", ["LAWSUITS"]),
        ("Refer to Notes 2 and 4 in Item 8.", ["DEBT", "SEGMENTS"]),
        ("See the Commitments and Contingencies note to the financial statements.", ["LEASES", "LAWSUITS"]),
        ("The information required by this Item is included in the notes in Item 8.", ["LAWSUITS"]),
        ("Note 2 to the financial statements provides information on our lawsuits.", ["DEBT"]),
        ("Our lawsuits are more fully explained in Note 2.", ["DEBT"]),
        ("See Note 19 to the financial statements of our parent, filed with its Form 8-K.", []),
    ],
)
def test_a_pointer_to_a_note_gives_that_note_alone(pointer, expected):
    items = by_item(annual(legal=[pointer]))
    assert items["3"].is_pointer
    assert pointer in items["3"].text
    assert markers(items["3"]) == expected
    assert markers(items["8"]) == ALL_STATEMENTS


@pytest.mark.parametrize(
    "words",
    [
        "As a smaller reporting company, as described in Item 10 of Regulation S-K, we leave this out.",
        "Our headquarters are located in Austin, Texas, under a lease that is described in Note 3.",
    ],
)
def test_a_short_answer_that_names_a_place_is_no_pointer(words):
    assert not by_item(annual(risk=[words]))["7A"].is_pointer


def test_an_item_that_speaks_for_itself_is_no_pointer():
    legal = by_item(annual(legal=[prose("SUITS", 4), "For more information, see Note 3."]))["3"]
    assert (legal.is_pointer, legal.targets) == (False, [])


@pytest.mark.parametrize(
    "pointer",
    [
        "See “Market Risk Management” in Item 7.",
        "Refer to the Market Risk Management section of Management's discussion and analysis.",
        "See Management's Discussion and Analysis — Liquidity and Capital Resources — Market Risk Management.",
        "Reference is made to the section entitled “Market Risks” in Item 7. Forward-looking statements may not hold.",
        "The information required by this item is included in Item 7.",
        "The disclosures are in the Market Risk Management section of Item 7.",
        "This is covered under Market Risk Management in Item 7.",
    ],
)
def test_a_pointer_into_the_mda_gives_that_part_alone(pointer):
    assert markers(by_item(annual(risk=[pointer]))["7A"]) == ["RATES", "CURRENCIES"]


def test_pointers_to_the_annual_report_resolve_to_their_parts_of_the_exhibit():
    where = "of the Annual Report to Shareholders is incorporated herein by reference."
    sections = annual(
        legal=[f"Note 3 {where}"],
        mda=[f"The discussion on pages 20 to 30 {where}"],
        risk=[f"“Market Risk Management” on page 25 {where}"],
        figures=[f"The report on pages 31 to 50 {where}"],
        exhibits={"EX-13": ["## To our owners", prose("LETTER"), MDA_TITLE, *MDA, *statements()]},
    )
    items = by_item(sections)
    assert [markers(items[n]) for n in ("3", "7", "7A", "8")] == [
        ["LEASES", "LAWSUITS"],
        ALL_MDA,
        ["RATES", "CURRENCIES"],
        ALL_STATEMENTS,
    ]
    assert {span.document for n in ("3", "7", "7A", "8") for span in items[n].targets} == {1}
    assert (sections[-1].kind, len(sections[-1].spans)) == ("exhibit", 1)


def test_the_pages_of_a_report_that_is_not_here_are_not_taken_from_the_form():
    pointer = "Refer to pages 1 through 2 of the Annual Report to Stockholders, incorporated herein by reference."
    mda = by_item(annual(mda=[pointer], after=["[page 1]", prose("SCHEDULE", 60), "[page 2]", *SIGNATURES]))["7"]
    assert (mda.is_pointer, mda.targets, markers(mda)) == (True, [], [])


@pytest.mark.parametrize(
    "figures",
    [
        ["The financial statements begin on page F-1."],
        ["See Item 15."],
        [table("Index | Page", *(f"Statement {n} of the company and its subsidiaries | F-{n}" for n in range(40)))],
    ],
    ids=["page", "item", "long index"],
)
@pytest.mark.parametrize("after", [SIGNATURES + statements(), statements() + SIGNATURES], ids=["after", "before"])
def test_financial_pages_at_the_back_belong_to_item_8(figures, after):
    sections = annual(legal=["See Note 2."], figures=figures, after=after)
    items = by_item(sections)
    assert (items["8"].is_pointer, markers(items["8"]), len(items["8"].spans)) == (True, ALL_STATEMENTS, 2)
    assert markers(items["15"]) == ["EXHIBITS"]
    assert markers(items["3"]) == ["DEBT"]
    assert [markers(section) for section in sections if section.kind == "signatures"] == [[]]


def test_a_bank_gives_page_ranges_of_the_report_bound_in_after_its_items():
    pages = ["[page 39]", "## Five-year summary", prose("SUMMARY"), "[page 40]", MDA_TITLE, *MDA[:4], "[page 41]"]
    pages += [*MDA[4:], "[page 42]", *statements(), "[page 43]", "## Glossary", prose("GLOSSARY"), "[page 44]"]
    sections = annual(
        mda=["It appears on pages 41–42. It should be read in conjunction with the statements, on page 43."],
        figures=["The Consolidated Financial Statements appear on page 43."],
        after=[*pages, *SIGNATURES],
    )
    assert markers(by_item(sections)["7"]) == ALL_MDA
    assert markers(by_item(sections)["8"]) == ALL_STATEMENTS


def test_a_quarterly_pointer_to_the_last_annual_report_is_not_followed():
    sections = read(
        "10-Q",
        *("# Item 1. Financial Statements", *statements(), "# Item 2. Management's Discussion", *MDA),
        *("# Item 3. Quantitative Disclosures", "See “Market Risk Management” in our Annual Report on Form 10-K."),
        *("# Item 1. Legal Proceedings", "See Note 2 in Part I, Item 1."),
    )
    assert [markers(section) for section in sections[2:]] == [[], ["DEBT"]]


def test_an_earnings_item_is_linked_to_its_press_release():
    item, exhibit = read(
        "8-K",
        "## Item 2.02 Results of Operations and Financial Condition",
        "On May 1 the company announced its results. A copy of the press release is furnished as Exhibit 99.1.",
        exhibits={"EX-99.1": [prose("RELEASE")]},
    )
    assert (item.targets, markers(item)) == (exhibit.spans, ["RELEASE"])


def test_a_financial_section_that_lists_its_own_contents_line_by_line():
    listing = [MDA_TITLE, "Overview 35", "## Notes to the Consolidated Financial Statements", "Note 1 Policies 71"]
    back = ["## Financial Table of Contents", *listing, prose("CAUTION"), MDA_TITLE, *MDA, *statements(), *SIGNATURES]
    pointer = ["The index to the discussion and the statements is presented in the Financial Table of Contents."]
    items = by_item(annual(mda=pointer, figures=pointer, after=back))
    assert markers(items["7"])[-5:] == ALL_MDA
    assert markers(items["8"]) == ALL_STATEMENTS


def test_the_schedule_of_a_parent_company_is_not_taken_for_a_missing_annual_report():
    schedule = ["## Schedule I: Condensed Financial Information of Registrant", *statements()[2:]]
    figures = ["The financial statements in the Annual Report to Shareholders are incorporated by reference."]
    item = by_item(annual(figures=figures, after=SIGNATURES + schedule))["8"]
    assert (item.is_pointer, markers(item)) == (True, [])


def test_a_long_preamble_does_not_hide_a_pointer_to_the_mda():
    mda = [prose("CAUTION", 14), "The discussion in Exhibit 13 is incorporated herein by reference."]
    item = by_item(annual(mda=mda, exhibits={"EX-13": [MDA_TITLE, *MDA, *statements()]}))["7"]
    assert (item.is_pointer, markers(item)) == (True, ["CAUTION", *ALL_MDA])


def test_statements_bound_in_after_item_9_belong_to_item_8():
    sections = read(
        "10-K",
        *("# Item 8. Financial Statements", table("Index | Page", "Income | 19", "Notes | 23")),
        *("# Item 9. Changes in and Disagreements with Accountants", "None.", *statements()),
        *("# Item 10. Directors", prose("BOARD")),
    )
    assert [markers(section) for section in sections] == [ALL_STATEMENTS, [], ["BOARD"]]


@pytest.mark.parametrize("label", ["({})", "{}.", "NOTE {} -"])
def test_notes_need_no_titles(label):
    notes = [f"{label.format(n)} {prose(word)}" for n, word in enumerate(["BASIS", "DEBT", "SUITS", "TAXES"], 1)]
    items = by_item(annual(legal=["See Note 3."], figures=[*statements()[:7], *notes]))
    assert markers(items["3"]) == ["SUITS"]


def test_of_a_sentence_that_cites_two_filings_only_this_one_is_followed():
    pointer = "See Note 2 of this Form 10-Q and Note 4 in our Annual Report on Form 10-K."
    sections = read("10-Q", "# Item 1. Financial Statements", *statements(), "# Item 1. Legal Proceedings", pointer)
    assert markers(sections[-1]) == ["DEBT"]


def test_what_follows_the_signatures_is_set_apart():
    sections = annual(after=[*SIGNATURES, "## Exhibit Index", prose("LIST")])
    assert [(section.kind, markers(section)) for section in sections[-2:]] == [("signatures", []), ("other", ["LIST"])]


def test_footnotes_under_a_table_of_the_mda_are_not_the_notes():
    mda = [MDA_TITLE, *MDA[:4], table("Sales | 2023", "Pumps | 1,200"), "#### Notes:", prose("FOOTNOTE"), *MDA[4:]]
    items = by_item(
        annual(mda=["See Exhibit 13."], figures=["See Exhibit 13."], exhibits={"EX-13": mda + statements()})
    )
    assert markers(items["7"]) == [*ALL_MDA[:2], "FOOTNOTE", *ALL_MDA[2:]]
    assert markers(items["8"]) == ALL_STATEMENTS


@pytest.mark.parametrize(
    "pointer", ["Please read Item 7.", "We discuss market risk in Item 7.", "Item 7 is responsive to this item."]
)
def test_a_pointer_to_the_mda_finds_market_risk_under_another_name(pointer):
    mda = ["### Overview", prose("OVERVIEW"), "### Derivative Financial Instruments", prose("SWAPS"), *MDA[-2:]]
    assert markers(by_item(annual(mda=mda, risk=[pointer]))["7A"]) == ["SWAPS"]


def test_a_banks_other_risks_do_not_carry_on_its_market_risk():
    mda = ["## Market Risk", prose("RATES"), "## Currency Risk", prose("EUROS"), "## Country Risk", prose("ABROAD")]
    assert markers(by_item(annual(mda=mda, risk=["See “Market Risk” in Item 7."]))["7A"]) == ["RATES", "EUROS"]
    all_risks = annual(mda=["## Risk Management", prose("POLICY"), *mda], risk=["See “Risk Management” in Item 7."])
    assert markers(by_item(all_risks)["7A"]) == ["POLICY", "RATES", "EUROS", "ABROAD"]


def test_only_the_last_title_of_a_path_is_meant():
    mda = ["## Review", prose("REVIEW"), "## Risk Management", prose("POLICY"), "### Funding", prose("FUNDS")]
    pointer = "See “Review – Risk Management – Funding” in Item 7. That section is incorporated by reference."
    assert markers(by_item(annual(mda=mda, risk=[pointer]))["7A"]) == ["FUNDS"]


def test_a_target_ends_with_the_pages_that_are_named():
    mda = ["[page 1]", "## Market Risk", prose("RATES"), "[page 2]", prose("MORE"), "[page 3]", prose("LATER")]
    assert markers(by_item(annual(mda=mda, risk=["See “Market Risk” on pages 2-3."]))["7A"]) == ["RATES", "MORE"]
    assert "LATER" in markers(by_item(annual(mda=mda, risk=["See “Market Risk” on page 2."]))["7A"])


def test_a_page_of_one_exhibit_is_not_taken_from_another():
    exhibits = {"EX-13.1": [prose("TABLE")], "EX-13.2": [MDA_TITLE, *MDA, "[page 2]"]}
    sections = annual(
        mda=["The discussion is filed as Exhibit 13.2."],
        legal=["Page 2 of the Annual Report is filed as Exhibit 13.1 and incorporated by reference."],
        exhibits=exhibits,
    )
    assert markers(by_item(sections)["3"]) == ["TABLE"]


def test_a_note_that_updates_the_last_annual_report_is_followed():
    pointer = "See Note 2, which supplements Note 4 to the financial statements in our Annual Report on Form 10-K."
    parts = "# Item 1. Financial Statements", *statements(), "# Part II", "# Item 1. Legal Proceedings", pointer
    assert markers(by_item(read("10-Q", *parts))["1"]) == ["DEBT"]


def test_a_table_of_figures_is_the_items_own_text():
    legal = "The suits are shown in the table as follows, by note:", table("Court | Claims", "Ohio | 12,000")
    assert not by_item(annual(legal=legal))["3"].is_pointer
