"""The SEC's corrections and deletions, noticed where a company's list no longer agrees with a filing that is held."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgar_assets.clock import now
from edgar_assets.errors import MissingAtSourceError
from edgar_assets.pipeline.acquisition import histories
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.acquisition.wanted import DOWNLOADED, Wanted, fetch_filing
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


@dataclass(frozen=True)
class _Doubt:
    filing: Wanted  # as the list gives it
    is_listed: bool
    has_rows: bool

    def is_open(self, versions: Sequence[Extract], lists: Sequence[Extract]) -> bool:
        """Whether asking for the filing again could tell something new."""
        then, last = hints_of(versions), versions[-1]
        if not self.is_listed:  # the file may leave the Archives later than the list
            return bool(then.is_gone) or any(each.stored_at > last.fetched_at for each in lists)
        if not self.has_rows:  # withdrawn by `settle`, or else by the SEC's own deletion header
            return then.is_gone is not None
        return _label(self.filing) not in (_label(then), last.details.get(_CHECKED))


@dataclass(frozen=True)
class Doubts:
    by_accession: dict[str, _Doubt]

    @property
    def filings(self) -> list[Wanted]:
        return [doubt.filing for doubt in self.by_accession.values()]

    def settle(self, store: Store, sec: Sec, filing: Wanted) -> str:
        """Ask for the filing again. It is withdrawn only if the SEC neither lists nor serves it."""
        doubt = self.by_accession[filing.accession]
        try:
            outcome: str = fetch_filing(store, sec, filing, revalidate=True)
        except MissingAtSourceError:
            if doubt.is_listed or not _came_from(sec, versions_of(store, [filing.accession])[filing.accession]):
                raise
            outcome = "withdrawn"
        _note(store, doubt, is_gone=outcome == "withdrawn")
        return outcome


def doubted_filings(store: Store, scope: Scope, shards: Shards) -> Doubts:
    parameters = {"everyone": scope.is_all_filers, "ciks": list(members(store, scope))}
    rows = store.query(_DISAGREEING, parameters).iter_rows()
    doubts = {row[0]: _Doubt(Wanted(*row[:4]), *row[4:]) for row in rows if row[1] is not None and row[1] in shards}
    versions = versions_of(store, list(doubts))
    names = {accession: file_name(doubt.filing.cik) for accession, doubt in doubts.items()}
    lists = store.extracts.versions(histories.SOURCE, histories.KIND, list(set(names.values())))
    return Doubts({key: each for key, each in doubts.items() if each.is_open(versions[key], lists.get(names[key], []))})


def _label(listed: Wanted | Hints) -> str:
    return f"{listed.cik} {listed.form} {listed.filing_date}"


def _came_from(sec: Sec, versions: Sequence[Extract]) -> bool:
    """Only the host that served a filing can say that it is gone: a mistyped address has no file at all."""
    return any((each.url or "").startswith(sec.url("/Archives/")) for each in versions)


def _note(store: Store, doubt: _Doubt, *, is_gone: bool) -> None:
    versions = versions_of(store, [doubt.filing.accession])[doubt.filing.accession]
    details: dict[str, object] = {**versions[-1].details, _CHECKED: _label(doubt.filing)}
    if bool(hints_of(versions).is_gone) != is_gone:  # a hint that changes makes the filing be read again
        details["is_gone"] = is_gone
    store.extracts.record([replace(versions[-1], fetched_at=now(), details=details)])
