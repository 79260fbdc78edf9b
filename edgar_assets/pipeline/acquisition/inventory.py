"""Keeps each company's list of filings current, asking the SEC only about companies that have filed."""

from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from edgar_assets.clock import now
from edgar_assets.errors import InputError, MissingAtSourceError
from edgar_assets.pipeline.acquisition.checked import all_filers_mark, cheaper_by_index, checked_at, mark_checked
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.histories import History, commit_histories, store_submissions
from edgar_assets.pipeline.acquisition.scope import Scope, form_key, members
from edgar_assets.pipeline.acquisition.sightings import filed_since, record_sightings
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK, Bulk, open_bulk
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.indexes import Sighting
from edgar_assets.sources.sec import BadReplyError, Sec
from edgar_assets.sources.submissions import FILE_NAME, Submissions, file_name, read_submissions
from edgar_assets.store import Store

ROWS_PER_COMMIT = 200_000
COMPANIES_PER_COMMIT = 500

# Gets one file by name: its body, what it says, and its fields for the extract catalog.
Getter = Callable[[str], tuple[bytes, Submissions, dict[str, Any]]]


@dataclass
class Inventory:
    asked: int = 0
    changed: int = 0
    failures: dict[int, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def import_submissions(store: Store, name: str, body: bytes) -> None:
    """Take in a submissions file, or a continuation page, from the user's disk."""
    parsed = read_submissions(body)
    if parsed.header:
        cik, name = parsed.header.cik, file_name(parsed.header.cik)
    elif (match := FILE_NAME.search(name)) and match[2]:
        cik, name = int(match[1]), match[0]
    else:
        raise InputError("A continuation page names its company only in its file name: CIK…-submissions-001.json.")
    extract = store_submissions(store, name, body, parsed)
    with store.leases.hold("import_submissions"):  # or a file and its page could each commit without the other
        commit_histories(store, [History.load(store, cik, {extract.sha256: parsed})])


def refresh_inventory(
    store: Store, sec: Sec, scope: Scope, *, revalidate: bool = False, local_zip: Path | None = None
) -> Inventory:
    refresh = _Refresh(store, sec, scope)
    with store.leases.hold(f"inventory:{scope.id}"):
        if scope.is_all_filers:
            refresh.all_filers(revalidate, local_zip)
        else:
            refresh.companies(members(store, scope), revalidate, local_zip)
    return refresh.inventory


@dataclass
class _Batch:
    histories: list[History] = field(default_factory=list)
    failures: dict[int, str] = field(default_factory=dict)
    rows: int = 0

    def add(self, history: History) -> None:
        self.histories.append(history)
        self.rows += len(history.filings)

    @property
    def is_full(self) -> bool:
        return self.rows > ROWS_PER_COMMIT or len(self.histories) >= COMPANIES_PER_COMMIT


@dataclass
class _Refresh:
    store: Store
    sec: Sec
    scope: Scope
    inventory: Inventory = field(default_factory=Inventory)

    def companies(self, ciks: set[int], revalidate: bool, local_zip: Path | None) -> None:
        checked = {} if revalidate else checked_at(self.store, self.scope, ciks)
        unknown = ciks - checked.keys()
        if unknown and not revalidate and (local_zip or len(unknown) >= COMPANIES_FOR_BULK):
            with (
                suppress(MissingAtSourceError, BadReplyError),  # each company is asked for below
                open_bulk(self.store, self.sec, "submissions", local_zip) as bulk,
            ):
                self._load(unknown, partial(_from_bulk, bulk), bulk.complete_at, is_last_resort=False)
            checked = checked_at(self.store, self.scope, ciks)
        started, quiet, unlisted = now(), cheaper_by_index(checked), []
        if quiet:
            sightings, is_complete = filed_since(self.store, self.sec, min(checked[cik] for cik in quiet))
            unlisted = self._unlisted([row for row in sightings if row.cik in ciks])
            quiet = quiet - {row.cik for row in unlisted} if is_complete else set()
        self._ask(ciks - quiet, unlisted)
        mark_checked(self.store, self.scope, quiet, started)

    def all_filers(self, revalidate: bool, local_zip: Path | None) -> None:
        name, started = all_filers_mark(self.scope), now()
        checked = None if revalidate else checked_at(self.store, self.scope, [name]).get(name)
        sightings, is_complete = filed_since(self.store, self.sec, checked) if checked else ([], False)
        if not checked or (not is_complete and eastern_day(checked) < eastern_day(started)):
            with open_bulk(self.store, self.sec, "submissions", local_zip) as bulk:
                checked = bulk.complete_at
                mains = (match for each in bulk.archive.namelist() if (match := FILE_NAME.fullmatch(each)))
                ciks = [int(match[1]) for match in mains if not match[2]]
                self._load(ciks, partial(_from_bulk, bulk), checked, only_if_wanted=True)
            sightings, is_complete = filed_since(self.store, self.sec, checked)
        unlisted = self._unlisted([row for row in sightings if self.scope.wants(row.form, row.filing_date)])
        self._ask({row.cik for row in unlisted}, unlisted)
        mark_checked(self.store, self.scope, [name], started if is_complete else checked)
        if not is_complete:
            self.inventory.notices.append(
                f"The feed and the daily indexes leave a gap, so filings since {eastern_day(checked)} may be missing. "
                "A later run fills it."
            )

    def _ask(self, ciks: Collection[int], unlisted: list[Sighting]) -> None:
        self.inventory.asked += len(ciks)
        self._load(ciks, partial(_from_sec, self.sec), now())
        record_sightings(self.store, self._unlisted(unlisted))

    def _unlisted(self, sightings: list[Sighting]) -> list[Sighting]:
        """Those that their company's list lacks, or has under another form or date: a correction is sent out again."""
        if not sightings:
            return []
        sql = "select accession, cik, form, filing_date from company_listings where accession in (select unnest(?))"
        rows = self.store.query(sql, [[row.accession for row in sightings]]).iter_rows()
        listed = {_essence(Sighting(*row)) for row in rows}
        return [row for row in sightings if _essence(row) not in listed]

    def _load(
        self,
        ciks: Collection[int],
        get: Getter,
        complete_at: datetime,
        *,
        is_last_resort: bool = True,
        only_if_wanted: bool = False,
    ) -> None:
        batch = _Batch()
        outcomes = fetch_each(self.sec, partial(self._history, get, only_if_wanted), sorted(ciks))
        with progress("Listing companies' filings", len(ciks)) as advance, closing(outcomes):
            try:
                for cik, outcome in outcomes:
                    advance(1)
                    if isinstance(outcome, History):
                        batch.add(outcome)
                    elif outcome and is_last_resort:
                        batch.failures[cik] = str(outcome)
                    if batch.is_full:
                        self._commit(batch, complete_at, is_last_resort)
                        batch = _Batch()
            finally:
                self._commit(batch, complete_at, is_last_resort)

    def _commit(self, batch: _Batch, complete_at: datetime, is_last_resort: bool) -> None:
        self.inventory.changed += commit_histories(self.store, batch.histories, batch.failures)
        if is_last_resort:
            self.inventory.failures |= batch.failures | {each.cik: each.gap for each in batch.histories if each.gap}
        mark_checked(self.store, self.scope, [each.cik for each in batch.histories if not each.gap], complete_at)

    def _history(self, get: Getter, only_if_wanted: bool, cik: int) -> History | None:
        known: dict[str, Submissions] = {}

        def keep(name: str, body: bytes, parsed: Submissions, fields: dict[str, Any]) -> None:
            known[store_submissions(self.store, name, body, parsed, **fields).sha256] = parsed

        body, main, fields = get(file_name(cik))
        if not main.header or main.header.cik != cik:
            raise BadReplyError(f"{file_name(cik)} is not about CIK {cik}.")
        listed = main.filings.select("form", "filing_date").iter_rows()
        if only_if_wanted and not main.pages and not any(self.scope.wants(*row) for row in listed):
            return None
        keep(file_name(cik), body, main, fields)
        history, fetched = History.load(self.store, cik, known), set[str]()
        while pages := {page.name for page in history.missing_pages(self.scope.since)} - fetched:
            try:
                for name in sorted(pages):
                    keep(name, *get(name))
            except (MissingAtSourceError, BadReplyError) as error:
                return replace(History.load(self.store, cik, known), gap=f"Its older filings are not listed. {error}")
            history, fetched = History.load(self.store, cik, known), fetched | pages
        return history


def _essence(row: Sighting) -> tuple[object, ...]:
    return row.accession, row.cik, form_key(row.form or ""), row.filing_date


def _from_sec(sec: Sec, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    reply = sec.get(f"/submissions/{name}", read_submissions)
    return reply.body, reply.value, reply.fields


def _from_bulk(bulk: Bulk, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    body = bulk.read(name)
    return body, read_submissions(body), bulk.fields
