import pytest

from edgar_assets.errors import TruncatedFilingError
from edgar_assets.filings import read_filing
from tests.filings.making import pdf, submission, uuencoded

REPORT = """<PAGE>   1
                              PART I
ITEM 1.  BUSINESS
- -----------------
     The  Company  mills  wheat in  three  states and sells  flour to  bakers
throughout the region.
ITEM 2.  PROPERTIES
     It owns its mills.

                                 1
<PAGE>   2
<TABLE>
<CAPTION>
                          1995       1994
<S>                     <C>        <C>
Sales...............    $1,200     $  950

Income before taxes
  and the effect of
  a change in
  accounting               (30)        12
</TABLE>

                                 2
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_old_text_filing(line_end):
    filing = read_filing(submission(("10-K", "", "", REPORT.replace("\n", line_end)), form="10-K", filed="19960301"))
    document = filing.documents[0]
    assert (document.format, document.filename, document.pages) == ("text", None, 2)
    assert document.markdown.split("\n\n", 5) == [
        "# PART I",
        "## ITEM 1. BUSINESS",
        "The Company mills wheat in three states and sells flour to bakers throughout the region.",
        "## ITEM 2. PROPERTIES",
        "It owns its mills.",
        "```\n                          1995       1994\nSales...............    $1,200     $  950\n\n"
        "Income before taxes\n  and the effect of\n  a change in\n  accounting               (30)        12\n```",
    ]
    assert [section.item for section in filing.sections if section.item] == ["1", "2"]


def test_a_title_with_no_blank_line_under_it_is_a_heading():
    text = read_filing(b"MARKET RISK\nThe Company hedges wheat prices with\nfutures.").documents[0].markdown
    assert text == "# MARKET RISK\n\nThe Company hedges wheat prices with futures."


def test_the_labels_of_a_financial_data_schedule_stay():
    text = (
        read_filing(b"<TABLE> <S> <C>\n<ARTICLE> 5\n<S>         <C>\n<CASH>      1,200\n</TABLE>").documents[0].markdown
    )
    assert "CASH        1,200" in text
    assert "<" not in text


def test_pdf_columns_are_read_one_after_the_other():
    corners = {"First": (50, 50), "Third": (320, 50), "Second": (50, 300), "Fourth": (320, 300)}
    data = pdf(
        *(((x, y, x + 220, y + 200), f"{word} " + "and so on " * 20 + "end.") for word, (x, y) in corners.items())
    )
    paragraphs = read_filing(data).documents[0].markdown.split("\n\n")
    assert [paragraph.split()[0] for paragraph in paragraphs] == ["First", "Second", "Third", "Fourth"]


def test_a_scan_says_that_it_has_no_text():
    document = read_filing(submission(("8-K", "scan.pdf", "", uuencoded(pdf(), b"PDF")))).documents[0]
    assert (document.markdown, document.chunks, document.number) == ("", [], None)
    assert "no text layer" in document.note


def test_a_cut_off_pdf_is_refused():
    with pytest.raises(TruncatedFilingError, match="PDF"):
        read_filing(pdf(((50, 50, 500, 200), "Words"))[:-200])


def test_real_pdfs_have_text(corpus):
    assert min(len(read_filing(path).documents[0].markdown) for path in corpus.glob("pdf/*")) > 500


def test_a_note_title_and_footnotes_need_no_blank_line_to_stand_apart():
    lines = [
        "Note 4 - Mill Purchase",
        "On January 28 the Company bought a mill in Kansas.",
        "(1) Also a director.",
        "(2) Retired in May.",
    ]
    text = "{}\n{}\n\n{}\n{}\n".format(*lines)
    assert read_filing(text.encode()).documents[0].markdown == "# " + "\n\n".join(lines)
