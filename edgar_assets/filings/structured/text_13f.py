"""Form 13F before mid-2013: a fixed-width table in free layout, trusted only if it adds up to its cover page."""

import re
from decimal import Decimal

from edgar_assets.filings.structured.content import Row

_AMOUNT = r"\d[\d,]{0,20}(?:\.\d{1,6})?"
_ROW = re.compile(
    r"(?<!\S)(?P<cusip>[0-9A-Z]\d\d[0-9A-Z]{3}[ -]?[0-9A-Z]{2}[ -]?\d)\s+"
    rf"\$?\s*(?P<value>{_AMOUNT})\s+(?P<quantity>{_AMOUNT})\s*(?P<type>SH|PRN)?\s*(?P<option>PUT|CALL)?",
    re.I,
)
# Further rows of one security, for other managers, often leave out its name and CUSIP.
_FURTHER_ROW = re.compile(
    rf"\s{{20,}}\$?(?P<value>{_AMOUNT})\s+(?P<quantity>{_AMOUNT})\s*(?P<type>SH|PRN)\b\s*(?P<option>PUT|CALL)?", re.I
)
_ENTRIES = re.compile(r"Table\s+Entry\s+Total[\s:._|]{0,80}(\d[\d,]{0,8})", re.I)
_TOTAL = re.compile(rf"Table\s+Value\s+Total(?:\s*\([^)]{{0,30}}\))?[\s:._|$]{{0,80}}({_AMOUNT})", re.I)
_ADDS_HOLDINGS = re.compile(r"\[\s{0,3}x\s{0,3}\]\s+adds\s+new\s+holdings", re.I)
_LONGEST_LINE = 400


def read_text_report(text: str, is_amendment: bool) -> tuple[Row, list[Row] | None]:
    """The cover page, and the rows if their values add up to its total."""
    entries, total = _ENTRIES.search(text), _TOTAL.search(text)
    cover: Row = {
        "stated_positions": entries and int(_amount(entries[1])),
        "stated_value": total and _amount(total[1]),
    }
    if is_amendment:
        cover["amendment_type"] = "new_holdings" if _ADDS_HOLDINGS.search(text) else "restatement"
    lines: list[Row] = []
    security: Row = {}
    for line in text.splitlines():
        line = line[:_LONGEST_LINE].replace("|", "  ")
        if found := _ROW.search(line):
            name, *title = re.split(r"\s{2,}|\t", line[: found.start()].strip())
            cusip = re.sub("[ -]", "", found["cusip"]).upper()
            if name or cusip != security.get("cusip"):
                security = {"issuer_name": name or None, "security_title": " ".join(title) or None, "cusip": cusip}
        elif not (security and (found := _FURTHER_ROW.match(line))):
            continue
        lines.append(
            security
            | {
                "value_as_filed": _amount(found["value"]),
                "quantity": _amount(found["quantity"]),
                "quantity_type": "principal" if (found["type"] or "").upper() == "PRN" else "shares",
                "put_call": (found["option"] or "").lower() or None,
            }
        )
    if not lines or total is None:
        return cover, None
    # Rounding explains a small difference only if no row was missed.
    allowed = len(lines) // 2 if len(lines) == cover["stated_positions"] else 0
    adds_up = abs(sum(line["value_as_filed"] for line in lines) - cover["stated_value"]) <= allowed
    return cover, lines if adds_up else None


def _amount(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))
