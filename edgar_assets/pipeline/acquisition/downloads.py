"""The filings that a scope asks for, and getting one of them into the raw store."""

import hashlib
import re
from dataclasses import replace
from datetime import date, datetime
from typing import Literal, NamedTuple

from edgar_assets.clock import now
from edgar_assets.pipeline.acquisition.scope import Scope, members
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.corpus.intake import Arrival, held_as, store_filing, versions_of
from edgar_assets.sources.archives import get_submission, submission_path
from edgar_assets.sources.sec import Sec
from edgar_assets.store import ALL_SHARDS, Shards, Store

# Neither a correction header nor one of its documents counts as the filing.
HELD = """
    select accession from fetch_outcomes
    anti join (from parse_outcomes where status in ('correction_only', 'partial')) using (accession)
    where status = 'fetched'
"""
REVALIDATABLE = f"{HELD} and starts_with(origin, '/Archives/')"  # not imported
# The SEC can also correct or withdraw a filing whose bytes we have lost.
DOWNLOADED = f"""
    {REVALIDATABLE} union all
    select accession from fetch_outcomes where status = 'lost' and starts_with(origin, '/Archives/')
"""

_ADDRESS = re.compile(r"https?://\S+\w")


class ListedFiling(NamedTuple):
    """A filing as EDGAR's lists give it, which is all that is known before it is fetched."""

    accession: str
    cik: int  # of several parties in the scope, the lowest, so that the filing belongs to one shard
    form: str | None = None
    filing_date: date | None = None
    feed_time: datetime | None = None
    json_time: datetime | None = None
    period_end: date | None = None

    @property
    def hints(self) -> Hints:
        return Hints(**{name: value for name, value in self._asdict().items() if name != "accession"})

    def arrival(self, failure: str | None = None) -> Arrival:
        """The address is a column of its own, so that failures with one cause have one reason."""
        reason = failure and _ADDRESS.sub("its address", failure)
        return Arrival(self.accession, self.cik, self.form, submission_path(self.cik, self.accession), reason)


def missing_filings(store: Store, scope: Scope, shards: Shards = ALL_SHARDS) -> list[ListedFiling]:
    return _listed(store, scope, shards, f"accession not in ({HELD})")


def fetched_filings(store: Store, scope: Scope, shards: Shards = ALL_SHARDS) -> list[ListedFiling]:
    return _listed(store, scope, shards, f"accession in ({REVALIDATABLE})")


def fetch_filing(
    store: Store, sec: Sec, filing: ListedFiling, *, revalidate: bool = False, live: bool = False
) -> Literal["fetched", "reused", "unchanged", "revised"]:
    recorded = versions_of(store, [filing.accession]).get(filing.accession, [])
    versions = [version for version in recorded if store.raw.locations(version.sha256)]  # a backup may have none
    is_held = held_as(store, recorded) == "submission"
    if is_held and not revalidate:
        return "reused"
    last = next((version for version in reversed(versions) if version.url and not version.parent_sha256), None)
    reply = get_submission(sec, filing.cik, filing.accession, last, live=live)
    if last and (not reply or hashlib.sha256(reply.body).hexdigest() == last.sha256):
        store.extracts.record([replace(last, fetched_at=now(), **(reply.fields if reply else {}))])
        return "unchanged"
    assert reply
    store_filing(store, filing.accession, reply.body, filing.hints, **reply.fields)
    return "revised" if is_held else "fetched"


def _listed(store: Store, scope: Scope, shards: Shards, condition: str) -> list[ListedFiling]:
    listings, parameters = scope.listings(members(store, scope))
    found = store.query(
        f"""
        select accession, min(cik), min(form), min(filing_date) as day,
            min(feed_time), max(accepted_by), min(period_end)
        from ({listings}) where {condition} group by accession order by day desc, accession
        """,
        parameters,
    )
    ciks = {cik for cik in found.to_series(1).unique() if cik in shards}
    return [ListedFiling(*row) for row in found.iter_rows() if row[1] in ciks]
