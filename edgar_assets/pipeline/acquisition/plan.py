"""What a run would reuse, revalidate and fetch, worked out from what is held: no request, and no write."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime

import polars as pl

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.companyfacts import due_companies
from edgar_assets.pipeline.acquisition.daily_archives import MIN_FILINGS_FOR_ARCHIVE
from edgar_assets.pipeline.acquisition.downloads import HELD, REVALIDATABLE
from edgar_assets.pipeline.acquisition.list_checks import all_filers_key, cheaper_by_index, checked_at
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.acquisition.universe import known_members
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK
from edgar_assets.store import Store

# Rough figures for companies that have not been listed yet, and for listings that give no size.
FILINGS_PER_YEAR = {"10-K": 1, "10-Q": 3, "8-K": 12}
OTHER_FORM_PER_YEAR = 10
USUAL_YEARS = 15
USUAL_FILERS = 7000
USUAL_BYTES = {"10-K": 15_000_000, "10-Q": 7_000_000}
OTHER_FORM_BYTES = 600_000

REQUESTS_PER_SECOND = 7.0
DISK_BYTES_PER_BYTE = 0.4  # the compressed filing, its tables and the keyword index, without vectors


@dataclass(frozen=True)
class RequestCounts:
    reused: int
    revalidated: int
    fetched: int


@dataclass(frozen=True)
class Plan:
    listings: RequestCounts
    filings: RequestCounts
    companyfacts: RequestCounts
    forms: dict[str, int]  # filings to fetch
    unlisted_companies: int  # whose filings are guessed, not counted
    requests: int
    bytes: int

    @property
    def seconds(self) -> float:
        return self.requests / REQUESTS_PER_SECOND

    @property
    def disk_bytes(self) -> float:
        return self.bytes * DISK_BYTES_PER_BYTE


def make_plan(store: Store, scope: Scope, *, revalidate: bool = False) -> Plan:
    checked, unlisted = _companies(store, scope)
    unchanged = 0 if revalidate else len(cheaper_by_index(checked))
    lists = RequestCounts(unchanged, len(checked) - unchanged, unlisted)

    due = len(due_companies(store, scope, checked))
    current = max(len(checked) - due, 0)
    facts = RequestCounts(0, current, due + unlisted) if revalidate else RequestCounts(current, 0, due + unlisted)

    groups = _listed_groups(store, scope, checked)
    missing = groups.filter(~pl.col("is_held"))
    forms, size = _estimate_filings(scope, unlisted)
    requests = sum(forms.values()) + _requests_for_filings(missing)
    for form, count, sized, known in missing.select("form", "filings", "sized", "bytes").iter_rows():
        forms[form] = forms.get(form, 0) + count
        size += known + (count - sized) * USUAL_BYTES.get(form, OTHER_FORM_BYTES)
    held = int(groups.filter("is_held")["filings"].sum())
    asked_again = int(groups.filter("can_revalidate")["filings"].sum()) if revalidate else 0
    filings = RequestCounts(held - asked_again, asked_again, sum(forms.values()))

    requests += asked_again + sum(_requests_for_companies(work, revalidate) for work in (lists, facts))
    return Plan(lists, filings, facts, forms, unlisted, requests, size)


def _companies(store: Store, scope: Scope) -> tuple[dict[int, datetime], int]:
    """The companies whose lists are held, with the time of each, and about how many others there are."""
    ciks, unresolved = known_members(store, scope)
    if scope.is_all_filers:
        return {}, 0 if checked_at(store, scope, [all_filers_key(scope)]) else USUAL_FILERS
    checked = checked_at(store, scope, ciks)
    return checked, unresolved + len(ciks) - len(checked)


def _listed_groups(store: Store, scope: Scope, ciks: Collection[int]) -> pl.DataFrame:
    listings, parameters = scope.listings(ciks)
    return store.query(
        f"""
        select form, filing_date, count(*) as filings, count(size) as sized, coalesce(sum(size), 0)::bigint as bytes,
            accession in ({HELD}) as is_held, accession in ({REVALIDATABLE}) as can_revalidate
        from (select distinct on (accession) * from ({listings})) group by all
        """,
        parameters,
    )


def _requests_for_filings(missing: pl.DataFrame) -> int:
    by_day = missing.group_by("filing_date").agg(pl.sum("filings"))["filings"]
    return sum(1 if count >= MIN_FILINGS_FOR_ARCHIVE else count for count in by_day)


def _requests_for_companies(work: RequestCounts, revalidate: bool) -> int:
    is_bulk = work.fetched >= COMPANIES_FOR_BULK and not revalidate
    return work.revalidated + (1 if is_bulk else work.fetched)


def _estimate_filings(scope: Scope, companies: int) -> tuple[dict[str, int], int]:
    years = min(max((now().date() - (scope.since or date.min)).days, 0) / 365.25, USUAL_YEARS)
    rates = {form: rate for form, rate in FILINGS_PER_YEAR.items() if scope.wants(form, None)}
    rates["other"] = OTHER_FORM_PER_YEAR * (5 if scope.form_keys is None else max(len(scope.forms) - len(rates), 0))
    forms = {form: count for form, rate in rates.items() if (count := round(rate * years * companies))}
    return forms, sum(count * USUAL_BYTES.get(form, OTHER_FORM_BYTES) for form, count in forms.items())
