"""A filing as rows of the corpus tables."""

import pyarrow as pa

from edgar_assets.filings.records import Filing, Span
from edgar_assets.filings.tickers.cover import cover_tickers
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.pipeline.corpus.ticker_statements import ticker_statements
from edgar_assets.store.schema import Table
from edgar_assets.store.tables.corpus import DOCUMENTS, FILING_CHUNKS, FILING_PARTIES, FILING_SECTIONS, FILINGS
from edgar_assets.store.tables.tickers import TICKER_STATEMENTS


def corpus_rows(filing: Filing, who: Identity, raw_sha256: str, processor_version: int) -> dict[Table, pa.Table]:
    readable = (document.number for document in filing.documents if document.number is not None)
    row = {name: getattr(who, name) for name in FILINGS.column_names if hasattr(Identity, name)} | {
        "items": filing.header.items or _items_found(filing, who),
        "tickers": cover_tickers(filing.facts, who.cik),
        "document_id": who.document_id(next(readable, None)),
        "corrected_at": filing.header.corrected_at,
        "source_url": who.source_url(f"{who.accession}-index.htm"),
        "raw_sha256": raw_sha256,
        "raw_bytes": len(filing.raw),
        "processor_version": processor_version,
    }
    return {
        FILINGS: FILINGS.from_dicts([row]),
        FILING_PARTIES: _parties(filing, who),
        DOCUMENTS: _documents(filing, who),
        FILING_SECTIONS: _sections(filing, who),
        FILING_CHUNKS: _chunks(filing, who),
        TICKER_STATEMENTS: ticker_statements(filing, who),
    }


def _items_found(filing: Filing, who: Identity) -> list[str]:
    is_8k = (who.form or "").startswith("8-K")
    return list(dict.fromkeys(section.item for section in filing.sections if section.item and is_8k))


def _parties(filing: Filing, who: Identity) -> pa.Table:
    is_lone = filing.header.dialect == "document"
    return FILING_PARTIES.from_dicts(
        {
            "accession": who.accession,
            "party_idx": index,
            "cik": who.cik if is_lone and party is filing.header.company else party.cik,
            "name": party.name,
            "role": party.role,
            "sic": party.sic,
            "state_of_incorporation": party.state_of_incorporation,
            "fiscal_year_end": party.fiscal_year_end,
            "filed_at": who.filed_at,
        }
        for index, party in enumerate(filing.header.parties)
    )


def _documents(filing: Filing, who: Identity) -> pa.Table:
    numbers: dict[int | None, int | None] = {document.sequence: document.number for document in filing.documents}
    return DOCUMENTS.from_dicts(
        {
            "accession": who.accession,
            "document_idx": index,
            "document_id": who.document_id(document.number),
            "sequence": document.sequence,
            "type": document.type,
            "filename": document.filename,
            "description": document.description,
            "format": document.format,
            "sibling_of": who.document_id(numbers.get(document.sibling_of)),
            "note": document.note,
            "pages": document.pages,
            "chunks": len(document.chunks),
            "raw_start": document.raw_start,
            "raw_end": document.raw_end,
            "source_url": None if filing.header.dialect == "document" else who.source_url(document.filename),
            "markdown": document.markdown or None,
            "filed_at": who.filed_at,
        }
        for index, document in enumerate(filing.documents)
    )


def _sections(filing: Filing, who: Identity) -> pa.Table:
    def located(spans: list[Span]) -> list[tuple[str | None, int, int]]:
        return [(who.document_id(span.document), span.start, span.end) for span in spans]

    return FILING_SECTIONS.from_dicts(
        {
            "accession": who.accession,
            "section_idx": section.index,
            "document_id": next((who.document_id(span.document) for span in section.spans + section.targets), None),
            "cik": who.cik,
            "form": who.form,
            "kind": section.kind,
            "part": section.part,
            "item": section.item,
            "title": section.title,
            "topic": section.topic,
            "method": section.method,
            "is_pointer": section.is_pointer,
            "combined_with": section.combined_with,
            "spans": located(section.spans),
            "targets": located(section.targets),
            "text": section.text,
            "filed_at": who.filed_at,
        }
        for section in filing.sections
    )


def _chunks(filing: Filing, who: Identity) -> pa.Table:
    return FILING_CHUNKS.from_dicts(
        {
            "accession": who.accession,
            "document_id": who.document_id(document.number),
            "chunk_idx": chunk.index,
            "section_idx": chunk.section,
            "cik": who.cik,
            "form": who.form,
            "part": filing.sections[chunk.section].part,
            "item": filing.sections[chunk.section].item,
            "heading_path": chunk.heading_path,
            "page": chunk.page,
            "char_start": chunk.start,
            "char_end": chunk.end,
            "prefix_length": chunk.prefix_length,
            "text": chunk.text,
            "filed_at": who.filed_at,
        }
        for document in filing.documents
        for chunk in document.chunks
    )
