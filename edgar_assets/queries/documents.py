"""Document Reference and Document Contents: what a filing holds, and one of its files as markdown.

A filing's id is its accession. A document's is `accession|n`. A chunk has no public id.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Annotated, Literal

from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError
from edgar_assets.queries.registry import described, query


@dataclass(frozen=True, slots=True)
class Document:
    """One file of a filing."""

    document_id: str | None  # None if it has no text of its own, as with a graphic
    sequence: int | None
    type: str | None
    filename: str | None
    description: str | None
    format: str
    pages: int | None
    total_chunks: int | None
    sibling_of: str | None  # for a PDF copy, the document that is read in its place
    source_document_url: str | None


@dataclass(frozen=True, slots=True)
class Reference:
    kind: Literal["filing", "document"]
    filing_id: str
    document_id: str | None  # for a filing, its primary file; None if it has no text
    cik: int | None
    company_name: str | None
    form: str | None
    filed_at: datetime | None
    period_end: date | None
    source_filing_url: str | None
    document: Document | None  # the file that `document_id` names
    documents: tuple[Document, ...] | None  # every file of a filing; None for a document


@dataclass(frozen=True, slots=True)
class Contents:
    document_id: str
    filing_id: str
    type: str | None
    filename: str | None
    filed_at: datetime | None
    source_document_url: str | None
    markdown: str


_FILING = "select cik, company_name, form, filed_at, period_end, source_url, document_id from filings"
_FILES = """
    select document_id, sequence, type, filename, description, format, pages, chunks, sibling_of, source_url
    from documents order by document_idx
"""
_CONTENTS = "select type, filename, filed_at, source_url, markdown from documents where document_id = ?"


@query("/documents/reference", Reference)
def document_reference(data: Dataset, id: Annotated[str, described("An accession, or a document_id.")]) -> Reference:
    """A filing with all its files, given its accession; or one file, given its `document_id`."""
    accession, document_id = _parse(id)
    if not (filing := data.rows(_FILING, accessions=[accession])):
        raise data.not_found(f"filing {accession}")
    files = tuple(Document(*row) for row in data.rows(_FILES, accessions=[accession]))
    cik, name, form, filed_at, period_end, url, primary = filing[0]
    named = {file.document_id: file for file in files if file.document_id}
    whole = Reference(
        "filing", accession, primary, cik, name, form, filed_at, period_end, url, named.get(primary), files
    )
    if document_id is None:
        return whole
    if document_id not in named:
        raise data.not_found(f"document {document_id}")
    return replace(whole, kind="document", document_id=document_id, document=named[document_id], documents=None)


@query("/documents/contents", Contents)
def document_contents(
    data: Dataset, id: Annotated[str, described("A document_id: an accession, | and a number.")]
) -> Contents:
    """The whole markdown of one file."""
    accession, document_id = _parse(id)
    if document_id is None:
        primary = document_reference.run(data, accession).document_id
        cure = f"Its primary document is {primary}." if primary else "It has no document with text."
        raise InputError(f"{accession} is a filing, not a document. {cure}")
    if not (rows := data.rows(_CONTENTS, document_id, accessions=[accession])):
        raise data.not_found(f"document {document_id}")
    return Contents(document_id, accession, *rows[0])


def _parse(id: str) -> tuple[str, str | None]:
    """The accession, and the document_id if the id is one."""
    found = re.fullmatch(r"([\w.-]{1,100})(?:\|(\d{1,9})(\|\d+)?)?", id.strip(), re.ASCII)
    if not found:
        raise InputError(
            f"{id[:100]!r} is not an id. Give an accession, or a document_id: the accession, | and a number."
        )
    accession = re.sub(r"^(\d{10})(\d{2})(\d{6})$", r"\1-\2-\3", found[1])
    document_id = f"{accession}|{int(found[2])}" if found[2] else None
    if found[3]:
        raise InputError(f"{id.strip()[:100]} is a chunk. Give its document, {document_id}.")
    return accession, document_id
