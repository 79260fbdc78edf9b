"""The header of a submission as a record."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Literal

from edgar_assets.clock import EASTERN
from edgar_assets.errors import LimitError
from edgar_assets.filings.encoding import decode_text
from edgar_assets.filings.limits import MAX_HEADER_BYTES
from edgar_assets.filings.records import Header, Party
from edgar_assets.filings.sgml.fields import Fields, all_values, first_text, read_fields
from edgar_assets.filings.sgml.item_titles import item_numbers
from edgar_assets.filings.sgml.parts import find_parts

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE-----[^<]*)?"
    rb"(<(?:SUBMISSION|(?:SEC|IMS)-(?:DOCUMENT|HEADER))>)"
)
_NOT_DIGITS = re.compile(r"\D")
_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}")


def read_header(raw: bytes) -> Header:
    """Read the SGML header alone. A lone document has none: its dialect is "document" and the rest is empty."""
    opening = _OPENING.match(raw)
    if not opening:
        return Header("document")
    end = raw.find(b"<DOCUMENT>", 0, MAX_HEADER_BYTES)
    if end < 0 and len(raw) > MAX_HEADER_BYTES:
        raise LimitError(f"The header is longer than {MAX_HEADER_BYTES:,} bytes, which is the limit.")
    text = decode_text(raw[opening.start(1) : end if end >= 0 else None])
    fields = read_fields(text)
    dialect: Literal["txt", "nc"] = "nc" if opening[1] == b"<SUBMISSION>" else "txt"
    accession = _ACCESSION.search(first_text(fields, "accession_number") or text[:100])
    header = Header(
        dialect,
        accession=accession[0] if accession else None,
        form=first_text(fields, "type"),
        filing_date=_date(first_text(fields, "filing_date")),
        accepted_at=_instant(first_text(fields, "acceptance_datetime")),
        period_end=_date(first_text(fields, "period")),
        parties=list(_parties(fields)),
        is_correction="correction" in fields,
        is_deletion="deletion" in fields,
        fields=fields,
    )
    if items := all_values(fields, "items"):
        header.items = item_numbers([item for item in items if isinstance(item, str)], header.filing_date)
    if header.is_correction or header.is_deletion:
        header.corrected_at = _instant(first_text(fields, "timestamp"))
        header.document_types = {part.sequence: part.type for part in find_parts(raw)}
    return header


def _parties(fields: Fields) -> Iterator[Party]:
    """Any block with company or owner data is a party, so a rare role needs no entry in a list."""
    for role, value in fields.items():
        if isinstance(value, str):
            continue
        for block in all_values(fields, role):
            if not isinstance(block, dict) or "transfer_delete" in block:  # the filer that a correction moves it from
                continue
            data = block if role in ("company_data", "owner_data") else None
            data = data or block.get("company_data") or block.get("owner_data")
            if isinstance(data, dict):
                yield _party(data, "filer" if data is block else role)
            else:
                yield from _parties(block)


def _party(data: Fields, role: str) -> Party:
    cik, sic = first_text(data, "cik") or "", first_text(data, "assigned_sic") or ""
    return Party(
        int(cik) if cik.isdecimal() and len(cik) <= 10 else None,
        first_text(data, "conformed_name") or "",
        role,
        sic if sic.strip("0") else None,
        first_text(data, "state_of_incorporation"),
        first_text(data, "fiscal_year_end"),
    )


def _date(value: str | None) -> date | None:
    try:
        return date.fromisoformat(value) if value else None
    except ValueError:
        return None


def _instant(value: str | None) -> datetime | None:
    """The digits are the Eastern wall clock, even when a Z follows them."""
    digits = _NOT_DIGITS.sub("", value or "")[:14]
    if len(digits) < 14:
        return None
    try:
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}").replace(tzinfo=EASTERN).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
