"""A filing as rows of the corpus tables."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from edgar_assets.filings.records import Filing, Span
from edgar_assets.filings.structured.content import Row
from edgar_assets.filings.structured.insiders import read_issuer
from edgar_assets.filings.tickers.cover import cover_tickers
from edgar_assets.filings.tickers.insider_form import field_tickers
from edgar_assets.filings.tickers.item_5 import item_5_tickers
from edgar_assets.filings.tickers.xbrl_name import xbrl_name_tickers
from edgar_assets.pipeline.corpus.identity import Identity, archive_url
from edgar_assets.pipeline.numbers.facts import of_filing
from edgar_assets.store.schema import Table
from edgar_assets.store.tables.corpus import DOCUMENTS, FILING_CHUNKS, FILING_PARTIES, FILING_SECTIONS, FILINGS
from edgar_assets.store.tables.tickers import INSIDER_FORM, ITEM_5, TICKER_STATEMENTS, XBRL_NAME


def corpus_rows(filing: Filing, who: Identity, raw_sha256: str, processor_version: int) -> dict[Table, pa.Table]:
    readable = (document.number for document in filing.documents if document.number is not None)
    row = {
        "items": filing.header.items or _items_found(filing, who),
        "tickers": cover_tickers(filing.facts, who.cik),
        "document_id": who.document_id(next(readable, None)),
        "corrected_at": filing.header.corrected_at,
        "source_url": archive_url(who.cik, who.accession),
        "raw_sha256": raw_sha256,
        "raw_bytes": len(filing.raw),
        "processor_version": processor_version,
    }
    shared = of_filing(who)  # a table takes those of these columns that it has
    own: dict[Table, Iterable[Row]] = {
        FILINGS: [row],
        FILING_PARTIES: _parties(filing, who),
        DOCUMENTS: _documents(filing, who),
        FILING_SECTIONS: _sections(filing, who),
        FILING_CHUNKS: _chunks(filing, who),
    }
    tables = {table: table.from_dicts(shared | each for each in rows) for table, rows in own.items()}
    return tables | {TICKER_STATEMENTS: _ticker_statements(filing, who)}


def _items_found(filing: Filing, who: Identity) -> list[str]:
    is_8k = (who.form or "").startswith("8-K")
    return list(dict.fromkeys(section.item for section in filing.sections if section.item and is_8k))


def _parties(filing: Filing, who: Identity) -> Iterator[Row]:
    is_lone = filing.header.dialect == "document"
    for index, party in enumerate(filing.header.parties):
        yield {
            "party_idx": index,
            "cik": who.cik if is_lone and party is filing.header.company else party.cik,
            "name": party.name,
            "role": party.role,
            "sic": party.sic,
            "state_of_incorporation": party.state_of_incorporation,
            "fiscal_year_end": party.fiscal_year_end,
        }


def _documents(filing: Filing, who: Identity) -> Iterator[Row]:
    numbers: dict[int | None, int | None] = {document.sequence: document.number for document in filing.documents}
    for index, document in enumerate(filing.documents):
        yield {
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
        }


def _sections(filing: Filing, who: Identity) -> Iterator[Row]:
    def located(spans: list[Span]) -> list[tuple[str | None, int, int]]:
        return [(who.document_id(span.document), span.start, span.end) for span in spans]

    for section in filing.sections:
        yield {
            "section_idx": section.index,
            "document_id": next((who.document_id(span.document) for span in section.spans + section.targets), None),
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
        }


def _chunks(filing: Filing, who: Identity) -> Iterator[Row]:
    for document in filing.documents:
        for chunk in document.chunks:
            yield {
                "document_id": who.document_id(document.number),
                "chunk_idx": chunk.index,
                "section_idx": chunk.section,
                "part": filing.sections[chunk.section].part,
                "item": filing.sections[chunk.section].item,
                "heading_path": chunk.heading_path,
                "page": chunk.page,
                "char_start": chunk.start,
                "char_end": chunk.end,
                "prefix_length": chunk.prefix_length,
                "text": chunk.text,
            }


def _ticker_statements(filing: Filing, who: Identity) -> pa.Table:
    """The tickers that it states outside its tagged cover page."""
    cik, name = who.cik, who.company_name
    if issuer := read_issuer(filing):
        # The symbol is the issuer's, also where the form was fetched or imported as its owner's.
        cik, name = issuer["cik"] or cik, issuer["issuer_name"] or name
        stated = {INSIDER_FORM: field_tickers(issuer["ticker"] or "")}
    else:
        stated = {ITEM_5: item_5_tickers(filing, cik, name), XBRL_NAME: xbrl_name_tickers(filing, cik)}
    return TICKER_STATEMENTS.from_tuples(
        (who.accession, source, index, ticker, cik, name, who.period_end, who.filed_at)
        for source, tickers in stated.items()
        for index, ticker in enumerate(tickers)
    )
