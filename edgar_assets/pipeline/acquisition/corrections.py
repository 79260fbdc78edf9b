"""The SEC's corrections and deletions, noticed where a company's list no longer agrees with a filing that is held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from edgar_assets.clock import now
from edgar_assets.errors import MissingAtSourceError
from edgar_assets.pipeline.acquisition import histories
from edgar_assets.pipeline.acquisition.downloads import DOWNLOADED, ListedFiling, fetch_filing
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.corpus.intake import hints_of, versions_of
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.submissions import file_name
from edgar_assets.store import Extract, Shards, Store
from edgar_assets.store.tables.acquisition import FORM_KEY

# A withdrawn filing has no row in `filings`, so it agrees with a list that lacks it.
_DISAGREEING = f"""
    with listed as (
        select accession, min(cik) filter ($everyone or cik in (select unnest($ciks::bigint[]))) as cik,
            list(cik) as parties, min(form) as form, min(filing_date) as filing_date
        from company_listings semi join fetch_outcomes using (accession) group by accession
    )
    select accession, coalesce(listed.cik, got.cik) as holder, coalesce(listed.form, got.form), listed.filing_date,
        listed.accession is not null, filings.accession is not null
    from fetch_outcomes as got left join listed using (accession) left join filings using (accession)
    where accession in ({DOWNLOADED})
        and (filings.accession is not null
            or accession in (select accession from parse_outcomes where status <> 'failed'))
        and ($everyone or holder in (select unnest($ciks::bigint[])))
        and ({FORM_KEY.format("listed.form")} is distinct from {FORM_KEY.format("filings.form")}
            or listed.filing_date is distinct from filings.filing_date
            or (listed.cik is not null and not list_contains(parties, got.cik)))
"""
_CHECKED = "checked_against"  # among a version's details: what the list said when it was last asked for


def recheck_filing(store: Store, sec: Sec, is_listed: Mapping[ListedFiling, bool], filing: ListedFiling) -> str:
    """Ask for the filing again. It is withdrawn only if the SEC neither lists nor serves it."""
    try:
        outcome: str = fetch_filing(store, sec, filing, revalidate=True)
    except MissingAtSourceError:
        if is_listed[filing] or not _came_from(sec, versions_of(store, [filing.accession])[filing.accession]):
            raise
        outcome = "withdrawn"
    _record_check(store, filing, is_gone=outcome == "withdrawn")
    return outcome


def find_discrepancies(store: Store, scope: Scope, shards: Shards) -> dict[ListedFiling, bool]:
    """The filings to ask for again, as the list gives them, each with whether the list still has it."""
    parameters = {"everyone": scope.is_all_filers, "ciks": list(members(store, scope))}
    rows = store.query(_DISAGREEING, parameters).iter_rows()
    found = {ListedFiling(*row[:4]): row[4:] for row in rows if row[1] is not None and row[1] in shards}
    versions = versions_of(store, [filing.accession for filing in found])
    lists = store.extracts.versions(histories.SOURCE, histories.KIND, list({file_name(each.cik) for each in found}))

    def may_have_changed(filing: ListedFiling, is_listed: bool, has_rows: bool) -> bool:
        hints, last = hints_of(versions[filing.accession]), versions[filing.accession][-1]
        if not is_listed:  # the file may leave the Archives later than the list
            stored_lists = lists.get(file_name(filing.cik), [])
            return bool(hints.is_gone) or any(each.stored_at > last.fetched_at for each in stored_lists)
        if not has_rows:  # withdrawn by `recheck_filing`, or else by the SEC's own deletion header
            return hints.is_gone is not None
        return _label(filing) not in (_label(hints), last.details.get(_CHECKED))

    return {each: listed for each, (listed, has_rows) in found.items() if may_have_changed(each, listed, has_rows)}


def _label(listed: ListedFiling | Hints) -> str:
    return f"{listed.cik} {listed.form} {listed.filing_date}"


def _came_from(sec: Sec, versions: Sequence[Extract]) -> bool:
    """Only the host that served a filing can say that it is gone: a mistyped address has no file at all."""
    return any((each.url or "").startswith(sec.url("/Archives/")) for each in versions)


def _record_check(store: Store, filing: ListedFiling, *, is_gone: bool) -> None:
    versions = versions_of(store, [filing.accession])[filing.accession]
    details: dict[str, object] = {**versions[-1].details, _CHECKED: _label(filing)}
    if bool(hints_of(versions).is_gone) != is_gone:  # a hint that changes makes the filing be read again
        details["is_gone"] = is_gone
    store.extracts.record([replace(versions[-1], fetched_at=now(), details=details)])
