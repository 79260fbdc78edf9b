"""A file with no SGML header: one document, bare or in the DOCUMENT wrapper that the archive serves it in."""

import re

from edgar_assets.errors import TruncatedFilingError
from edgar_assets.filings.formats import refuse_non_filing
from edgar_assets.filings.sgml.parts import SgmlPart, find_parts

_HEAD = 4096
_TAIL = 65_536
_WRAPPED = re.compile(rb"(?:\xef\xbb\xbf)?\s*<DOCUMENT>")
_HTML_START = re.compile(rb"<html[\s>]", re.I)
_HTML_END = re.compile(rb"</(?:html|body)\s*>", re.I)
_HEADER_STARTS = (b"-----BEGIN PRIVACY-ENHANCED", b"<SEC-DOCUMENT>", b"<SUBMISSION>")


def lone_parts(raw: bytes) -> list[SgmlPart]:
    if _WRAPPED.match(raw):
        parts = find_parts(raw)
        if len(parts) == 1:
            refuse_non_filing(raw[parts[0].start : min(parts[0].end, parts[0].start + _TAIL)])
        return parts
    refuse_non_filing(raw)
    if any(start.startswith(raw[: len(start)]) for start in _HEADER_STARTS):
        raise TruncatedFilingError("The submission is cut off before its header.")
    if _is_cut_html(raw):
        raise TruncatedFilingError("The HTML is cut off before its end.")
    return [SgmlPart(1, "", None, None, 0, len(raw))]


def _is_cut_html(raw: bytes) -> bool:
    """Loose HTML may leave out its last end tags, but then it ends with some other tag. XHTML never leaves them out."""
    if not _HTML_START.search(raw, 0, _HEAD):
        return False
    if _HTML_END.search(raw, max(len(raw) - 64, 0)) or _HTML_END.search(raw, max(len(raw) - _TAIL, 0)):
        return False
    return b"xmlns" in raw[:_HEAD] or (len(raw) > _HEAD and not raw[-_HEAD:].rstrip().endswith(b">"))
