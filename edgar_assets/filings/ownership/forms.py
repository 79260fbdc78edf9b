"""Which reader a filing's XML goes to. The content decides, so a lone document needs no form type."""

import re
from collections.abc import Iterator
from datetime import date

from lxml import etree

from edgar_assets.errors import FilingError
from edgar_assets.filings.findings import Finding
from edgar_assets.filings.ownership import form_13f, profiles
from edgar_assets.filings.ownership.fields import Fields
from edgar_assets.filings.ownership.insiders import issuer_of, read_insider_form
from edgar_assets.filings.ownership.nport import read_nport
from edgar_assets.filings.ownership.records import Ownership, Row
from edgar_assets.filings.ownership.text_13f import read_text_report
from edgar_assets.filings.records import Filing
from edgar_assets.filings.xml.parsing import parse_xml

_HEAD_BYTES = 8192
_KIND = re.compile(rb"<(?:[\w.-]+:)?(?:(ownershipDocument|informationTable)[\s>/]|submissionType>\s*([^<]*?)\s*<)")
_SMALL_FORMS = {
    "ownershipDocument": read_insider_form,
    "D": profiles.read_form_d,
    "144": profiles.read_form_144,
    "SCHEDULE 13D": profiles.read_schedule_13,
    "SCHEDULE 13G": profiles.read_schedule_13,
}
_HOLDINGS_REPORTS = ("13F-HR", "NPORT-P")
_HAVE_ROWS = frozenset({"3", "4", "5", "SC 13D", "SC 13G", *_HOLDINGS_REPORTS, *_SMALL_FORMS})


def read_ownership(filing: Filing, form: str | None, filing_date: date | None) -> Ownership:
    """A filing of another kind gives no rows. One that should give rows and cannot gives a finding."""
    found, form = Ownership(), form or ""
    cover: Row | None = None
    lines: list[Row] | None = None
    is_read = False
    try:
        for kind, body in _xml_forms(filing):
            if kind == "informationTable":
                lines = (lines or []) + form_13f.read_table(body, found.findings)
            elif kind.startswith("13F"):
                cover = form_13f.read_cover(Fields(parse_xml(body), found.findings))
            elif kind.startswith("NPORT-") and kind != "NPORT-EX" and not is_read:
                read_nport(body, found)
            elif kind in _SMALL_FORMS and not is_read:
                _SMALL_FORMS[kind](Fields(parse_xml(body), found.findings), found)
            else:
                continue
            is_read = True
    except (FilingError, etree.XMLSyntaxError) as error:
        explanation = f"None of its rows are shown, because its XML cannot be read: {error}"
        return Ownership(findings=[Finding("unreadable_form", "XML", explanation)])
    if not is_read and form.startswith("13F-HR"):
        text = "\n".join(document.markdown for document in filing.documents)
        cover, lines = read_text_report(text, form.endswith("/A"))
        is_read = lines is not None
    if is_read and (cover is not None or lines is not None):
        form_13f.assemble(cover or {}, lines, filing_date, found)
    if not is_read and filing.documents and form.removesuffix("/A") in _HAVE_ROWS:
        explanation = "The form is free text and not XML, so it gives no rows. Its text is in documents."
        found.findings.append(Finding("unsupported_form", "text", explanation))
    return found


def is_structured(filing: Filing, form: str | None) -> bool:
    """Whether a reader of forms, now or in a later version, could have rows to give."""
    return (form or "").removesuffix("/A") in _HAVE_ROWS or any(each.format == "xml" for each in filing.documents)


def read_issuer(filing: Filing) -> Row | None:
    """Only the issuer of a Form 3, 4 or 5. None for any other filing, and for a form that cannot be read."""
    body = next((body for kind, body in _xml_forms(filing) if kind == "ownershipDocument"), None)
    try:
        return issuer_of(Fields(parse_xml(body).find(".//{*}issuer"), [])) if body else None
    except (FilingError, etree.XMLSyntaxError):
        return None


def _xml_forms(filing: Filing) -> Iterator[tuple[str, bytes]]:
    for document in filing.documents:
        start, end = document.raw_start, document.raw_end
        if document.format == "xml" and (kind := _KIND.search(filing.raw, start, min(end, start + _HEAD_BYTES))):
            yield (kind[1] or kind[2]).decode("latin-1").removesuffix("/A"), filing.raw[start:end].lstrip()
