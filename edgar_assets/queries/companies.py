"""The companies in the dataset."""

from typing import Annotated

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.parameters import has_words
from edgar_assets.queries.registry import Row, RowSchema, described, query
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.store.schema import Column

COMPANY = RowSchema(
    "Company",
    "companies",
    [
        Column("filings", "BIGINT", "How many of its filings are held."),
        Column("last_filed_at", "TIMESTAMPTZ", "When the latest of them became public."),
    ],
)

# A company can have figures and nothing else, when only its companyfacts file was imported.
_COMPANIES = """
    from (
        select companies.* replace (
            company_id as company_id,
            coalesce(companies.cik, try_cast(company_id as bigint)) as cik,
            coalesce(name, 'CIK ' || try_cast(company_id as bigint), company_id) as name
        ), coalesce(filings, 0) as filings, last_filed_at
        from companies
        full join (select distinct company_id from fundamental_versions) using (company_id)
        left join (select company_id, count(*) as filings, max(filed_at) as last_filed_at from filings group by all)
            using (company_id)
    ) order by lower(name), company_id
"""


@query("/companies", COMPANY)
def list_companies(
    data: Dataset, q: Annotated[str | None, described("Words in the name, a ticker or the CIK.")] = None
) -> pl.DataFrame:
    """Companies, by name. Those that `q` would mean as a company filter come first."""
    frame = data.query(_COMPANIES)
    if not q or not q.strip():
        return frame
    is_meant = pl.col("company_id").is_in(CompanyFinder(data).candidates(q.strip()))
    is_like = has_words(q, "name", pl.col("tickers").list.join(" "), "company_id")
    return frame.filter(is_meant | is_like).sort(is_meant, descending=True, maintain_order=True)


@query("/companies/{company}", COMPANY)
def get_company(data: Dataset, company: Annotated[str, described("A CIK, a ticker or a name.")]) -> Row:
    """One company."""
    found = data.query(_COMPANIES).filter(company_id=CompanyFinder(data).find(company))
    if found.is_empty():
        raise data.not_found(f"company {company!r}")
    return found.row(0, named=True)
