import codecs
import contextlib
import gzip
import json
import random
from datetime import date

import pytest
import zstandard
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.cli import main
from edgar_assets.errors import FilingError, InputError, LimitError, TruncatedFilingError
from edgar_assets.filings import decode_text, decompress, read_filing
from tests.filings.making import page, submission, table

QUARTERLY = page(
    "<p><b>FORM 10-Q</b></p><p>For the quarterly period ended March 31, 2009</p><p><b>Société Larkspur</b></p>"
    "<p>(Exact name of registrant as specified in its charter)</p><p><b>PART I</b></p>"
    "<p><b>Item 1. Financial Statements</b></p>" + table(["", "2009"], ["Sales", "1,200"]) + "<p><b>PART II</b></p>"
    "<p><b>Item 1. Legal Proceedings</b></p><p>The “mill” case — settled.</p>"
)


def test_a_lone_document_is_described_by_its_cover(tmp_path):
    (path := tmp_path / "report.htm.gz").write_bytes(gzip.compress(QUARTERLY))
    filing = read_filing(str(path))
    header = filing.header
    assert (header.dialect, header.form, header.period_end) == ("document", "10-Q", date(2009, 3, 31))
    assert (header.company.name, header.company.cik, filing.documents[0].filename) == (
        "Société Larkspur",
        None,
        "report.htm",
    )
    assert read_filing(QUARTERLY, form="10-q/a").header.form == "10-Q/A"


def test_an_exhibit_that_mentions_a_form_is_not_that_form():
    assert read_filing(page("<p>See our Form 10-K for the year ended May 31, 2020.</p>")).header.form is None


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_encodings_give_the_same_markdown(encoding):
    assert (
        read_filing(QUARTERLY.decode().encode(encoding)).documents[0].markdown
        == read_filing(QUARTERLY).documents[0].markdown
    )


@given(st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufeff+")))
def test_utf8_always_reads_as_utf8(text):
    assert decode_text(text.encode()) == text


@given(st.lists(st.sampled_from(["é", "“", "”", "—", "§", "€", "ñ", "½", "word", "12"])))
def test_windows_1252_survives(pieces):
    assert decode_text(" ".join(pieces).encode("cp1252")) == " ".join(pieces)


def test_a_byte_that_windows_1252_lacks_costs_no_punctuation():
    raw = "<p>The mill’s “best” years: 1998–99</p>".encode("cp1252") + b"<p>\x9d</p>"
    assert read_filing(raw).documents[0].markdown == "The mill’s “best” years: 1998–99"


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]), st.binary(max_size=40))
def test_any_bytes_decode(mark, data):
    assert decode_text(mark + data) != "None"


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_decompression_is_whole_and_bounded(compress):
    data = random.Random(0).randbytes(20_000)
    assert decompress(compress(data) + compress(b"more")) == data + b"more"
    with pytest.raises(TruncatedFilingError, match="cut off"):
        decompress(compress(data)[:-9])
    with pytest.raises(LimitError, match="1,000 bytes"):
        decompress(compress(bytes(5_000_000)), limit=1000)
    with pytest.raises(FilingError, match="damaged"):
        decompress(compress(data)[:4] + b"\xff" * 50)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (random.Random(1).randbytes(3000), "binary data"),
        (b"PK\x03\x04rest", "ZIP"),
        (b'{"cik": 7}', "JSON"),
        (b"cik,name\n7,Larkspur\n8,Aster\n", "CSV"),
        (b"<html><title>SEC.gov | Request Rate Threshold Exceeded</title></html>", "too many requests"),
        (b'<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>', "NoSuchKey"),
        (b'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Cut</p>', "cut off"),
        (b"<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n<html>", "cut off"),
        (b"-----BEGIN PRIVACY-ENHANCED MESSAGE-----\nProc", "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_filing_is_refused_by_name(data, cause):
    with pytest.raises(FilingError, match=cause):
        read_filing(data)


def test_recorded_error_pages_are_refused(corpus):
    for path in [*corpus.glob("api/edgar/errors/*ml"), *corpus.glob("api/edgar/filing_index/*.htm*")]:
        with pytest.raises(FilingError, match="not a filing"):
            read_filing(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.htm"):
        read_filing(tmp_path / "gone.htm")


@given(st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=6)), min_size=1, max_size=6))
def test_damage_gives_a_filing_or_a_typed_error(edits):
    data = bytearray(submission(("10-Q", "a.htm", "", QUARTERLY), form="10-Q"))
    for at, length, replacement in edits:
        data[at : at + length] = replacement
    with contextlib.suppress(FilingError):
        assert read_filing(bytes(data)).raw == data


def test_real_documents_name_their_form_and_period(corpus):
    paths = sorted(corpus.glob("documents/*_10-[KQ]_*"))[::6]
    for path in paths:
        filing = read_filing(path)
        _, form, year = path.name.split("_")
        assert (filing.header.form, filing.header.period_end.year) == (form, int(year[:4])), path.name
        assert not [fact for fact in filing.facts if fact.problem], path.name
    assert paths


def convert(*arguments, data=QUARTERLY):
    return CliRunner().invoke(main, ["convert", "-", *arguments], input=data)


def test_convert_prints_markdown_items_and_chunks():
    assert convert().stdout == read_filing(QUARTERLY).documents[0].markdown + "\n"
    assert convert("--item", "ii-1").stdout.endswith("The “mill” case — settled.\n")
    items = json.loads(convert("--to", "items").stdout)
    assert [(row["part"], row["item"]) for row in items if row["item"]] == [("I", "1"), ("II", "1")]
    (chunk,) = json.loads(convert("--to", "chunks", "--item", "I-1").stdout)
    assert "| Sales | 1,200 |" in chunk["text"]


@pytest.mark.parametrize("item", ["Part II, Item 1.", "legal_proceedings", "Legal Proceedings"])
def test_convert_takes_an_item_as_people_write_it(item):
    assert convert("--item", item).stdout == convert("--item", "II-1").stdout != ""


def test_convert_says_when_an_item_points_out_of_the_file():
    data = page("<p>FORM 10-K</p><p><b>Item 11. Executive Compensation</b></p><p>See the proxy statement.</p>")
    assert "only points" in convert("--item", "11", data=data).stderr
    assert convert("--item", "II-1").stderr == ""


def test_convert_prints_exact_facts(corpus):
    result = convert(
        "--to", "facts", "--format", "csv", data=(corpus / "documents/AAPL_10-Q_2023.htm.zst").read_bytes()
    )
    assert "us-gaap:Assets,,2023-07-01,335038000000,USD,-6" in result.stdout


def test_convert_says_when_it_left_exhibits_out():
    data = submission(("8-K", "a.htm", "", "<p>Report</p>"), ("EX-99", "b.htm", "", "<p>Release</p>"))
    assert (convert(data=data).stdout, "--all" in convert(data=data).stderr) == ("Report\n", True)
    assert convert("--all", data=data).stdout == "Report\n\n---\n\nRelease\n"


@pytest.mark.parametrize(("item", "message"), [("1", "I-1 or II-1"), ("7", "no Item 7")])
def test_convert_explains_an_item_that_it_cannot_give(item, message):
    result = convert("--item", item)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
