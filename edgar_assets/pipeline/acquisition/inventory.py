"""Keeps each company's list of filings current, asking the SEC only about companies that have filed."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, InputError, MissingAtSourceError
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.histories import History, commit_histories, store_submissions
from edgar_assets.pipeline.acquisition.list_checks import all_filers_key, cheaper_by_index, checked_at, mark_checked
from edgar_assets.pipeline.acquisition.recent_filings import filed_since, record_index_entries
from edgar_assets.pipeline.acquisition.scope import Scope, form_key, members
from edgar_assets.pipeline.outcome import Outcome
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK, BulkArchive, open_bulk
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.indexes import IndexEntry
from edgar_assets.sources.sec import Sec
from edgar_assets.sources.submissions import FILE_NAME, Submissions, file_name, read_submissions
from edgar_assets.store import Store

ROWS_PER_COMMIT = 200_000
COMPANIES_PER_COMMIT = 500

# Gets one file by name: its body, what it says, and its fields for the extract catalog.
FileGetter = Callable[[str], tuple[bytes, Submissions, dict[str, Any]]]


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
) -> Outcome:
    refresh = _InventoryRefresh(store, sec, scope)
    with store.leases.hold(f"inventory:{scope.id}"):
        if scope.is_all_filers:
            refresh.all_filers(revalidate, local_zip)
        else:
            refresh.companies(members(store, scope), revalidate, local_zip)
    return refresh.outcome


@dataclass
class _InventoryRefresh:
    store: Store
    sec: Sec
    scope: Scope
    outcome: Outcome = field(default_factory=lambda: Outcome(Counter(asked=0, changed=0)))

    def companies(self, ciks: set[int], revalidate: bool, local_zip: Path | None) -> None:
        checked = {} if revalidate else checked_at(self.store, self.scope, ciks)
        unknown = ciks - checked.keys()
        if unknown and not revalidate and (local_zip or len(unknown) >= COMPANIES_FOR_BULK):
            with (
                suppress(MissingAtSourceError, BadReplyError),  # each company is asked for below
                open_bulk(self.store, self.sec, "submissions", local_zip) as bulk,
            ):
                self._import_lists(unknown, partial(_from_bulk, bulk), bulk.complete_at, report_failures=False)
            checked = checked_at(self.store, self.scope, ciks)
        started, unchanged, unlisted = now(), cheaper_by_index(checked), []
        if unchanged:
            entries, is_complete = filed_since(self.store, self.sec, min(checked[cik] for cik in unchanged))
            unlisted = self._unlisted([row for row in entries if row.cik in ciks])
            unchanged = unchanged - {row.cik for row in unlisted} if is_complete else set()
        self._fetch_lists(ciks - unchanged, unlisted)
        mark_checked(self.store, self.scope, unchanged, started)

    def all_filers(self, revalidate: bool, local_zip: Path | None) -> None:
        name, started = all_filers_key(self.scope), now()
        checked = None if revalidate else checked_at(self.store, self.scope, [name]).get(name)
        entries, is_complete = filed_since(self.store, self.sec, checked) if checked else ([], False)
        if not checked or (not is_complete and eastern_day(checked) < eastern_day(started)):
            with open_bulk(self.store, self.sec, "submissions", local_zip) as bulk:
                checked = bulk.complete_at
                mains = (match for each in bulk.archive.namelist() if (match := FILE_NAME.fullmatch(each)))
                ciks = [int(match[1]) for match in mains if not match[2]]
                self._import_lists(ciks, partial(_from_bulk, bulk), checked, only_in_scope=True)
            entries, is_complete = filed_since(self.store, self.sec, checked)
        unlisted = self._unlisted([row for row in entries if self.scope.wants(row.form, row.filing_date)])
        self._fetch_lists({row.cik for row in unlisted}, unlisted)
        mark_checked(self.store, self.scope, [name], started if is_complete else checked)
        if not is_complete:
            self.outcome.notices.append(
                f"The feed and the daily indexes leave a gap, so filings since {eastern_day(checked)} may be missing. "
                "A later run fills it."
            )

    def _fetch_lists(self, ciks: Collection[int], unlisted: list[IndexEntry]) -> None:
        self.outcome.counts["asked"] += len(ciks)
        self._import_lists(ciks, partial(_from_sec, self.sec), now())
        record_index_entries(self.store, self._unlisted(unlisted))

    def _unlisted(self, entries: list[IndexEntry]) -> list[IndexEntry]:
        """Entries that their company's list lacks, or has under another form or date, as after a correction."""
        if not entries:
            return []
        sql = "select accession, cik, form, filing_date from company_listings where accession in (select unnest(?))"
        rows = self.store.query(sql, [[row.accession for row in entries]]).iter_rows()
        listed = {_listing_key(IndexEntry(*row)) for row in rows}
        return [row for row in entries if _listing_key(row) not in listed]

    def _import_lists(
        self,
        ciks: Collection[int],
        get: FileGetter,
        complete_at: datetime,
        *,
        report_failures: bool = True,
        only_in_scope: bool = False,
    ) -> None:
        histories: list[History] = []
        failures: dict[int, str] = {}

        def commit() -> None:
            self.outcome.counts["changed"] += commit_histories(self.store, histories, failures)
            if report_failures:
                reasons = failures | {each.cik: each.error for each in histories if each.error}
                self.outcome.failures |= {f"CIK {cik}": reason for cik, reason in reasons.items()}
            mark_checked(self.store, self.scope, [each.cik for each in histories if not each.error], complete_at)

        fetch, rows = partial(self._history, get, only_in_scope), 0
        with closing(fetch_each(self.sec, "Listing companies' filings", fetch, sorted(ciks))) as results:
            try:
                for cik, result in results:
                    if isinstance(result, History):
                        histories.append(result)
                        rows += len(result.filings)
                    elif result and report_failures:
                        failures[cik] = str(result)
                    if rows > ROWS_PER_COMMIT or len(histories) >= COMPANIES_PER_COMMIT:
                        commit()
                        histories, failures, rows = [], {}, 0
            finally:
                commit()

    def _history(self, get: FileGetter, only_in_scope: bool, cik: int) -> History | None:
        known: dict[str, Submissions] = {}

        def keep(name: str, body: bytes, parsed: Submissions, fields: dict[str, Any]) -> None:
            known[store_submissions(self.store, name, body, parsed, **fields).sha256] = parsed

        body, main, fields = get(file_name(cik))
        if not main.header or main.header.cik != cik:
            raise BadReplyError(f"{file_name(cik)} is not about CIK {cik}.")
        listed = main.filings.select("form", "filing_date").iter_rows()
        if only_in_scope and not main.pages and not any(self.scope.wants(*row) for row in listed):
            return None
        keep(file_name(cik), body, main, fields)
        history, fetched = History.load(self.store, cik, known), set[str]()
        while pages := {page.name for page in history.missing_pages(self.scope.since)} - fetched:
            try:
                for name in sorted(pages):
                    keep(name, *get(name))
            except (MissingAtSourceError, BadReplyError) as error:
                return replace(History.load(self.store, cik, known), error=f"Its older filings are not listed. {error}")
            history, fetched = History.load(self.store, cik, known), fetched | pages
        return history


def _listing_key(row: IndexEntry) -> tuple[object, ...]:
    return row.accession, row.cik, form_key(row.form or ""), row.filing_date


def _from_sec(sec: Sec, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    reply = sec.get(f"/submissions/{name}", read_submissions)
    return reply.body, reply.value, reply.fields


def _from_bulk(bulk: BulkArchive, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    body = bulk.read(name)
    return body, read_submissions(body), bulk.fields
