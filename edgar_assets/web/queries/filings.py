"""Lists of filings, and everything that the reader shows of one."""

from collections.abc import Sequence

import polars as pl

from edgar_assets.web.dataset import Dataset

COLUMNS = "accession, cik, company_id, company_name, form, filed_at, period_end, items, document_id, source_url"
NEWEST_FIRST = "order by filed_at desc nulls last, period_end desc nulls last, accession desc"


def of_companies(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query(f"select {COLUMNS} from filings {NEWEST_FIRST}", companies=companies)


def by_accession(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    return data.query(f"select {COLUMNS} from filings", accessions=accessions)


def newest(
    data: Dataset, limit: int, offset: int = 0, company_id: str | None = None, form: str | None = None
) -> tuple[pl.DataFrame, int]:
    """A page of filings, and how many there are in all."""
    form = form.strip().upper() if form else None
    if company_id:
        own = of_companies(data, [company_id])
        own = own.filter(pl.col("form") == form) if form else own
        return own.slice(offset, limit), len(own)
    counts = by_form(data)
    total = (counts.filter(pl.col("form") == form) if form else counts)["filings"].sum()
    query = f"select {COLUMNS} from filings where $1::varchar is null or form = $1 {NEWEST_FIRST} limit $2 offset $3"
    return data.query(query, form, limit, offset), int(total)


def by_form(data: Dataset) -> pl.DataFrame:
    return data.query("select form, count(*) as filings from filings group by form order by filings desc, form")


def files(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    return data.query(
        """
        select accession, document_id, type, filename, description, format, note, source_url from documents
        where format not in ('generated', 'xbrl', 'graphic') or document_id is not null
        order by document_idx
        """,
        accessions=accessions,
    )


def texts(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    query = "select accession, document_id, markdown from documents where document_id is not null"
    return data.query(query, accessions=accessions)


def sections(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    return data.query(
        """
        select accession, section_idx, kind, part, item, title, spans[1].document_id as document_id,
            spans[1].char_start as char_start
        from filing_sections where len(spans) > 0 order by section_idx
        """,
        accessions=accessions,
    )


def chunk_offsets(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    query = "select accession, document_id, chunk_idx, char_start, char_end from filing_chunks"
    return data.query(query, accessions=accessions)


def quotes(data: Dataset, accessions: Sequence[str]) -> pl.DataFrame:
    query = "select accession, document_id, mention_id, char_start, char_end, quote from extracted_mentions"
    return data.query(query, accessions=accessions)


def changed_items(data: Dataset, companies: Sequence[str]) -> pl.DataFrame:
    return data.query("from item_changes order by section_idx", companies=companies)


def changed_paragraphs(data: Dataset, companies: Sequence[str], accessions: Sequence[str]) -> pl.DataFrame:
    return data.query(
        """
        select accession, section_idx, change, text, prior_text from paragraph_changes
        where accession in (select unnest(?::varchar[])) order by section_idx, change_idx
        """,
        tuple(accessions),
        companies=companies,
    )
