"""Lists of filings, and everything that the reader shows of one."""

from dataclasses import dataclass
from typing import Annotated

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.parameters import Companies
from edgar_assets.queries.registry import Rows, RowSchema, described, query
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.user_values import as_list, code_key

COLUMNS = "accession, cik, company_id, company_name, form, filed_at, period_end, items, document_id, source_url"
NEWEST_FIRST = "order by filed_at desc nulls last, period_end desc nulls last, accession desc"

# Each is run on the rows of a few filings or companies.
FILINGS = f"select {COLUMNS} from filings {NEWEST_FIRST}"
FILES = """
    select accession, document_id, type, filename, description, format, note, source_url from documents
    where format not in ('generated', 'xbrl', 'graphic') or document_id is not null
    order by document_idx
"""
TEXTS = "select document_id, markdown from documents where document_id is not null"
SECTIONS = """
    select accession, section_idx, kind, part, item, title, spans[1].document_id as document_id,
        spans[1].char_start as char_start
    from filing_sections where len(spans) > 0 order by section_idx
"""
CHUNK_OFFSETS = "select accession, document_id, chunk_idx, char_start, char_end from filing_chunks"
QUOTES = "select accession, document_id, mention_id, char_start, char_end, quote from extracted_mentions"
CHANGED_ITEMS = "from item_changes order by section_idx"
CHANGED_PARAGRAPHS = """
    select accession, section_idx, change, text, prior_text from paragraph_changes
    where accession in (select unnest(?::varchar[])) order by section_idx, change_idx
"""


@dataclass(frozen=True)
class _AllFilings:
    """Of every company. There can be millions, so only the page that is asked for is read."""

    data: Dataset
    forms: tuple[str, ...] | None
    total: int

    def __len__(self) -> int:
        return self.total

    def slice(self, offset: int, length: int) -> pl.DataFrame:
        where = "$1::varchar[] is null or list_contains($1, form)"
        sql = f"select {COLUMNS} from filings where {where} {NEWEST_FIRST} limit $2 offset $3"
        return self.data.query(sql, self.forms, length, offset)


@query("/filings", RowSchema("Filing", "filings", only=COLUMNS.split(", ")))
def list_filings(
    data: Dataset, company: Companies = (), form: Annotated[str | None, described("Forms, with commas.", "10-K")] = None
) -> Rows:
    """Filings, the newest first."""
    ids, keys = CompanyFinder(data).find_all(company), set(map(code_key, as_list(form, "[^,]+")))
    frame = data.query(FILINGS, companies=ids) if ids else count_by_form(data)
    forms = tuple(sorted(each for each in frame["form"].drop_nulls().unique() if code_key(each) in keys))
    frame = frame.filter(pl.col("form").is_in(forms)) if keys else frame
    return frame if ids else _AllFilings(data, forms if keys else None, int(frame["filings"].sum()))


def count_by_form(data: Dataset) -> pl.DataFrame:
    return data.query("select form, count(*) as filings from filings group by form order by filings desc, form")
