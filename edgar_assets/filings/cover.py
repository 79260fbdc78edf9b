"""Who filed a lone document, on which form and for what period: from its tagged facts, its XML or its cover page."""

import re
from dataclasses import replace
from datetime import date, datetime
from html import unescape

from edgar_assets.filings.encoding import decode_text
from edgar_assets.filings.records import Fact, Header, Party

_COVER_LENGTH = 8000
_FORM = re.compile(
    r"\b(?:FORM|Form)\s+((?:10[-–‑ ]?[KQD](?:SB|405|T)?|10|8[-–‑]?K|6[-–‑]?K|[24]0[-–‑]?F|11[-–‑]K|[SFN][-–‑]\d{1,2})"
    r"(?>\s?/\s?A|))(?![\w-]| for )|\b(SCHEDULE\s+(?:14A|13[DG]))\b"
)
_REGISTRANT = re.compile(
    r"\(\s*(?:exact\s+)?name\s+of\s+(?:each\s+)?(?:the\s+)?(?:registrant|small\s+business\s+issuer|issuer)", re.I
)
_FILE_NUMBER = re.compile(r"^.*\bfile\s+(?:number|no\.?):?\s*[\d\s–‑-]*\d\b", re.I)
_UNDER_FILE_NUMBER = re.compile(r"commission file n[^\n]{0,40}\d\n\n#+ (?!\d+ )([^\n]{3,80})\n", re.I)
_DATE = r"([A-Z][a-z]{2,8}\.?\s*\d{1,2}\s*,?\s*\d{4}|\d{1,2}\s+[A-Z][a-z]{2,8},?\s+\d{4}|\d{1,2}/\d{1,2}/\d{4})"
_PERIOD = re.compile(
    rf"(?:(?:year|period|quarter|weeks)\s+end(?:ed|ing)|event\s+reported\s*\)?|date\s+of\s+report)[\s:|#]*{_DATE}", re.I
)
_EVENT_DATE = re.compile(rf"{_DATE}[\s|)#]*\(?\s*date\s+of\s+(?:report|earliest)", re.I)
_DATE_FORMATS = ("%Y %m %d", "%m %d %Y", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")

# For each field, the element names that XML forms give it, the most specific first.
_XML_FORM = ("submissionType", "documentType")
_XML_PERIOD = (
    "periodOfReport",
    "repPdDate",
    "reportCalendarOrQuarter",
    "dateOfEvent",
    "eventDateRequiresFilingThisStatement",
)
_XML_ISSUER = (("issuerCik",), ("issuerName",))
_XML_FILER = (
    ("regCik", "cik", "filerCik"),
    ("regName", "entityName", "nameOfIssuer", "registrantFullName", "name"),
)


def header_from_cover(known: Header, markdown: str, facts: list[Fact]) -> Header:
    """Fill in the header's missing form, period and filer from the `dei` facts or the cover page."""
    cover_facts = [fact for fact in facts if fact.text and fact.concept.startswith("dei:")]
    # Those with no dimensions, which describe the parent of a combined filing, come last and win.
    tagged = {fact.concept[4:]: fact.text for fact in sorted(cover_facts, key=lambda fact: -len(fact.dimensions))}
    cover = markdown[:_COVER_LENGTH]
    form = known.form or tagged.get("DocumentType") or _form(cover)
    period_end = known.period_end or _date(tagged.get("DocumentPeriodEndDate"))
    if form and not form.startswith("EX-") and not period_end:
        printed = _PERIOD.search(cover) or _EVENT_DATE.search(cover)
        period_end = _date(printed[1]) if printed else None
    cik, name = _cik(tagged.get("EntityCentralIndexKey")), tagged.get("EntityRegistrantName") or _registrant(cover)
    parties = known.parties or ([Party(cik, name or "", "filer")] if cik or name else [])
    return replace(known, form=form, period_end=period_end, parties=parties)


def header_from_xml(data: bytes) -> Header:
    text = decode_text(data[: data.rfind(b">", 0, 100_000) + 1])  # forms keep these fields near their start
    if re.search(r"<(?:\w+:)?informationTable\b", text[:2000]):
        return Header("document", form="INFORMATION TABLE")
    header = Header("document", form=_element(text, _XML_FORM), period_end=_date(_element(text, _XML_PERIOD)))
    for role, (cik_names, name_names) in (("issuer", _XML_ISSUER), ("filer", _XML_FILER)):
        if cik := _cik(_element(text, cik_names)):
            if role == "issuer" and (header.form or "").startswith("SC"):
                role = "subject_company"
            header.parties.append(Party(cik, _element(text, name_names) or "", role))
            break
    return header


def _element(text: str, names: tuple[str, ...]) -> str | None:
    found = (re.search(rf"<(?:\w+:)?{name}>\s*([^<\s][^<]{{0,200}})<", text, re.I) for name in names)
    return next((unescape(value[1]).strip() for value in found if value), None)


def _form(cover: str) -> str | None:
    """The form that a cover page is headed with, not one that an exhibit mentions."""
    for found in _FORM.finditer(cover, 0, 3000):
        before = cover[max(found.start() - 60, 0) : found.start()]
        is_in_capitals = found[0][:4].isupper() and not re.search(r"[a-z] $", before)
        if is_in_capitals or re.search(r"(?:^|\n)[#| ]*$|20549\W*$", before):
            if found[2]:
                return "DEF 14A" if found[2].endswith("14A") else "SC " + found[2][-3:]
            form = re.sub(r"\s|[-–‑]", "", found[1])
            return re.sub(r"^(\d+(?=[A-Z])|[SFN])", r"\1-", form)
    return None


def _registrant(cover: str) -> str | None:
    """The line above "(Exact name of registrant as specified in its charter)"."""
    label = _REGISTRANT.search(cover)
    if not label:
        heading = _UNDER_FILE_NUMBER.search(cover)
        return heading[1] if heading else None
    for line in reversed(cover[: label.start()].splitlines()[-6:]):
        line = _FILE_NUMBER.sub("", line).strip("#|`-_= ")
        if any(map(str.isalpha, line)):
            return line if len(line) <= 120 and "commission" not in line.lower() else None
    return None


def _cik(text: str | None) -> int | None:
    return int(text) or None if text and text.isdecimal() and len(text) <= 10 else None


def _date(text: str | None) -> date | None:
    words = " ".join(re.findall(r"[A-Za-z]+|\d+", text or "")[:3]).replace("Sept ", "Sep ")
    for spelling in _DATE_FORMATS:
        try:
            return datetime.strptime(words, spelling).date()  # noqa: DTZ007
        except ValueError:
            continue
    return None
