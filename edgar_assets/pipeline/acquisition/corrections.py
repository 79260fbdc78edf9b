"""The SEC's corrections and deletions, noticed where a company's list no longer agrees with a filing that is held."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgar_assets.clock import now
from edgar_assets.errors import MissingAtSourceError
from edgar_assets.pipeline.acquisition import histories
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.acquisition.wanted import REVALIDATABLE, Wanted, fetch_filing
from edgar_assets.pipeline.intake import hints_of, versions_of
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.submissions import file_name
from edgar_assets.store import Extract, Shards, Store
from edgar_assets.store.tables.acquisition import FORM_KEY

# A withdrawn filing has no row in `filings`, so it agrees with a list that lacks it.
_DISAGREEING = f"""
    with listed as (
        select accession, min(cik) filter (cik in (select unnest($ciks::bigint[]))) as cik,
            min(form) as form, min(filing_date) as filing_date
        from company_listings group by accession
    )
    select accession, coalesce(listed.cik, got.cik) as holder, coalesce(listed.form, got.form), listed.filing_date,
        listed.accession is not null
    from fetch_outcomes as got left join listed using (accession) left join filings using (accession)
    where accession in ({REVALIDATABLE})
        and accession in (select accession from parse_outcomes where status <> 'failed')
        and ($everyone or holder in (select unnest($ciks::bigint[])))
        and ({FORM_KEY.format("listed.form")} is distinct from {FORM_KEY.format("filings.form")}
            or listed.filing_date is distinct from filings.filing_date)
"""


@dataclass(frozen=True)
class Doubts:
    filings: list[Wanted]
    unlisted: set[str]

    def settle(self, store: Store, sec: Sec, filing: Wanted) -> str:
        """Ask for the filing again. It is withdrawn only if the SEC neither lists nor serves it."""
        try:
            outcome = fetch_filing(store, sec, filing, revalidate=True)
        except MissingAtSourceError:
            if filing.accession not in self.unlisted:
                raise
            _mark(store, filing.accession, is_gone=True)
            return "withdrawn"
        _mark(store, filing.accession, is_gone=False)
        return outcome


def doubted_filings(store: Store, scope: Scope, shards: Shards) -> Doubts:
    parameters = {"everyone": scope.is_all_filers, "ciks": list(members(store, scope))}
    rows = [row for row in store.query(_DISAGREEING, parameters).iter_rows() if row[1] in shards]
    filings = [Wanted(*row[:4]) for row in rows]
    versions = versions_of(store, [filing.accession for filing in filings])
    lists = store.extracts.versions(histories.SOURCE, histories.KIND, [file_name(filing.cik) for filing in filings])
    return Doubts(
        [each for each in filings if _is_news(each, versions[each.accession], lists.get(file_name(each.cik), []))],
        {accession for accession, *_, is_listed in rows if not is_listed},
    )


def _is_news(listed: Wanted, versions: Sequence[Extract], lists: Sequence[Extract]) -> bool:
    """Not if the list said the same when the filing was fetched, or has not changed since it was last asked for."""
    then = hints_of(versions)
    has_changed = then.is_gone or (then.form, then.filing_date) != (listed.form, listed.filing_date)
    return has_changed and any(each.stored_at > versions[-1].fetched_at for each in lists)


def _mark(store: Store, accession: str, *, is_gone: bool) -> None:
    versions = versions_of(store, [accession])[accession]
    if bool(hints_of(versions).is_gone) != is_gone:
        last = versions[-1]
        store.extracts.record([replace(last, fetched_at=now(), details={**last.details, "is_gone": is_gone})])
