"""Document Reference and Document Contents: what a filing holds, and one of its files as markdown.

A filing's id is its accession. A document's is `accession|n`. A chunk has no public id.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Literal

from edgar_assets.clock import Moment
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.store import Store
from edgar_assets.undated import warn_of_undated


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


def document_reference(id: str, *, as_of: Moment | None = None, store: Store | None = None) -> Reference:
    """A filing with all its files, given its accession; or one file, given its `document_id`."""
    accession, document_id = _parse(id)
    with opened(store, as_of) as store, store.reading("filings documents", as_of=as_of, accessions=[accession]) as db:
        filing = db.execute(_FILING).fetchone()
        files = tuple(Document(*row) for row in db.execute(_FILES).fetchall())
    if filing is None:
        raise _not_found(f"filing {accession}", as_of)
    cik, name, form, filed_at, period_end, url, primary = filing
    named = {file.document_id: file for file in files if file.document_id}
    whole = Reference(
        "filing", accession, primary, cik, name, form, filed_at, period_end, url, named.get(primary), files
    )
    if document_id is None:
        return whole
    if document_id not in named:
        raise _not_found(f"document {document_id}", as_of)
    return replace(whole, kind="document", document_id=document_id, document=named[document_id], documents=None)


def document_contents(id: str, *, as_of: Moment | None = None, store: Store | None = None) -> Contents:
    """The whole markdown of the file with this `document_id`."""
    accession, document_id = _parse(id)
    if document_id is None:
        primary = document_reference(accession, as_of=as_of, store=store).document_id
        cure = f"Its primary document is {primary}." if primary else "It has no document with text."
        raise InputError(f"{accession} is a filing, not a document. {cure}")
    with opened(store, as_of) as store, store.reading("documents", as_of=as_of, accessions=[accession]) as db:
        row = db.execute(_CONTENTS, [document_id]).fetchone()
    if row is None:
        raise _not_found(f"document {document_id}", as_of)
    return Contents(document_id, accession, *row)


@contextmanager
def opened(store: Store | None, *dates: Moment | None) -> Iterator[Store]:
    """The caller's store, or else the one in EDGAR_ASSETS_HOME, with a warning if `dates` will leave filings out.

    The commands and the app bring their own store, and say that in their own way.
    """
    if store is not None:
        yield store
    else:
        with Store() as own:
            warn_of_undated(own, *dates, stacklevel=4)  # past contextlib and the public function
            yield own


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


def _not_found(what: str, as_of: Moment | None) -> NotFoundError:
    return NotFoundError(f"The dataset has no {what}{f' as of {as_of}' if as_of else ''}.")
