"""Where numbers could not be read, do not add up or were withheld, and why."""

from edgar_assets.store.schema import Column, Table, View
from edgar_assets.store.tables.columns import ACCESSION, CIK, COMPANY_ID, FORM, INPUT_ACCESSIONS
from edgar_assets.store.tables.corpus import filing_table
from edgar_assets.store.tables.numbers.facts import EXACT
from edgar_assets.store.tables.numbers.marts import KNOWN_AT, MARTS

_KEY = ("accession", "finding", "subject")
_FINDING = (
    ACCESSION,
    CIK,
    COMPANY_ID,
    FORM,
    Column("finding", "VARCHAR", "The kind, such as conflicting_facts, unbalanced_sheet or holdings_total_mismatch."),
    Column("subject", "VARCHAR", "The fact, line, field or total concerned."),
    Column("explanation", "VARCHAR", "What is wrong, and what the tables show because of it."),
    Column("expected", EXACT, "Where two numbers should agree, the one that the filer states or that is shown."),
    Column("found", EXACT, "The other number."),
    KNOWN_AT,
)

FILING_FINDINGS = filing_table(
    name="filing_findings",
    description="One row per problem with a number that was found in reading a filing. Query quality_findings instead.",
    key=_KEY,
    columns=_FINDING,
)

STATEMENT_FINDINGS = Table(
    name="statement_findings",
    description="One row per problem found in a filing's financial statements. Query quality_findings instead.",
    stage=MARTS,
    key=("company_id", *_KEY),
    columns=(*_FINDING, INPUT_ACCESSIONS),
)

QUALITY_FINDINGS = View(
    name="quality_findings",
    description="One row per number that could not be read, does not add up or was withheld, with the reason.",
    key=("company_id", *_KEY),
    columns=_FINDING,
    sql="from filing_findings union all by name from statement_findings",
)
