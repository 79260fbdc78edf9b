"""From a filing's bytes to its rows of ticker_statements."""

import pytest

from edgar_assets.filings import read_filing
from edgar_assets.pipeline.corpus.identity import Hints, identify
from edgar_assets.pipeline.corpus.rows import corpus_rows
from edgar_assets.store.tables.tickers import TICKER_STATEMENTS
from tests.filings.making import page, submission

COVER = {
    "EntityRegistrantName": "Larkspur Mills, Inc.",
    "EntityCentralIndexKey": "0000000007",
    "EntityFilerCategory": "Large Accelerated Filer",
}
NAMESPACES = (
    'xmlns:xbrli="http://www.xbrl.org/2003/instance" xmlns:link="http://www.xbrl.org/2003/linkbase" '
    'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dei="http://xbrl.sec.gov/dei/2014-01-31"'
)
CONTEXT = (
    '<xbrli:context id="c"><xbrli:entity><xbrli:identifier scheme="http://www.sec.gov/CIK">7</xbrli:identifier>'
    "</xbrli:entity><xbrli:period><xbrli:instant>2017-12-31</xbrli:instant></xbrli:period></xbrli:context>"
)


def stated(raw, **hints):
    filing = read_filing(raw)
    rows = corpus_rows(filing, identify("a", filing.header, Hints(**hints)), "", 1)[TICKER_STATEMENTS]
    return [(row["cik"], row["source"], row["ticker"]) for row in rows.to_pylist()]


def with_xbrl(prefix, **changes):
    facts = "".join(f'<dei:{name} contextRef="c">{text}</dei:{name}>' for name, text in (COVER | changes).items())
    instance = f"<xbrli:xbrl {NAMESPACES}>{CONTEXT}{facts}</xbrli:xbrl>"
    return submission(
        ("10-Q", "a.htm", "10-Q", page("<p>A quarter.</p>")),
        ("EX-101.INS", f"{prefix}-20171231.xml", "XBRL", instance),
        ("EX-101.SCH", f"{prefix}-20171231.xsd", "XBRL", "<schema/>"),
        form="10-Q",
    )


def test_xbrl_file_names_give_a_ticker():
    assert stated(with_xbrl("lark")) == [(7, "xbrl_name", "LARK")]


def test_a_lone_inline_document_names_its_schema():
    facts = "".join(f'<ix:nonNumeric name="dei:{k}" contextRef="c">{v}</ix:nonNumeric>' for k, v in COVER.items())
    raw = (
        f'<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" {NAMESPACES}><body><ix:header><ix:references>'
        '<link:schemaRef xlink:type="simple" xlink:href="l-20171231.xsd"/></ix:references>'
        f"<ix:resources>{CONTEXT}</ix:resources></ix:header><p>{facts}</p></body></html>"
    )
    assert stated(raw.encode()) == [(7, "xbrl_name", "L")]


@pytest.mark.parametrize(
    ("prefix", "changes"),
    [
        ("larkspur", {}),
        ("ck0000000007", {}),
        ("agent", {}),
        ("lark", {"EntityFilerCategory": "Non-accelerated Filer"}),
        ("lark", {"EntityCentralIndexKey": "0000000008"}),
        ("lark", {"TradingSymbol": "None"}),
        ("lark", {"NoTradingSymbolFlag": "true"}),
    ],
)
def test_a_prefix_that_may_be_no_ticker_or_anothers_gives_none(prefix, changes):
    assert stated(with_xbrl(prefix, **changes)) == []


def test_the_symbol_on_a_form_4_is_the_issuers_even_with_no_trades():
    form = b"""<?xml version="1.0"?><ownershipDocument><documentType>4</documentType>
        <issuer><issuerCik>7</issuerCik><issuerTradingSymbol>nyse: lm.a</issuerTradingSymbol></issuer>
        <reportingOwner><rptOwnerCik>99</rptOwnerCik></reportingOwner></ownershipDocument>"""
    assert stated(form) == stated(form, cik=99) == [(7, "insider_form", "LM-A")]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("submissions/0000930413-08-001093.txt", ("item_5", "TWFH")),
        ("submissions/0001225208-20-008176.txt", ("insider_form", "BBY")),
        ("xml/xbrl/UNP_10-K_2012/unp-20121231.xml", ("xbrl_name", "UNP")),
    ],
)
def test_real_filings(corpus, path, expected):
    (found,) = corpus.glob(f"{path}*")
    assert [row[1:] for row in stated(found)] == [expected]
