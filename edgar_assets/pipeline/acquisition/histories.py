"""A company's filing history, put together from every stored version of its submissions JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import polars as pl

from edgar_assets.clock import EASTERN, end_of_day
from edgar_assets.sources.submissions import CompanyHeader, FormerName, Page, Submissions, file_name, read_submissions
from edgar_assets.store import Extract, Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables.acquisition import COMPANY_LISTINGS, COMPANY_NAMES, COMPANY_PROFILES, LISTED, PROFILES

SOURCE, KIND = "edgar", "submissions"
VERSION = "3"
MAX_PAGES = 300
PAGE_OVERRUN = timedelta(days=7)  # a page can hold filings dated after the last day that the main file gives for it


@dataclass(frozen=True)
class History:
    cik: int
    main: Submissions | None
    filings: pl.DataFrame
    pages_held: frozenset[str]
    digest: str
    error: str | None = None  # why a continuation page could not be fetched

    @classmethod
    def load(cls, store: Store, cik: int, known: Mapping[str, Submissions]) -> "History":
        """`known` holds files that have just been read, by hash."""

        def read(extract: Extract) -> Submissions:
            return known.get(extract.sha256) or read_submissions(store.raw.get(extract.sha256))

        mains = _oldest_first(store.extracts.versions(SOURCE, KIND, [file_name(cik)]).get(file_name(cik), []))
        main = read(mains[-1]) if mains else None
        pages = store.extracts.versions(SOURCE, KIND, _page_names(cik, main))
        frames = [read(version).filings for versions in pages.values() for version in reversed(versions)]
        filings = _union_with_older_files(main, frames, map(read, mains[:-1])) if main else _union(frames)
        hashes = sorted(version.sha256 for versions in (mains, *pages.values()) for version in versions)
        return cls(cik, main, filings, frozenset(pages), digest_of(hashes, mains and mains[-1].sha256))

    def missing_pages(self, since: date | None) -> list[Page]:
        """The pages to fetch so that no filing since that date is left out."""
        if not self.main:
            return []
        wanted = [page for page in self.main.pages if not since or page.filing_to >= since - PAGE_OVERRUN]
        if absent := [page for page in wanted if page.name not in self.pages_held]:
            return absent
        counted = [page for page in self.main.pages if page.name in self.pages_held]
        return wanted if len(self.filings) < len(self.main.filings) + sum(p.filing_count for p in counted) else []


def store_submissions(store: Store, name: str, body: bytes, parsed: Submissions, **fields: Any) -> Extract:
    details = {"newest": parsed.newest and parsed.newest.isoformat()}
    return store.extracts.put(SOURCE, KIND, name, body, details=details, **fields)


def commit_histories(store: Store, histories: Sequence[History], failures: Mapping[int, str] | None = None) -> int:
    """Returns how many had changed."""
    basis, held = store.ledger.seq(), store.ledger.units(LISTED, [str(each.cik) for each in histories])
    units = {
        each.cik: Unit(str(each.cik), str(each.cik), VERSION, basis, digest=each.digest, reason=each.error)
        for each in histories
    }
    changed = [each for each in histories if _differs(held.get(str(each.cik)), units[each.cik])]
    failed = [
        Unit(str(cik), str(cik), VERSION, basis, state="failed", reason=why) for cik, why in (failures or {}).items()
    ]
    done: dict[Stage, list[Unit]] = {LISTED: [units[each.cik] for each in changed] + failed}
    rows = dict(_listed_rows(changed)) if changed else {}
    if profiles := [_profile(each.main, each.main.header) for each in changed if each.main and each.main.header]:
        done[PROFILES] = [Unit(row["profile_id"], basis=basis, digest=digest_of(row)) for row in profiles]
        rows[COMPANY_PROFILES] = COMPANY_PROFILES.from_dicts(profiles)
    if changed or failed:
        store.commit_together(done, rows)
    return len(changed)


def _oldest_first(versions: list[Extract]) -> list[Extract]:
    """A download outdates all that was held before it. A local or bulk copy is as recent as its newest filing."""
    latest = max((at for at, each in enumerate(versions) if each.url and not each.parent_sha256), default=0)
    ranked = sorted(enumerate(versions), key=lambda pair: (pair[0] >= latest, pair[1].details.get("newest") or ""))
    return [version for _, version in ranked]


def _page_names(cik: int, main: Submissions | None) -> list[str]:
    """A page can be imported before its main file."""
    if main:
        return [page.name for page in main.pages]
    return [f"CIK{cik:010}-submissions-{number:03}.json" for number in range(1, MAX_PAGES)]


def _union_with_older_files(main: Submissions, pages: list[pl.DataFrame], older: Iterable[Submissions]) -> pl.DataFrame:
    """Filings roll from the main file onto a page. Older main files hold them, which saves fetching the page."""
    filings = _union([main.filings, *pages])
    if not main.pages:
        return filings
    expected = len(main.filings) + sum(page.filing_count for page in main.pages)
    has_rolled_off = pl.col("filing_date") <= pl.lit(main.filings["filing_date"].min())
    unread = iter(older)
    while len(filings) < expected and (earlier := next(unread, None)):
        filings = _union([filings, earlier.filings.filter(has_rolled_off)])
    return filings


def _differs(old: Unit | None, new: Unit) -> bool:
    return not old or (old.digest, old.version, old.reason) != (new.digest, new.version, new.reason)


def _union(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames).unique("accession", keep="first", maintain_order=True)


def _listed_rows(histories: Sequence[History]) -> Rows:
    listings = _listings(histories)
    first_listed = dict(listings.group_by("cik").agg(pl.min("listed_at")).iter_rows())
    names = [row for each in histories for row in _names(each, first_listed.get(each.cik))]
    return {COMPANY_LISTINGS: listings, COMPANY_NAMES: COMPANY_NAMES.from_tuples(names)}


def _names(history: History, first_listed: datetime | None) -> Iterator[tuple[Any, ...]]:
    """These give a company its name at times before its header was first seen."""
    main = history.main
    if not (main and main.header and first_listed):
        return
    since = min([first_listed, *(end_of_day(page.filing_from) for page in main.pages if page.filing_from)])
    former = sorted(_lasting_names(main.header.former_names), key=lambda each: each.last_day or date.min)
    names = [*(each.name for each in former), main.header.name]
    starts = [since, *(max(since, end_of_day(each.last_day or date.min)) for each in former)]
    for at, (name, start) in enumerate(zip(names, starts, strict=True)):
        yield history.cik, at, name or None, start


def _lasting_names(names: Sequence[FormerName]) -> list[FormerName]:
    """Without the spellings that a filing or two used while another name was in force."""
    spans = [(each.first_day or date.min, each.last_day, each) for each in names if each.last_day]
    return [each for first, last, each in spans if not any(start <= first and last < end for start, end, _ in spans)]


def _listings(histories: Sequence[History]) -> pl.DataFrame:
    day_end = (pl.col("filing_date").cast(pl.Datetime("us")) + pl.duration(days=1, microseconds=-1)).dt
    rows = pl.concat(each.filings.with_columns(cik=pl.lit(each.cik, pl.Int64)) for each in histories)
    return rows.with_columns(
        listed_at=pl.coalesce("accepted_by", day_end.replace_time_zone(EASTERN.key).dt.convert_time_zone("UTC"))
    )


def _profile(main: Submissions, header: CompanyHeader) -> dict[str, Any]:
    address = header.addresses.get("business") or {}
    plain = header.model_dump(include=set(COMPANY_PROFILES.column_names))
    return {name: None if value == "" else value for name, value in plain.items()} | {
        "profile_id": f"{header.cik}|{main.newest or ''}",
        "city": address.get("city") or None,
        "state": address.get("stateOrCountry") or None,
        "known_at": main.newest and end_of_day(main.newest),
    }
