"""Ownership forms into rows."""

import pyarrow as pa

from edgar_assets.filings.ownership import read_ownership
from edgar_assets.filings.records import Filing
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.pipeline.numbers.facts import arrow_rows, finding_rows, of_filing
from edgar_assets.store.schema import Table
from edgar_assets.store.tables.numbers import holdings, insiders, profiles


def ownership_rows(filing: Filing, identity: Identity) -> dict[Table, pa.Table]:
    found = read_ownership(filing, identity.form, identity.filing_date)
    # What the form says of itself, such as who the issuer is, comes before what its header says.
    stated = {name: value for name, value in found.common.items() if value is not None}
    constants = {"holder_name": identity.company_name} | of_filing(identity) | stated
    tables = {
        insiders.INSIDER_LINES: found.insider_lines,
        insiders.INSIDER_OWNERS: found.insider_owners,
        holdings.HOLDING_REPORTS: found.holding_reports,
        holdings.HOLDING_LINES: found.holding_lines,
        profiles.EXEMPT_OFFERINGS: found.exempt_offerings,
        profiles.PROPOSED_SALES: found.proposed_sales,
        profiles.BENEFICIAL_OWNERS: found.beneficial_owners,
    }
    return finding_rows(found.findings, identity) | {
        table: arrow_rows(table, {name: [row.get(name) for row in rows] for name in set().union(*rows)}, constants)
        for table, rows in tables.items()
        if rows
    }
