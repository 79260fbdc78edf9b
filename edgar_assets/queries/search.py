"""Document Search, a page at a time."""

from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field

from edgar_assets.dataset import Dataset
from edgar_assets.queries.parameters import Companies, Several
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.ranking import Mode
from edgar_assets.semantic.search import search

FIRST_HITS = 20
MAX_HITS = 200


class SearchRequest(BaseModel):
    q: str = Field("", max_length=1000)
    mode: Mode = Field("hybrid", description="By words, by meaning, or both.")
    company: Companies = []
    form: Annotated[Several, Field(description="Forms, such as 10-K.")] = []
    item: Annotated[Several, Field(description="Items, such as 1A or 2.02.")] = []
    exhibit: Annotated[Several, Field(description="Exhibit types, such as EX-99.1.")] = []
    from_date: str | None = Field(None, description="The first Eastern day of acceptance.", max_length=40)
    to_date: str | None = Field(None, description="The last Eastern day of acceptance.", max_length=40)
    offset: int = Field(0, ge=0, lt=MAX_HITS, description=f"Hits to skip, of the best {MAX_HITS}.")
    limit: int = Field(10, ge=1, le=MAX_HITS, description="Hits to return.")


def page_of_hits(data: Dataset, page: SearchRequest) -> tuple[list[Hit], bool]:
    """The hits on one page, and whether more follow."""
    best = partial(
        search,
        page.q,
        mode=page.mode,
        companies=CompanyFinder(data, also_in="filing_parties").find_all(page.company),  # here, to use the cache
        forms=page.form,
        items=page.item,
        exhibits=page.exhibit,
        from_date=page.from_date,
        to_date=page.to_date,
        as_of=data.as_of,
        store=data.store,
    )
    # A deeper search can rank the first hits differently. They are kept as they were, so that pages never overlap.
    found, end = best(limit=FIRST_HITS), page.offset + page.limit
    if len(found) == FIRST_HITS < end:
        seen = {chunk for hit in found for chunk in _chunks(hit)}
        found = (found + [hit for hit in best(limit=MAX_HITS) if seen.isdisjoint(_chunks(hit))])[:MAX_HITS]
    return found[page.offset : end], len(found) > end or len(found) == FIRST_HITS == end


def _chunks(hit: Hit) -> set[tuple[str, int]]:
    return {(hit.document_id, hit.chunk_idx), *((repeat.document_id, repeat.chunk_idx) for repeat in hit.repeats)}
