"""Fetches companyfacts for the companies that have filed XBRL since it was last fetched."""

from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from edgar_assets.clock import now
from edgar_assets.errors import FilingError, MissingAtSourceError, SourceError
from edgar_assets.pipeline.acquisition.acquire import Acquired
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.numbers.facts import import_companyfacts
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK, Bulk, open_bulk
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.sec import BadReplyError, RefusedError, Sec
from edgar_assets.sources.submissions import file_name
from edgar_assets.store import Store

STATE = "companyfacts"  # by CIK, the newest filing that its stored file is known to cover
LAG = timedelta(days=2)  # a newer filing that companyfacts does not cite may still be on its way there


@dataclass(frozen=True)
class Due:
    cik: int
    accession: str  # of its newest filing that may have facts; empty if it has none
    filing_date: date | None

    def is_settled_by(self, body: bytes, day: date) -> bool:
        return not self.filing_date or self.filing_date < day - LAG or self.accession.encode() in body


class Taken(NamedTuple):
    how: str
    is_settled: bool  # the company need not be asked about until it files again


def due_companies(store: Store, scope: Scope, ciks: Collection[int], *, revalidate: bool = False) -> list[Due]:
    newest = store.query(
        """
        select cik, coalesce(arg_max(accession, (filing_date, accepted_by, accession)) filter (has_facts), ''),
            max(filing_date) filter (has_facts)
        from (select *, is_xbrl or regexp_matches(form, '^(10-[KQ]|[24]0-F)') as has_facts from listings)
        where $everyone or cik in (select unnest($ciks::bigint[]))
        group by cik having not $everyone or bool_or(is_xbrl) order by cik
        """,
        {"everyone": scope.is_all_filers, "ciks": list(ciks)},
    )
    settled = {} if revalidate else store.state.get(STATE)
    return [Due(*row) for row in newest.iter_rows() if settled.get(str(row[0])) != row[1]]


def acquire_companyfacts(
    store: Store, sec: Sec, scope: Scope, *, revalidate: bool = False, local_zip: Path | None = None
) -> Acquired:
    acquired = Acquired()
    with store.leases.hold(f"companyfacts:{scope.id}"):
        ciks = members(store, scope)
        due = due_companies(store, scope, ciks, revalidate=revalidate)
        if due and not revalidate and (local_zip or len(due) >= COMPANIES_FOR_BULK):
            with (
                suppress(MissingAtSourceError, BadReplyError),
                open_bulk(store, sec, "companyfacts", local_zip) as bulk,
            ):
                _take(store, sec, partial(_from_bulk, store, bulk), due, acquired)
            due = due_companies(store, scope, ciks)
        _take(store, sec, partial(_from_sec, store, sec), due, acquired)
    return acquired


def _take(store: Store, sec: Sec, fetch: Callable[[Due], Taken], due: list[Due], acquired: Acquired) -> None:
    settled = {}
    try:
        with progress("Fetching companyfacts", len(due)) as advance, closing(fetch_each(sec, fetch, due)) as outcomes:
            for company, outcome in outcomes:
                advance(1)
                if isinstance(outcome, SourceError):
                    acquired.failures[f"CIK {company.cik}"] = str(outcome)
                    continue
                acquired.counts[outcome.how] += 1
                if outcome.is_settled:
                    settled[str(company.cik)] = company.accession
    finally:
        if settled:
            with store.state.edit(STATE) as kept:
                kept.update(settled)


def _from_sec(store: Store, sec: Sec, company: Due) -> Taken:
    path, today = f"/api/xbrl/companyfacts/{file_name(company.cik)}", eastern_day(now())
    try:
        reply = sec.get(path, partial(_import, store, url=sec.url(path), content_type="application/json"))
    except RefusedError:
        return Taken("refused", is_settled=False)
    except MissingAtSourceError:
        return Taken("without_xbrl", company.is_settled_by(b"", today))
    return Taken("fetched", company.is_settled_by(reply.body, today))


def _from_bulk(store: Store, bulk: Bulk, company: Due) -> Taken:
    try:
        body = bulk.read(file_name(company.cik))
        _import(store, body, **bulk.fields)
    except (MissingAtSourceError, BadReplyError):
        return Taken("not_in_bulk", is_settled=not company.accession)  # the others are then asked for one by one
    return Taken("from_bulk", company.is_settled_by(body, eastern_day(bulk.complete_at)))


def _import(store: Store, body: bytes, **fields: object) -> None:
    if body.strip() == b"{}":
        raise MissingAtSourceError("The company has no facts.")
    try:
        import_companyfacts(store, body, **fields)
    except FilingError as error:
        raise BadReplyError(str(error)) from error
