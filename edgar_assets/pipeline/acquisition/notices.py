"""Warnings that a scope may not be what the user meant."""

from datetime import timedelta

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.scope import Scope, members, remembered_scope
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.store import Store

RECENTLY = timedelta(days=3 * 365)


def scope_notices(store: Store, scope: Scope) -> list[str]:
    return _absent_forms(store, scope) + _successors(store, scope)


def dropped_companies(store: Store, scope: Scope) -> list[str]:
    """Call this before `scope` is remembered in place of the last one."""
    last = remembered_scope(store)
    if scope.is_all_filers or not last.names_companies:
        return []
    dropped = len(members(store, last) - members(store, scope))
    if not (dropped or last.is_all_filers):
        return []
    who = "All other filers" if last.is_all_filers else f"{dropped:,} of the last run's companies"
    return [f"{who} will no longer be kept current. Their data stays; `run --one-off` leaves the scope as it is."]


def _absent_forms(store: Store, scope: Scope) -> list[str]:
    listings, parameters = scope.listings(members(store, scope))
    found = store.query(f"select distinct form from ({listings})", parameters)["form"]
    if found.is_empty() and not scope.forms:
        return ["No filing is listed for these companies, forms and dates. Foreign companies file 20-F and 6-K."]
    return [
        f"No filing of form {asked} is listed for these companies and dates."
        for asked in scope.forms
        if not any(Scope(forms=(asked,)).wants(form, None) for form in found)
    ]


def _successors(store: Store, scope: Scope) -> list[str]:
    """A reorganisation moves a ticker to a new CIK, which has no history."""
    successors = store.query(
        """
        select name, cik, min(filing_date) from listings join company_profiles using (cik)
        where form in ('8-K12B', '8-K12G3') and cik in (select cik from scopes where scope_id = $id)
            and cik not in (select cik from listings where form = '10-K' and filing_date < $recently)
            and cik not in (select cik from universe_members where predecessor_cik is not null and cik is not null)
        group by all order by all limit 5
        """,
        {"id": scope.id, "recently": eastern_day(now()) - RECENTLY},
    )
    return [
        f"{name} (CIK {cik}) succeeded another company on {day}. Its earlier filings are under that company's CIK."
        for name, cik, day in successors.iter_rows()
    ]
