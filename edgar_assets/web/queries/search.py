"""Document Search, a page at a time."""

from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.ranking import Mode
from edgar_assets.semantic.search import search
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.queries import companies

FIRST_HITS = 20
MOST_HITS = 200

Values = Annotated[list[Annotated[str, StringConstraints(max_length=200)]], Field(max_length=100)]


class Filters(BaseModel):
    mode: Mode = Field("hybrid", description="By words, by meaning, or both.")
    company: Values = Field([], description="CIKs, tickers or names.")
    form: Values = Field([], description="Forms, such as 10-K.")
    item: Values = Field([], description="Items, such as 1A or 2.02.")
    exhibit: Values = Field([], description="Exhibit types, such as EX-99.1.")
    from_date: str | None = Field(None, description="The first Eastern day of acceptance.", max_length=40)
    to_date: str | None = Field(None, description="The last Eastern day of acceptance.", max_length=40)


def hits(data: Dataset, text: str, filters: Filters, offset: int, limit: int) -> tuple[list[Hit], bool]:
    """The hits on one page, and whether more follow."""
    best = partial(
        search,
        text,
        mode=filters.mode,
        companies=[companies.identify(data, company) for company in filters.company if company.strip()],
        forms=filters.form,
        items=filters.item,
        exhibits=filters.exhibit,
        from_date=filters.from_date,
        to_date=filters.to_date,
        as_of=data.as_of,
        store=data.store,
    )
    # A deeper search can rank the first hits differently. They are kept as they were, so that pages never overlap.
    found, end = best(limit=FIRST_HITS), offset + limit
    if len(found) == FIRST_HITS < end:
        seen = {place for hit in found for place in _places(hit)}
        found = (found + [hit for hit in best(limit=MOST_HITS) if seen.isdisjoint(_places(hit))])[:MOST_HITS]
    return found[offset:end], len(found) > end or len(found) == FIRST_HITS == end


def _places(hit: Hit) -> set[tuple[str, int]]:
    return {(hit.document_id, hit.chunk_idx), *((repeat.document_id, repeat.chunk_idx) for repeat in hit.repeats)}
