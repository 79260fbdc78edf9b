from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgar_assets.filings import read_filing
from tests.filings.making import page, submission

RESOURCES = """
<xbrli:context id="year"><xbrli:period>
 <xbrli:startDate>2024-01-01</xbrli:startDate><xbrli:endDate>2024-12-31</xbrli:endDate></xbrli:period></xbrli:context>
<xbrli:context id="part"><xbrli:entity><xbrli:segment>
 <xbrldi:explicitMember dimension="srt:SegmentAxis">lm:FlourMember</xbrldi:explicitMember>
 <xbrldi:typedMember dimension="lm:MillAxis"><lm:Mill> 7 </lm:Mill></xbrldi:typedMember></xbrli:segment></xbrli:entity>
 <xbrli:period><xbrli:instant>2025-01-01T00:00:00</xbrli:instant></xbrli:period></xbrli:context>
<xbrli:unit id="u1"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit>
<xbrli:unit id="u2"><xbrli:divide><xbrli:unitNumerator><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unitNumerator>
 <xbrli:unitDenominator><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unitDenominator></xbrli:divide></xbrli:unit>
"""
INSTANCE = f"""<?xml version="1.0"?><xbrli:xbrl xmlns:xbrli="i" xmlns:xbrldi="d" xmlns:lm="l"
 xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<lm:Sales contextRef="part" unitRef="u2" decimals="2">-1.50</lm:Sales>
<lm:Claims contextRef="year" unitRef="u1" xsi:nil="true"/>
<lm:Policy contextRef="year">&lt;p&gt;First &amp;amp;&lt;/p&gt;&lt;p&gt;second&lt;/p&gt;</lm:Policy>
{RESOURCES}</xbrli:xbrl>"""


def inline(body, hidden=""):
    header = f"<ix:header><ix:hidden>{hidden}</ix:hidden><ix:resources>{RESOURCES}</ix:resources></ix:header>"
    return page(f'<div style="display:none">{header}</div>{body}')


def number(shown, attributes="", context="year", unit="u1"):
    return (
        f'<ix:nonFraction name="lm:Sales" contextRef="{context}" unitRef="{unit}" {attributes}>{shown}</ix:nonFraction>'
    )


def fact(body):
    return read_filing(inline(f"<p>{body}</p>")).facts[0]


@pytest.mark.parametrize(
    ("shown", "attributes", "value"),
    [
        ("1,234.5", 'format="ixt:num-dot-decimal" scale="6" sign="-" decimals="-5"', "-1234500000"),
        ("1,234", "format='ixt:numdotdecimal' scale='3'", "1234000"),
        ("21.3", 'scale="-2"', "0.213"),
        ("<span>1</span><b>2</b>", 'decimals="-6"', "12"),
        ("1.234,56", 'format="ixt:num-comma-decimal"', "1234.56"),
        ("1&#160;234,56", 'format="ixt:numspacecomma"', "1234.56"),
        ("5 dollars 7 cents", 'format="ixt:num-unit-decimal"', "5.07"),
        ("—", 'format="ixt:fixed-zero" sign="-" scale="6"', "0"),
        ("-", 'format="ixt:zerodash"', "0"),
        ("Two hundred and forty-one thousand", 'format="ixt-sec:numwordsen"', "241000"),
        ("no", 'format="ixt-sec:numwordsen"', "0"),
    ],
)
def test_numbers(shown, attributes, value):
    found = fact(f"({number(shown, attributes)})")
    assert (str(found.value), found.problem) == (value, None)


@given(st.integers(0, 10**40), st.integers(0, 6), st.integers(-9, 12), st.booleans())
def test_scale_and_sign_are_exact(digits, places, scale, is_negative):
    shown = f"{Decimal(f'{digits}E-{places}'):,f}"
    found = fact(number(shown, f'format="ixt:num-dot-decimal" scale="{scale}"' + ' sign="-"' * is_negative))
    assert found.value == Decimal(f"{'-' * is_negative}{digits}E{scale - places}")


@pytest.mark.parametrize("prefix", ["xsi", "xs"])
def test_nil_is_no_value_and_no_problem(prefix):
    found = fact(f'<ix:nonFraction name="lm:Claims" contextRef="year" unitRef="u1" {prefix}:nil="true"/>12')
    assert (found.value, found.problem, found.unit) == (None, None, "EUR")


@pytest.mark.parametrize(
    ("tag", "problem"),
    [
        (number("1,234", 'format="ixt:num-roman"'), "not known"),
        (number("1,234"), "not a number"),
        (number("1", 'scale="999999999"'), "scale"),
        (number("1", context="gone"), "context 'gone'"),
        (number("1", unit="gone"), "unit 'gone'"),
    ],
)
def test_what_cannot_be_read_is_reported_not_guessed(tag, problem):
    found = fact(tag)
    assert found.value is None
    assert problem in found.problem


def test_periods_dimensions_units_and_nested_facts():
    outer, inner = read_filing(inline(number(number("5", 'decimals="INF"', "part", "u2"), 'decimals="-3"'))).facts
    assert (outer.period_start, outer.period_end, outer.dimensions) == (date(2024, 1, 1), date(2024, 12, 31), {})
    assert (outer.value, outer.unit, outer.decimals) == (5, "EUR", -3)
    assert (inner.period_start, inner.period_end, inner.unit, inner.decimals) == (
        None,
        date(2024, 12, 31),
        "EUR/shares",
        None,
    )
    assert inner.dimensions == {"srt:SegmentAxis": "lm:FlourMember", "lm:MillAxis": "7"}


def test_a_text_fact_follows_its_chain_without_the_excluded_parts():
    found = fact(
        '<ix:continuation id="c" continuedAt="b">three</ix:continuation>'  # the chain loops back
        '<ix:nonNumeric name="lm:Policy" contextRef="year" continuedAt="b"><p>one</p>'
        "<ix:exclude><p>Page 9</p></ix:exclude><p>and</p></ix:nonNumeric> between "
        '<ix:continuation id="b" continuedAt="c">two</ix:continuation>'
    )
    assert found.text == "one and two three"


def test_a_visible_fact_links_to_its_chunk_and_a_hidden_one_to_none():
    filler = "Flour sold well. " * 400
    filing = read_filing(inline(f"<p>{filler}{number('7777')} tons. {filler}</p>", hidden=number("8888")))
    hidden, shown = filing.facts
    assert (hidden.value, hidden.document, hidden.chunk) == (8888, None, None)
    assert "7777" in filing.documents[shown.document].chunks[shown.chunk].text
    assert "8888" not in filing.documents[0].markdown
    assert "iso4217" not in filing.documents[0].markdown


def test_an_exhibit_uses_the_reports_contexts_and_the_extracted_instance_adds_nothing():
    filing = read_filing(
        submission(
            ("10-K", "a.htm", "", inline("<p>Report</p>")),
            ("EX-13", "b.htm", "", page(number("3"))),
            ("XML", "a_htm.xml", "IDEA: XBRL DOCUMENT", INSTANCE),
        )
    )
    assert [(each.value, each.period_end, each.document) for each in filing.facts] == [(3, date(2024, 12, 31), 1)]


def test_an_instance_document():
    filing = read_filing(submission(("8-K", "a.htm", "", "<p>Report</p>"), ("EX-101.INS", "a.xml", "", INSTANCE)))
    sales, claims, policy = filing.facts
    assert (sales.concept, sales.value, sales.unit, sales.decimals) == ("lm:Sales", Decimal("-1.50"), "EUR/shares", 2)
    assert (len(sales.dimensions), claims.value, claims.problem, policy.text) == (2, None, None, "First & second")


def test_real_inline_facts_equal_the_instance_that_the_sec_extracted(corpus):
    def numbers(filing):
        return {
            (each.concept, each.period_start, each.period_end, each.unit, each.value, *sorted(each.dimensions.items()))
            for each in filing.facts
            if each.unit
        }

    filing = read_filing(corpus / "documents/AAPL_10-Q_2023.htm.zst")
    assert numbers(filing) == numbers(read_filing(corpus / "xml/xbrl/AAPL_10-Q_2023/aapl-20230701_htm.xml.zst"))
    sales = next(each for each in filing.facts if each.value == 81_797_000_000)
    assert "81,797" in filing.documents[0].chunks[sales.chunk].text


def test_facts_in_and_around_preformatted_text_are_read():
    lines = f"<pre>Wheat      {number('1200')}\nRye         <b>300</b></pre>"
    filing = read_filing(inline(f'<ix:nonNumeric name="lm:Policy" contextRef="year">{lines}</ix:nonNumeric>'))
    assert [fact.text or fact.value for fact in filing.facts] == ["Wheat 1200 Rye 300", 1200]
    assert filing.documents[0].markdown == "```\nWheat      1200\nRye         300\n```"


def test_contexts_may_fill_many_stretches_of_the_document():
    padded = inline(f"<p>Sales were {number('7')}.</p>").replace(
        b"<ix:resources>", b"<ix:resources>" + b"<a/> " * 50_000
    )
    filing = read_filing(padded)
    assert (filing.facts[0].value, filing.documents[0].markdown) == (7, "Sales were 7.")
