"""Form 13F: a manager's cover page and information table."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from edgar_assets.filings.findings import Finding
from edgar_assets.filings.structured.content import FormContent, FormRows, NoXmlError, Row
from edgar_assets.filings.structured.fields import Fields, stream
from edgar_assets.filings.structured.text_13f import read_text_report
from edgar_assets.filings.xml.parsing import parse_xml

FIRST_DAY_IN_DOLLARS = date(2023, 1, 3)
FIRST_SCHEMA_IN_DOLLARS = "X0202"

# A value per share below the first is a value in thousands; one above the second would be $5,000 a share if it were.
_LOW_PRICE, _HIGH_PRICE = 1, 5
_ENOUGH_ROWS, _ENOUGH_SHARE = 5, 0.8
# Warrants and rights often trade under $1, and a bond counted in shares near it, so their prices prove nothing.
_CHEAP_BY_NATURE = re.compile(r"\*W|\b(?:W EXP|WTS?|WARRANTS?|RIGHTS?|RTS?|NOTES?|BONDS?)\b", re.I)


def read_13f(content: FormContent) -> FormRows:
    cover: Row | None = None
    lines: list[Row] | None = None  # None if there is no table
    for kind, body in content.xml:
        if kind == "informationTable":
            lines = (lines or []) + [_position(Fields(row, content.findings)) for row in stream(body, "infoTable")]
        elif kind:
            cover = _cover(Fields(parse_xml(body), content.findings))
    if cover is None and lines is None:
        if not content.form.startswith("13F-HR"):
            return {}
        cover, lines = read_text_report(content.text, content.form.endswith("/A"))
        if lines is None:
            raise NoXmlError
    return _in_dollars(content, cover or {}, lines)


def _cover(cover: Fields) -> Row:
    form = cover.text("submissionType") or ""
    kind = (cover.text("amendmentType") or "restatement").lower().replace(" ", "_")
    return {
        "form": form or None,
        "cik": cover.count("cik"),
        "holder_name": cover.within("filingManager").text("name"),
        "period_end": cover.date("reportCalendarOrQuarter", "periodOfReport"),
        "amendment_type": kind if form.endswith("/A") or cover.flag("isAmendment") else None,
        "stated_positions": cover.count("tableEntryTotal"),
        "stated_value": cover.number("tableValueTotal"),
        "schema": cover.text("schemaVersion"),
    }


def _position(line: Fields) -> Row:
    return {
        "issuer_name": line.text("nameOfIssuer"),
        "security_title": line.text("titleOfClass"),
        "cusip": line.cusip("cusip"),
        "figi": line.text("figi"),
        "value_as_filed": line.number("value"),
        "quantity": line.number("sshPrnamt"),
        "quantity_type": "principal" if line.text("sshPrnamtType") == "PRN" else "shares",
        "put_call": (line.text("putCall") or "").lower() or None,
        "discretion": line.text("investmentDiscretion"),
        "other_managers": line.text("otherManager"),
        "votes_sole": line.number("Sole"),
        "votes_shared": line.number("Shared"),
        "votes_none": line.number("None"),
    }


def _in_dollars(content: FormContent, cover: Row, lines: list[Row] | None) -> FormRows:
    """Put the values in dollars and check them against the cover."""
    for line in lines or ():
        line["shares"] = line["quantity"] if line["quantity_type"] == "shares" and not line["put_call"] else None
    multiplier, source = _multiplier(cover.get("schema"), content.filing_date, lines or (), content.findings)
    total = Decimal(0)
    for index, line in enumerate(lines or ()):
        line["row_idx"] = index
        if line["value_as_filed"] is not None:
            line["value_usd"] = line["value_as_filed"] * multiplier
            total += line["value_usd"]
    stated, stated_rows = cover.get("stated_value"), cover.get("stated_positions")
    stated = None if stated is None else stated * multiplier
    content.common = cover | {"value_multiplier": multiplier}
    report = {"report_type": "13F", "multiplier_source": source, "stated_value_usd": stated}
    if lines is None:
        if stated_rows or stated:
            explanation = "The cover page states holdings, but the information table is not in this file."
            content.findings.append(Finding("holdings_missing", "information table", explanation, stated))
        return {"holding_reports": [report]}
    if stated is not None and stated != total:
        cause = (
            ", by no more than the rounding of each row" if 2 * abs(stated - total) <= len(lines) * multiplier else ""
        )
        explanation = f"The filer's rows do not add up to its cover page's total{cause}. The rows are shown as filed."
        content.findings.append(Finding("holdings_total_mismatch", "value", explanation, stated, total))
    if stated_rows is not None and stated_rows != len(lines):
        explanation = "The filer's cover page states another number of rows than its table has."
        counts = Decimal(stated_rows), Decimal(len(lines))
        content.findings.append(Finding("holdings_total_mismatch", "rows", explanation, *counts))
    return {"holding_reports": [report | {"positions": len(lines), "value_usd": total}], "holding_lines": lines}


def _multiplier(
    schema: str | None, filing_date: date | None, lines: Sequence[Row], findings: list[Finding]
) -> tuple[int, str]:
    """The unit that the rules asked for, unless nearly all of the prices that it implies are absurd."""
    prices = [
        line["value_as_filed"] / line["shares"]
        for line in lines
        if line["shares"] and line["value_as_filed"] and not _CHEAP_BY_NATURE.search(line["security_title"] or "")
    ]
    low, high = sum(price < _LOW_PRICE for price in prices), sum(price > _HIGH_PRICE for price in prices)
    if filing_date:
        multiplier, source = (1 if filing_date >= FIRST_DAY_IN_DOLLARS else 1000), "filing_date"
    elif schema or not prices:
        multiplier, source = (1 if (schema or "") >= FIRST_SCHEMA_IN_DOLLARS else 1000), "schema"
    else:
        return (1000 if 2 * low >= len(prices) else 1), "implied_prices"
    odd, other = (low, 1000) if multiplier == 1 else (high, 1)
    if not odd or 2 * odd < len(prices):
        return multiplier, source
    evidence = (
        f"{odd} of {len(prices)} share prices suggest that values are in {'thousands' if other > 1 else 'dollars'}"
    )
    if odd >= max(_ENOUGH_ROWS, _ENOUGH_SHARE * len(prices)):
        findings.append(Finding("holdings_rescaled", "value", f"{evidence}, against the rule, and they are read so."))
        return other, "implied_prices"
    findings.append(Finding("odd_implied_prices", "value", f"{evidence}. That is too few to overrule the form."))
    return multiplier, source
