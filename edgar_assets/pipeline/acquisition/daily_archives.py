"""A whole day's filings in one request, from the SEC's daily `.nc.tar.gz`, with its corrections and deletions."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import date

from edgar_assets.clock import now
from edgar_assets.errors import BadReplyError, FilingError, MissingAtSourceError
from edgar_assets.filings import check_submission, read_header
from edgar_assets.pipeline.acquisition.downloads import ListedFiling, missing_filings
from edgar_assets.pipeline.acquisition.scope import Scope
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.corpus.intake import Arrival, held_as, store_filing, versions_of
from edgar_assets.pipeline.importing.local_files import unpack
from edgar_assets.sources.bulk import hash_file
from edgar_assets.sources.calendar import eastern_day
from edgar_assets.sources.indexes import daily_archive_path
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store

# An archive holds every filer's day and can be gigabytes. This many filings take about as long to ask for singly.
MIN_FILINGS_FOR_ARCHIVE = 400


def days_worth_an_archive(store: Store, scope: Scope) -> dict[date, dict[str, ListedFiling]]:
    """The past days with enough missing filings, over all shards, for one archive to be quicker."""
    by_day: dict[date, dict[str, ListedFiling]] = defaultdict(dict)
    for filing in missing_filings(store, scope):
        if filing.filing_date and filing.filing_date < eastern_day(now()):
            by_day[filing.filing_date][filing.accession] = filing
    return {day: filings for day, filings in by_day.items() if len(filings) >= MIN_FILINGS_FOR_ARCHIVE}


def import_daily_archive(store: Store, sec: Sec, day: date, wanted: Mapping[str, ListedFiling]) -> list[Arrival]:
    """Store the wanted filings and all corrections. Whatever the archive lacks is left to be fetched singly."""
    with store.leases.hold(f"daily_archive:{day}"), ExitStack() as stack:
        stored = versions_of(store, list(wanted))
        missing = {accession for accession in wanted if held_as(store, stored.get(accession, [])) != "submission"}
        if len(missing) < MIN_FILINGS_FOR_ARCHIVE:  # another shard has been here
            return []
        path = store.home / "bulk" / f"{day:%Y%m%d}.nc.tar.gz"  # a fixed name: what a killed run leaves is overwritten
        path.parent.mkdir(exist_ok=True)
        stack.callback(path.unlink, missing_ok=True)
        try:
            reply = sec.download(daily_archive_path(day), path, hash_file)
        except (MissingAtSourceError, BadReplyError):
            return []
        arrivals = []
        for member in unpack(path):
            try:
                body = member.read()
                header = read_header(body)
                is_correction = header.is_correction or header.is_deletion
                if not header.accession or not (header.accession in missing or is_correction):
                    continue
                check_submission(body)
            except FilingError:
                continue
            filing = wanted.get(header.accession)
            hints = filing.hints if filing else Hints()
            store_filing(store, header.accession, body, hints, url=reply.url, parent_sha256=reply.value)
            cik = filing.cik if filing else header.company.cik if header.company else None
            arrivals.append(Arrival(header.accession, cik, header.form, daily_archive_path(day)))
        return arrivals
