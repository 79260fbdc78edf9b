import io
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.errors import FilingError, LimitError, TruncatedFilingError
from edgar_assets.filings import check_submission, decompress, payload, read_filing, read_header
from edgar_assets.filings.records import Party
from tests.filings.making import pdf, submission, uuencoded

REPORT = ("8-K", "report.htm", "8-K", "<html><p>The mill reopened.</p></html>")
DISSEMINATED = """<SUBMISSION>
{marks}<ACCESSION-NUMBER>0000000007-24-000001
<TYPE>8-K
<PUBLIC-DOCUMENT-COUNT>9
<PERIOD>20240628
<ITEMS>2.02
<ITEMS>9.01
<FILING-DATE>20240701
<FILER>
<COMPANY-DATA>
<CONFORMED-NAME>LARKSPUR MILLS INC
<CIK>0000000007
<ASSIGNED-SIC>2040
<ORGANIZATION-NAME>
<FISCAL-YEAR-END>1231
</COMPANY-DATA>
</FILER>
<UNDERWRITER>
<NAME>FIRST
</UNDERWRITER>
<UNDERWRITER>
<NAME>SECOND
</UNDERWRITER>
<DOCUMENT>
<TYPE>EX-99.1
<SEQUENCE>1
</DOCUMENT>
</SUBMISSION>
"""


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_both_dialects_give_the_same_record(line_end):
    archived = read_header(submission(REPORT))
    disseminated = read_header(DISSEMINATED.format(marks="").replace("\n", line_end).encode())
    assert (archived.dialect, disseminated.dialect) == ("txt", "nc")
    assert replace(archived, dialect="nc", accepted_at=None, fields={}) == replace(disseminated, fields={})
    assert archived.parties == [Party(7, "LARKSPUR MILLS INC", "filer", "2040", None, "1231")]
    assert (archived.items, archived.period_end) == (["2.02", "9.01"], date(2024, 6, 28))
    assert archived.fields["filer"] == disseminated.fields["filer"]
    assert (
        archived.fields["underwriter"] == disseminated.fields["underwriter"] == [{"name": "FIRST"}, {"name": "SECOND"}]
    )


@pytest.mark.parametrize(
    ("accepted", "hour"), [("20240701163000", 20), ("20240102163000", 21), ("2024-07-01T16:30:00Z", 20)]
)
def test_acceptance_is_eastern_with_daylight_saving(accepted, hour):
    instant = read_header(submission(accepted=accepted)).accepted_at
    assert (instant.hour, instant.minute, instant.tzinfo) == (hour, 30, UTC)


def test_item_titles_take_the_numbers_of_their_year():
    assert read_header(submission(filed="20030701")).items == ["12", "7"]


def test_a_correction_has_a_header_and_no_documents():
    filing = read_filing(DISSEMINATED.format(marks="<CORRECTION>\n<TIMESTAMP>20240702:080000\n<DELETION>\n").encode())
    header = filing.header
    assert (header.is_correction, header.is_deletion, header.document_types) == (True, True, {1: "EX-99.1"})
    assert header.corrected_at == datetime(2024, 7, 2, 12, tzinfo=UTC)
    assert filing.documents == []


def test_a_corrected_header_restates_the_form_and_the_types():
    raw = submission(("EX-99", "a.htm", "", "<p>Letter</p>"), ("EX-13", "b.htm", "", "<p>Report</p>"))
    filing = read_filing(raw, header=replace(read_header(raw), form="6-K", document_types={2: "6-K"}))
    assert [(document.type, document.markdown) for document in filing.documents] == [
        ("6-K", "Report"),
        ("EX-99", "Letter"),
    ]


def test_a_submission_cut_anywhere_is_refused():
    raw = submission(REPORT, REPORT)
    check_submission(raw)  # although it declares nine documents
    for length in range(len(b"<SEC-DOCUMENT>"), len(raw) - 1):
        with pytest.raises(TruncatedFilingError, match="cut off"):
            check_submission(raw[:length])


def test_a_document_left_open_does_not_swallow_the_next():
    with pytest.raises(TruncatedFilingError, match="inside document 1"):
        read_filing(submission(REPORT, REPORT).replace(b"</TEXT>\n</DOCUMENT>\n", b"", 1))


def test_a_lone_document_is_no_submission():
    assert read_header(b"<html></html>").dialect == "document"
    with pytest.raises(FilingError, match="no SGML header"):
        check_submission(b"<html><p>Hello</p></html>")


def test_deep_header_blocks_are_refused():
    with pytest.raises(LimitError, match="nests"):
        read_header(b"<SUBMISSION>\n" + b"<A>\n" * 100 + b"</A>\n")


@given(st.binary(max_size=200) | st.binary(min_size=59, max_size=59))  # a line of 14 bytes starts with a dot
def test_uu_payloads_decode_to_the_exact_bytes(data):
    filing = read_filing(submission(REPORT, ("ZIP", "a.zip", "", uuencoded(data))))
    assert payload(filing, filing.documents[1]) == data


def test_only_the_filers_readable_documents_are_numbered():
    copy = uuencoded(pdf(((50, 50, 500, 200), "Earnings rose.")), b"PDF")
    filing = read_filing(
        submission(
            REPORT,
            ("GRAPHIC", "logo.jpg", "", uuencoded(b"\xff\xd8\xff\xe0 logo")),
            ("EX-99.1", "copy.pdf", "PRESS RELEASE", copy),
            ("EX-99.1", "release.htm", "Press release", "<html><p>Earnings rose.</p></html>"),
            ("EX-99.2", "slides.pdf", "SLIDES", copy),
            ("EX-101.SCH", "a.xsd", "", '<XBRL>\n<?xml version="1.0"?><xs:schema xmlns:xs="s"/>\n</XBRL>'),
            ("XML", "R1.htm", "IDEA: XBRL DOCUMENT", "<html><p>Cover page</p></html>"),
        )
    )
    assert [(each.format, each.number, each.sibling_of, bool(each.chunks)) for each in filing.documents] == [
        ("html", 0, None, True),
        ("graphic", None, None, False),
        ("pdf", None, 4, False),
        ("html", 1, None, True),
        ("pdf", 2, None, True),
        ("generated", None, None, False),
        ("generated", None, None, False),
    ]
    assert filing.documents[4].markdown == "Earnings rose."
    assert payload(filing, filing.documents[5]).startswith(b"<?xml")


def test_a_damaged_exhibit_costs_only_itself():
    filing = read_filing(submission(REPORT, ("EX-102", "a.xml", "", '<?xml version="1.0"?><a><b></a>')))
    assert filing.documents[0].markdown == "The mill reopened."
    assert "not well formed" in filing.documents[1].note


def test_real_submissions_read_whole(corpus):
    archives = 0
    for path in sorted(corpus.glob("submissions/*")):
        filing = read_filing(path)
        assert path.name.startswith(filing.header.accession)
        assert filing.header.form
        assert filing.header.company.cik
        assert ".corr" in path.name or filing.documents[0].chunks
        for document in filing.documents:
            assert "".join(chunk.text[chunk.prefix_length :] for chunk in document.chunks) == document.markdown
            assert "begin 644" not in document.markdown
            if document.format == "binary" and (data := payload(filing, document)).startswith(b"PK"):
                assert zipfile.ZipFile(io.BytesIO(data)).testzip() is None
                archives += 1
            if document.format == "pdf":
                filed = next(corpus.glob(f"pdf/{filing.header.accession}_{document.filename}*"))
                assert payload(filing, document) == decompress(filed.read_bytes())
    assert archives >= 19
