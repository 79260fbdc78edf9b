"""List a filing's documents in reading order, and mark those that are not read."""

import re
from pathlib import PurePosixPath

from edgar_assets.errors import TruncatedFilingError
from edgar_assets.filings.formats import part_format, refuse_non_filing
from edgar_assets.filings.records import Document, Header
from edgar_assets.filings.sgml.parts import SgmlPart, find_parts

_HEAD = 4096
_TAIL = 65_536
_WRAPPED = re.compile(rb"(?:\xef\xbb\xbf)?\s*<DOCUMENT>")
_HTML_START = re.compile(rb"<html[\s>]", re.I)
_HTML_END = re.compile(rb"</(?:html|body)\s*>", re.I)
_HEADER_STARTS = (b"-----BEGIN PRIVACY-ENHANCED", b"<SEC-DOCUMENT>", b"<SUBMISSION>")
_NOTES = {
    "generated": "generated from the filing's XBRL, or part of its taxonomy",
    "xbrl": "an XBRL instance: it gives facts, not text",
    "graphic": "an image",
    "binary": "a binary file",
}


def list_documents(raw: bytes, parts: list[SgmlPart], header: Header) -> list[Document]:
    """The documents, the primary one first. One that will not be read has a note that says why."""
    documents = []
    for part in parts:
        if not part.has_text:
            continue
        part = part._replace(type=header.document_types.get(part.sequence) or part.type)
        format_ = part_format(raw, part)
        document = Document(part.sequence, part.type, part.filename, part.description, format_, part.start, part.end)
        document.note = _NOTES.get(format_)
        documents.append(document)
    _mark_pdf_copies(documents)
    if documents:
        primary = min(documents, key=lambda document: (document.note is not None, document.type != header.form))
        documents.sort(key=lambda document: document is not primary)
    return documents


def _mark_pdf_copies(documents: list[Document]) -> None:
    """A PDF is a copy of the HTML or text document with its type and either its description or its name."""
    originals = {
        key: document
        for document in reversed(documents)
        if document.format in ("html", "text") and document.raw_end > document.raw_start
        for key in _keys(document)
    }
    for document in documents:
        if document.format == "pdf" and (keys := [key for key in _keys(document) if key in originals]):
            document.sibling_of = originals[keys[0]].sequence
            document.note = f"a PDF copy of document {document.sibling_of}"


def _keys(document: Document) -> list[tuple[str, str, str]]:
    keys = [(document.type, "description", (document.description or "").casefold())]
    if document.filename:
        keys.append((document.type, "name", PurePosixPath(document.filename).stem.casefold()))
    return keys


def lone_parts(raw: bytes) -> list[SgmlPart]:
    """Of a file with no SGML header: one document, bare or in the DOCUMENT wrapper that the archive serves it in."""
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
