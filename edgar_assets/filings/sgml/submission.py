"""A submission as a whole: whether it is complete, and the exact bytes of its documents."""

import re

from edgar_assets.errors import FilingError, TruncatedFilingError
from edgar_assets.filings.formats import refuse_non_filing
from edgar_assets.filings.records import Document, Filing, Header
from edgar_assets.filings.sgml.fields import first_text
from edgar_assets.filings.sgml.header import read_header
from edgar_assets.filings.sgml.parts import UU_BEGIN, SgmlPart, find_parts, uu_decode

_CLOSING = re.compile(rb"</(?:SUBMISSION|(?:SEC|IMS)-DOCUMENT)>")
_BARE_HEADER = re.compile(rb"\s*<(?:SEC|IMS)-HEADER>")
_HEADER_END = re.compile(rb"</(?:SEC|IMS)-HEADER>")


def check_submission(raw: bytes) -> None:
    """Raise a `FilingError` if the bytes are not a complete submission."""
    header = read_header(raw)
    if header.dialect == "document":
        refuse_non_filing(raw)
        raise FilingError("This is not an EDGAR submission: it has no SGML header.")
    split_submission(raw, header)


def split_submission(raw: bytes, header: Header) -> list[SgmlPart]:
    parts = find_parts(raw)
    if not parts and _BARE_HEADER.match(raw):
        complete = bool(_HEADER_END.search(raw))
    else:
        # Complete submissions often hold fewer documents than they declare, so the count only excuses a missing end.
        complete = bool(_CLOSING.search(raw, parts[-1].end if parts else 0))
        complete = complete or str(len(parts)) == first_text(header.fields, "public_document_count")
    if not complete:
        place = f"after document {len(parts)}" if parts else "before its first document"
        raise TruncatedFilingError(f"The submission is cut off {place}.")
    if not header.accession:
        raise FilingError("The submission's header has no accession number.")
    return parts


def payload(filing: Filing, document: Document) -> bytes:
    """The exact body of a document, unwrapped and UU-decoded."""
    return body_bytes(filing.raw, document)


def body_bytes(raw: bytes, document: Document) -> bytes:
    if begin := UU_BEGIN.match(raw, document.raw_start, document.raw_end):
        return uu_decode(raw, begin.end(), document.raw_end)
    return raw[document.raw_start : document.raw_end]
