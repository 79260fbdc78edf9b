"""XBRL facts: those read from filings, those from the SEC's companyfacts files, and the view that joins the two."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import ACCESSION, CIK, COMPANY_ID, FILED_AT, FORM
from edgar_assets.store.tables.corpus import PARSED, filing_table

COMPANYFACTS = Stage("companyfacts", unit="cik")

EXACT = "DECIMAL(38,10)"

PERIOD_START = Column("period_start", "DATE", "The first day of the period; NULL for a value at one date.")
PERIOD_END = Column("period_end", "DATE", "The last day of the period, or the date of a balance.")
UNIT = Column("unit", "VARCHAR", "The unit, such as USD, shares or EUR/shares; NULL for text.")
SHOWN_IN = (
    Column("document_id", "VARCHAR", "With chunk_idx, the row of filing_chunks that shows an inline fact."),
    Column("chunk_idx", "INTEGER", "The first chunk that shows it; NULL if it is hidden or not inline."),
)

_ANY_FACT = (
    ACCESSION,
    CIK,
    COMPANY_ID,
    FORM,
    Column("concept", "VARCHAR", "The XBRL concept, such as us-gaap:Revenues."),
    PERIOD_START,
    PERIOD_END,
    Column("value", EXACT, "The number as filed, with its scale and sign applied; NULL if it is nil or text."),
    UNIT,
)
_READ_FACT = (
    Column("dimensions", "VARCHAR", "A JSON object from axis to member, sorted by axis; {} for the company's total."),
    Column("decimals", "INTEGER", "The stated precision: -6 is to the nearest million. NULL if exact or not stated."),
    Column("text", "VARCHAR", "The value of a fact that is not a number, or of a number that value cannot hold."),
    Column("fact_idx", "INTEGER", "The position in the filing at which the fact first occurs, from 0."),
    *SHOWN_IN,
)
_LISTED_AT = FILED_AT._replace(description="The end of the Eastern filing day, since the file gives no time.")
_WHAT_IT_STATES = ("accession", "concept", "period_start", "period_end", "unit")

FILING_FACTS = filing_table(
    name="filing_facts",
    description="One row per distinct XBRL fact read from a filing's own documents. Query facts instead.",
    key=(*_WHAT_IT_STATES, "dimensions"),
    columns=(*_ANY_FACT, *_READ_FACT, FILED_AT),
)

COMPANY_FACTS = Table(
    name="company_facts",
    description="One row per fact in a company's latest companyfacts file, even of a withdrawn filing. Query facts.",
    stage=COMPANYFACTS,
    key=("cik", *_WHAT_IT_STATES),
    columns=(
        *_ANY_FACT,
        _LISTED_AT,
        Column("raw_sha256", "VARCHAR", "SHA-256 of the companyfacts file."),
    ),
)

COMPANYFACTS_FILINGS = Table(
    name="companyfacts_filings",
    description="One row per filing that a company's latest companyfacts file cites, whether or not it is held.",
    stage=COMPANYFACTS,
    key=("cik", "accession"),
    columns=(
        ACCESSION,
        CIK,
        COMPANY_ID,
        Column("company_name", "VARCHAR", "The company's name when the file was downloaded; it has no history."),
        FORM,
        Column("period_end", "DATE", "The latest date for which the filing gives many facts."),
        _LISTED_AT,
    ),
)

BACKDATED_FILINGS = Table(
    name="backdated_filings",
    description="One row per filing with facts that was accepted after its filing date, which companyfacts goes by.",
    stage=PARSED,
    key=("accession",),
    known_at="dated_at",
    columns=(ACCESSION, FILED_AT, Column("dated_at", "TIMESTAMPTZ", "The end of the Eastern filing day.")),
)

MATCHED_DOCUMENTS = View(
    name="matched_documents",
    description="One row per annual or quarterly report that is held without its accession, and is in companyfacts.",
    key=("cik", "cited_as"),
    columns=(ACCESSION, CIK, Column("cited_as", "VARCHAR", "The accession number that companyfacts gives it.")),
    # The first filing, so that a later one of the same form and period lends its figures no earlier date.
    sql="""
        select cik, arg_min(cited.accession, (cited.filed_at, cited.accession)) as cited_as,
            min(filings.accession) as accession
        from filings join companyfacts_filings as cited using (cik, form, period_end)
        where form in ('10-K', '10-Q', '20-F', '40-F')
        group by cik, form, period_end having bool_and(starts_with(filings.accession, 'sha256-'))
    """,
)

FACTS = View(
    name="facts",
    description="One row per XBRL fact per filing that states it, so a restated number has a row for each version.",
    key=("company_id", *_WHAT_IT_STATES, "dimensions"),
    columns=(
        *_ANY_FACT,
        *_READ_FACT,
        Column("source", "VARCHAR", "filing, or companyfacts for a fact that no document in this store shows."),
        FILED_AT,
    ),
    # An outer join, because DuckDB carries a query's filters across one, and not across an anti join.
    sql="""
        select *, 'filing' as source from filing_facts
        union all by name
        select listed.* exclude (raw_sha256, filed_at), '{}' as dimensions, 'companyfacts' as source,
            coalesce(backdated.filed_at, listed.filed_at) as filed_at
        from company_facts as listed
        left join backdated_filings as backdated on backdated.accession = listed.accession
        left join matched_documents as lone on lone.cited_as = listed.accession and lone.cik = listed.cik
        left join (from filing_facts where dimensions = '{}') as shown
            on shown.accession = coalesce(lone.accession, listed.accession) and shown.cik = listed.cik
            and shown.concept = listed.concept and shown.period_end = listed.period_end and shown.unit = listed.unit
            and shown.period_start is not distinct from listed.period_start
        where shown.accession is null and listed.accession not in (
            select accession from parse_outcomes where status = 'withdrawn'
            union all
            select accession from backdated_filings anti join filings using (accession)  -- not yet accepted
        )
    """,
)
