"""Reports on outside datasets: what they cover, the evidence for a company, and which gaps the allowlist could fill."""

from typing import NamedTuple, get_args

import polars as pl

from edgar_assets.clock import Moment
from edgar_assets.pipeline.enrichment.kaggle import stored_versions
from edgar_assets.semantic.companies import company_ids
from edgar_assets.sources.kaggle.allowlist import Dataset, Theme, allowlist
from edgar_assets.sources.kaggle.licences import open_licence
from edgar_assets.store import Store

_STATED = """
    select dataset, field, value, cik, country, verified, status, matched_by, period_end, fiscal_year,
        resolved_value, resolved_by, edgar_accession, source_url, file, line, raw_sha256
    from claims
    union all by name
    select dataset, field, value, cik, country, verified, if(matched_by is null, 'unmatched', 'accepted') as status,
        matched_by, source_url, file, line, raw_sha256
    from matched_claims where is_peer_group
"""


class Candidate(NamedTuple):
    theme: str
    dataset: str | None  # None for a theme that the allowlist has nothing for
    state: str
    gap: str


def coverage(store: Store, as_of: Moment | None = None) -> pl.DataFrame:
    """For each dataset and field: how many subjects it reaches, and what became of its claims."""
    statuses = ("accepted", "confirmed", "contested", "unmatched")
    query = f"""
        select dataset, field, count(distinct cik) as companies, count(distinct country) as countries,
            count(*) as claims, count(*) filter (verified) as verified,
            {", ".join(f"count(*) filter (status = '{status}') as {status}" for status in statuses)}
        from ({_STATED}) group by all order by all
    """
    return store.query(query, as_of=as_of)


def evidence(store: Store, company: str, as_of: Moment | None = None) -> pl.DataFrame:
    """Every claim about a company, given by CIK, ticker or name, with its source."""
    query = f"""
        select field, coalesce(period_end::varchar, 'FY' || fiscal_year) as period, value, status, resolved_value,
            resolved_by, edgar_accession, verified, matched_by, source_url, file, line, raw_sha256
        from ({_STATED}) where list_contains(?, cik::varchar) order by field, period, status, source_url, file, line
    """
    return store.query(query, [company_ids(store, [company.strip()], as_of)], as_of=as_of)


def identify(store: Store) -> list[Candidate]:
    """Compare the allowlist with what the tables lack. Uses no network."""
    gaps, stored, listed = _Gaps(store), stored_versions(store), allowlist(store.settings) or []
    found = []
    for theme in get_args(Theme):
        datasets = [dataset for dataset in listed if dataset.theme == theme]
        for dataset in datasets:
            versions = stored[dataset.slug]
            state = f"version {versions[-1].details['version']} is held" if versions else "not pulled"
            if not open_licence(dataset.licence):
                state = "refused: unknown licence"
            elif not dataset.claims and not dataset.series:
                state += "; no mapping"
            found += [Candidate(theme, dataset.slug, state, gaps.of(dataset, name)) for name in dataset.yields]
        if not datasets:
            found.append(Candidate(theme, None, "nothing listed", gaps.of_theme(theme)))
    return found


class _Gaps:
    def __init__(self, store: Store) -> None:
        self.companies = store.query("select count(cik) from companies").item()
        self.known = store.query(f"""
            select distinct lower(field) as field, cik, country from (
                select field, cik, country from ({_STATED})
                where verified and (country is not null or cik in (select cik from companies))
                union all select metric, cik, null from fundamentals
                union all select split_part(series_id, ':', 2), null, country from series
            )
        """)
        self.grouped = store.query("select count(distinct cik) from peer_groups semi join companies using (cik)").item()

    def of(self, dataset: Dataset, name: str) -> str:
        wanted = dataset.model_copy(update={"yields": [name]})
        fields = [field for field in self.known["field"].unique() if wanted.may_yield(field)]
        known = self.known.filter(pl.col("field").is_in(fields))
        if dataset.theme == "economy":
            return f"{name} is held for {known['country'].drop_nulls().n_unique():,} countries"
        return f"{self.companies - known['cik'].drop_nulls().n_unique():,} of {self.companies:,} companies lack {name}"

    def of_theme(self, theme: str) -> str:
        if theme == "economy":
            countries = set(self.known["country"].drop_nulls()) - {"US"}
            return f"{len(countries):,} countries besides the US have data"
        if theme == "company":
            return f"{self.companies:,} companies have only what EDGAR says"
        return f"{self.companies - self.grouped:,} of {self.companies:,} companies have no peer group"
