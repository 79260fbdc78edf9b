"""List a submission's documents in reading order, and mark those that are not read."""

from pathlib import PurePosixPath

from edgar_assets.filings.formats import part_format
from edgar_assets.filings.records import Document, Header
from edgar_assets.filings.sgml.parts import SgmlPart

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
