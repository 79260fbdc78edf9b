"""Keeps each company's list of filings current, asking the SEC only about companies that have filed."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from edgar_assets.clock import now
from edgar_assets.errors import InputError, MissingAtSourceError, SourceError
from edgar_assets.pipeline.acquisition.fetching import fetch_each
from edgar_assets.pipeline.acquisition.histories import History, commit_histories, store_submissions
from edgar_assets.pipeline.acquisition.scope import Scope, asked_form_key, form_key, members
from edgar_assets.pipeline.acquisition.sightings import filed_since, record_sightings
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.bulk import COMPANIES_FOR_BULK, Bulk, open_bulk
from edgar_assets.sources.calendar import eastern_day, weekdays
from edgar_assets.sources.indexes import LAST_START, PAGE_ROWS, Sighting
from edgar_assets.sources.sec import BadReplyError, Sec
from edgar_assets.sources.submissions import FILE_NAME, Submissions, file_name, read_submissions
from edgar_assets.store import Store

ROWS_PER_COMMIT = 200_000
COMPANIES_PER_COMMIT = 500
RECENTLY = timedelta(days=3 * 365)
FEED_REQUESTS = LAST_START // PAGE_ROWS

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


def scope_notices(store: Store, scope: Scope) -> list[str]:
    """Signs that the scope is not what the user meant."""
    listings, parameters = scope.listings(members(store, scope))
    found = {
        form_key(form) for form in store.query(f"select distinct form from ({listings})", parameters)["form"] if form
    }
    notices = [
        f"No filing of form {form} is listed for these companies and dates."
        for form in scope.forms
        if scope.form_keys and not {asked_form_key(form), f"{asked_form_key(form)}/A"} & found
    ]
    if not found and not notices:
        notices.append("No filing is listed for these companies, forms and dates. Foreign companies file 20-F and 6-K.")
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
    return notices + [
        f"{name} (CIK {cik}) succeeded another company on {day}. Its earlier filings are under that company's CIK."
        for name, cik, day in successors.iter_rows()
    ]


def checked_at(store: Store, scope: Scope, names: Iterable[Any]) -> dict[Any, datetime]:
    """When each was last known to be complete, as far back as the scope reaches. The others are left out."""
    marks, since = store.state.get("inventory"), str(scope.since or date.min)
    found = ((name, marks.get(str(name))) for name in names)
    return {name: datetime.fromisoformat(mark[0]) for name, mark in found if mark and mark[1] <= since}


def cheaper_by_index(checked: Mapping[int, datetime]) -> set[int]:
    """The companies for which reading the indexes costs fewer requests than asking about each."""
    oldest_first, today = sorted(checked, key=checked.__getitem__), eastern_day(now())
    days = {day: len(weekdays(day, today)) for day in set(map(eastern_day, checked.values()))}
    costs = [asked + days[eastern_day(checked[cik])] + FEED_REQUESTS for asked, cik in enumerate(oldest_first)]
    return set(oldest_first[costs.index(min(costs)) :]) if costs and min(costs) < len(checked) else set()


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
            try:
                with open_bulk(self.store, self.sec, "submissions", local_zip) as bulk:
                    self._load(unknown, partial(_from_bulk, bulk), bulk.complete_at, is_last_resort=False)
            except (MissingAtSourceError, BadReplyError):
                pass  # each company is asked for below
            checked = checked_at(self.store, self.scope, ciks)
        started, quiet, unlisted = now(), cheaper_by_index(checked), []
        if quiet:
            sightings, is_complete = filed_since(self.store, self.sec, min(checked[cik] for cik in quiet))
            unlisted = self._unlisted([row for row in sightings if row.cik in ciks])
            quiet = quiet - {row.cik for row in unlisted} if is_complete else set()
        self._ask(ciks - quiet, unlisted)
        self._mark(quiet, started)

    def all_filers(self, revalidate: bool, local_zip: Path | None) -> None:
        name, started = f"all:{self.scope.id}", now()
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
        self._mark([name], started if is_complete else checked)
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
        if not sightings:
            return []
        sql = "select accession, cik from company_listings where accession in (select unnest(?))"
        listed = set(self.store.query(sql, [[row.accession for row in sightings]]).iter_rows())
        return [row for row in sightings if (row.accession, row.cik) not in listed]

    def _load(
        self,
        ciks: Collection[int],
        get: Getter,
        complete_at: datetime,
        *,
        is_last_resort: bool = True,
        only_if_wanted: bool = False,
    ) -> None:
        histories: list[History] = []
        failures: dict[int, str] = {}

        def commit() -> None:
            self.inventory.changed += commit_histories(self.store, histories, failures)
            self.inventory.failures |= failures
            self._mark([each.cik for each in histories if not each.gap], complete_at)
            histories.clear()
            failures.clear()

        rows = 0
        outcomes = fetch_each(self.sec, partial(self._history, get, only_if_wanted), sorted(ciks))
        with progress("Listing companies' filings", len(ciks)) as advance, closing(outcomes):
            try:
                for cik, outcome in outcomes:
                    advance(1)
                    if isinstance(outcome, History):
                        histories.append(outcome)
                        rows += len(outcome.filings)
                        if outcome.gap and is_last_resort:
                            self.inventory.failures[cik] = outcome.gap
                    elif isinstance(outcome, SourceError) and is_last_resort:
                        failures[cik] = str(outcome)
                    if rows > ROWS_PER_COMMIT or len(histories) >= COMPANIES_PER_COMMIT:
                        commit()
                        rows = 0
            finally:
                commit()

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

    def _mark(self, names: Collection[Any], moment: datetime) -> None:
        if not names:
            return
        since = str(self.scope.since or date.min)
        with self.store.state.edit("inventory") as marks:
            for name in map(str, names):
                marks[name] = [moment.isoformat(), min(since, marks.get(name, [None, since])[1])]


def _from_sec(sec: Sec, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    reply = sec.get(f"/submissions/{name}", read_submissions)
    return reply.body, reply.value, reply.fields


def _from_bulk(bulk: Bulk, name: str) -> tuple[bytes, Submissions, dict[str, Any]]:
    body = bulk.read(name)
    return body, read_submissions(body), bulk.fields
