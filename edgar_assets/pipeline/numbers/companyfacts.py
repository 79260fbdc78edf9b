"""The SEC's companyfacts files: keeping them, and loading each company's newest as rows."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa

from edgar_assets.clock import end_of_day
from edgar_assets.errors import FilingError
from edgar_assets.filings.companyfacts import read_companyfacts
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.pipeline.numbers.facts import arrow_rows, columns_of
from edgar_assets.store import Extract, Store, Unit
from edgar_assets.store.batches import Rows
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.tables import TABLES
from edgar_assets.store.tables.numbers.facts import COMPANY_FACTS, COMPANYFACTS, COMPANYFACTS_FILINGS

SOURCE, KIND = "edgar", "companyfacts"


def import_companyfacts(store: Store, body: bytes, **extract_fields: Any) -> Extract:
    """Keep a companyfacts file for the next run. Raises `FilingError` if it is not one."""
    if held := store.extracts.holding(SOURCE, KIND, hashlib.sha256(body).hexdigest()):
        key, last_filed = held[0].key, held[0].details.get("last_filed", "")
    else:
        company = read_companyfacts(body)
        key, last_filed = str(company.cik), str(max((fact.filing_date for fact in company.facts), default=""))
    return store.extracts.put(SOURCE, KIND, key, body, details={"last_filed": last_filed}, **extract_fields)


def stale_companyfacts(store: Store, ciks: Sequence[str] | None = None) -> list[Unit]:
    """The companies whose rows do not yet come from their newest stored file."""
    # By content first, so that importing an old download does not take away newer facts.
    newest = {
        cik: max(versions, key=lambda each: (each.details.get("last_filed", ""), each.fetched_at)).sha256
        for cik, versions in sorted(store.extracts.versions(SOURCE, KIND, ciks).items())
    }
    return store.ledger.changed(COMPANYFACTS, CompanyFactsBuilder.code_version(), newest)


class CompanyFactsBuilder(Builder):
    """One row per fact in each company's newest stored companyfacts file."""

    stage = COMPANYFACTS
    version = 2
    batch_size = 40
    activity = "Loading companyfacts"
    sharded = False
    after = ("raw_companyfacts", "imported_files")

    def pending(self) -> list[Unit]:
        return stale_companyfacts(self.store)

    def build(self, batch: Batch) -> Rows:
        parts, jobs = defaultdict(list), [(self.store.raw, str(unit.digest)) for unit in batch.units.values()]
        for cik, (_, rows) in zip(batch.keys, self.map(_listed_rows, jobs), strict=True):
            if isinstance(rows, FilingError):
                batch.fail(cik, rows)
            else:
                for name, data in rows.items():
                    parts[name].append(data)
        return {TABLES[name]: pa.concat_tables(data) for name, data in parts.items()}


def _listed_rows(job: tuple[RawObjects, str]) -> dict[str, pa.Table]:
    """By the name of the table. Runs in a worker."""
    raw, sha256 = job
    company = read_companyfacts(raw.get(sha256))
    shared = {"cik": company.cik, "company_id": str(company.cik), "company_name": company.name, "raw_sha256": sha256}
    tables = {}
    for table, records in ((COMPANY_FACTS, company.facts), (COMPANYFACTS_FILINGS, company.filings())):
        if columns := columns_of(records):
            columns["filed_at"] = list(map(cache(end_of_day), columns["filing_date"]))
            tables[table.name] = arrow_rows(table, columns, shared)
    return tables
