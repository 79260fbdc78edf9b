"""Fetches companyfacts for the companies that have filed XBRL since it was last fetched."""

from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, FilingError, MissingAtSourceError, SourceError
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.numbers.companyfacts import import_companyfacts
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK, BulkArchive, open_bulk
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.sec import RefusedError, Sec
from edgar_assets.sources.submissions import file_name
from edgar_assets.store import Store

STATE = "companyfacts"  # by CIK, the newest filing that its stored file is known to cover
LAG = timedelta(days=2)  # a newer filing that companyfacts does not cite may still be on its way there


@dataclass(frozen=True)
class DueCompany:
    cik: int
    accession: str  # of its newest filing that may have facts; empty if it has none
    filing_date: date | None

    def is_covered_by(self, body: bytes, day: date) -> bool:
        """Whether a companyfacts file of that day has the newest filing's facts, or never will."""
        return not self.filing_date or self.filing_date < day - LAG or self.accession.encode() in body


class _Answer(NamedTuple):
    count_as: str
    is_current: bool  # the company need not be asked about until it files again


def due_companies(store: Store, scope: Scope, ciks: Collection[int], *, revalidate: bool = False) -> list[DueCompany]:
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
    covered = {} if revalidate else store.state.get(STATE)
    return [DueCompany(*row) for row in newest.iter_rows() if covered.get(str(row[0])) != row[1]]


def acquire_companyfacts(
    store: Store, sec: Sec, scope: Scope, *, revalidate: bool = False, local_zip: Path | None = None
) -> Outcome:
    outcome = Outcome()
    with store.leases.hold(f"companyfacts:{scope.id}"):
        ciks = members(store, scope)
        due = due_companies(store, scope, ciks, revalidate=revalidate)
        if due and not revalidate and (local_zip or len(due) >= COMPANIES_FOR_BULK):
            with (
                suppress(MissingAtSourceError, BadReplyError),
                open_bulk(store, sec, "companyfacts", local_zip) as bulk,
            ):
                _fetch(store, sec, partial(_from_bulk, store, bulk), due, outcome)
            due = due_companies(store, scope, ciks)
        _fetch(store, sec, partial(_from_sec, store, sec), due, outcome)
    return outcome


def _fetch(
    store: Store, sec: Sec, get: Callable[[DueCompany], _Answer], due: list[DueCompany], outcome: Outcome
) -> None:
    covered = {}
    try:
        with closing(fetch_each(sec, "Fetching companyfacts", get, due)) as answers:
            for company, answer in answers:
                if isinstance(answer, SourceError):
                    outcome.failures[f"CIK {company.cik}"] = str(answer)
                    continue
                outcome.counts[answer.count_as] += 1
                if answer.is_current:
                    covered[str(company.cik)] = company.accession
    finally:
        if covered:
            with store.state.edit(STATE) as kept:
                kept.update(covered)


def _from_sec(store: Store, sec: Sec, company: DueCompany) -> _Answer:
    path, today = f"/api/xbrl/companyfacts/{file_name(company.cik)}", eastern_day(now())
    try:
        reply = sec.get(path, partial(_import, store, url=sec.url(path), content_type="application/json"))
    except RefusedError:
        return _Answer("refused", is_current=False)
    except MissingAtSourceError:
        return _Answer("without_xbrl", company.is_covered_by(b"", today))
    return _Answer("fetched", company.is_covered_by(reply.body, today))


def _from_bulk(store: Store, bulk: BulkArchive, company: DueCompany) -> _Answer:
    try:
        body = bulk.read(file_name(company.cik))
        _import(store, body, **bulk.fields)
    except (MissingAtSourceError, BadReplyError):
        return _Answer("not_in_bulk", is_current=not company.accession)  # the others are then asked for one by one
    return _Answer("from_bulk", company.is_covered_by(body, eastern_day(bulk.complete_at)))


def _import(store: Store, body: bytes, **fields: object) -> None:
    if body.strip() == b"{}":
        raise MissingAtSourceError("The company has no facts.")
    try:
        import_companyfacts(store, body, **fields)
    except FilingError as error:
        raise BadReplyError(str(error)) from error
