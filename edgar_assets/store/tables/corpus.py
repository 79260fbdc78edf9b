"""What the reader makes of each filing, and the record of getting and reading it."""

from functools import partial

from edgar_assets.store.schema import Column, References, Stage, Table
from edgar_assets.store.tables.columns import (
    ACCESSION,
    CHUNK_IDX,
    CIK,
    COMPANY_ID,
    DOCUMENT_ID,
    FILED_AT,
    FORM,
    ITEM,
    PART,
    RAW_SHA256,
    SECTION_IDX,
)

RAW = Stage("raw_filings", unit="accession")
PARSED = Stage("parsed_filings", unit="accession", inputs=(RAW,))
CHANGE_LOG = Stage("changes", unit=None)

OF_A_FILING: References = {("accession",): "filings"}
OF_A_SECTION: References = {("accession", "section_idx"): "filing_sections"}
OF_A_CHUNK: References = {("document_id", "chunk_idx"): "filing_chunks"}
NAMING_FILINGS = ("filings", "company_listings", "index_listings", "companyfacts_filings")
SPANS = "STRUCT(document_id VARCHAR, char_start INTEGER, char_end INTEGER)[]"

# A table that is read with the filing, and whose rows join `filings`.
filing_table = partial(Table, stage=PARSED, references=OF_A_FILING)

FILINGS = Table(
    name="filings",
    description="One row per filing, in its latest revision.",
    stage=PARSED,
    key=("accession",),
    provenance=("processor_version",),
    columns=(
        ACCESSION,
        CIK,
        COMPANY_ID,
        Column("company_name", "VARCHAR", "The company's name when it filed; for ownership forms, the issuer's."),
        FORM,
        FILED_AT,
        Column(
            "filed_at_source",
            "VARCHAR",
            "Where filed_at came from: header, feed, submissions_json (the later of its two readings) or date "
            "(the end of the Eastern filing day).",
        ),
        Column("filing_date", "DATE", "The official filing date; after 17:30 Eastern, usually the next business day."),
        Column("period_end", "DATE", "The end of the period reported on, or the date of an 8-K's event."),
        Column("items", "VARCHAR[]", "The Item numbers of an 8-K."),
        Column("tickers", "VARCHAR[]", "The tickers of the company's shares, as its tagged cover page gives them."),
        Column("document_id", "VARCHAR", "The primary document; NULL if the filing has no text."),
        Column("corrected_at", "TIMESTAMPTZ", "When the SEC last corrected the filing's header."),
        Column("source_url", "VARCHAR", "The filing's index page at the SEC."),
        RAW_SHA256,
        Column("raw_bytes", "BIGINT", "The size of the uncompressed bytes."),
        Column("processor_version", "INTEGER", "The version of the reader that made the filing's rows."),
    ),
)

FILING_PARTIES = filing_table(
    name="filing_parties",
    description="One row per party named in a filing's header.",
    key=("accession", "party_idx"),
    columns=(
        ACCESSION,
        Column("party_idx", "INTEGER", "The party's position in the header, from 0."),
        Column("cik", "BIGINT", "The party's Central Index Key."),
        Column("name", "VARCHAR", "The party's name when the filing was made."),
        Column("role", "VARCHAR", "filer, issuer, reporting_owner, subject_company, filed_by, ..."),
        Column("sic", "VARCHAR", "The party's Standard Industrial Classification code."),
        Column("state_of_incorporation", "VARCHAR", "EDGAR's code for its state or country."),
        Column("fiscal_year_end", "VARCHAR", "The end of its fiscal year, as MMDD."),
        FILED_AT,
    ),
)

DOCUMENTS = filing_table(
    name="documents",
    description="One row per file in a submission, with its markdown if it has text.",
    key=("accession", "document_idx"),
    rows_per_group=512,
    columns=(
        ACCESSION,
        Column("document_idx", "INTEGER", "The file's position in the filing, from 0 for the primary one."),
        DOCUMENT_ID._replace(description=DOCUMENT_ID.description + " NULL for the others."),
        Column("sequence", "INTEGER", "The SEQUENCE that the submission gives it."),
        Column("type", "VARCHAR", "The form or exhibit type, such as 10-K or EX-99.1."),
        Column("filename", "VARCHAR", "The file's name in the submission."),
        Column("description", "VARCHAR", "The filer's description of it."),
        Column("format", "VARCHAR", "html, text, pdf, xml, xbrl, generated, graphic or binary."),
        Column("sibling_of", "VARCHAR", "For a PDF copy, the document_id of the HTML that is read in its place."),
        Column("note", "VARCHAR", "Why it has no text."),
        Column("pages", "INTEGER", "Pages found; a lower bound for HTML."),
        Column("chunks", "INTEGER", "The number of its chunks."),
        Column("raw_start", "BIGINT", "Where its body starts in the filing's raw bytes."),
        Column("raw_end", "BIGINT", "Where its body ends in the filing's raw bytes."),
        Column("source_url", "VARCHAR", "The file's address at the SEC; NULL if it has no file name."),
        Column("markdown", "VARCHAR", "The whole text. Character offsets in other tables count into this, from 0."),
        FILED_AT,
    ),
)

FILING_SECTIONS = filing_table(
    name="filing_sections",
    description="One row per Item or other section of a filing; a heading of several Items gives a row to each.",
    key=("accession", "section_idx"),
    rows_per_group=512,
    columns=(
        ACCESSION,
        SECTION_IDX,
        DOCUMENT_ID,
        CIK,
        FORM,
        Column("kind", "VARCHAR", "item, cover, signatures, exhibit, full_document, ..."),
        PART,
        ITEM,
        Column("title", "VARCHAR", "The section's heading."),
        Column("topic", "VARCHAR", "What the Item meant in its year, such as risk_factors or mda."),
        Column("method", "VARCHAR", "How the section was found."),
        Column("is_pointer", "BOOLEAN", "Whether the Item only refers to text elsewhere."),
        Column("combined_with", "INTEGER", "Under a heading of several Items, the section_idx that holds the chunks."),
        Column("spans", SPANS, "Where its own text stands."),
        Column("targets", SPANS, "Where the text that it points to stands."),
        Column("text", "VARCHAR", "Its markdown, followed by what it points to."),
        FILED_AT,
    ),
)

FILING_CHUNKS = Table(
    name="filing_chunks",
    description="One row per chunk of about 2,048 characters, within one section of one document.",
    stage=PARSED,
    key=("document_id", "chunk_idx"),
    references={("document_id",): "documents", ("accession", "section_idx"): "filing_sections"},
    rows_per_group=2048,
    columns=(
        ACCESSION,
        DOCUMENT_ID,
        CHUNK_IDX,
        SECTION_IDX,
        CIK,
        FORM,
        PART,
        ITEM,
        Column("heading_path", "VARCHAR[]", "The headings above the chunk, outermost first."),
        Column("page", "INTEGER", "The page on which it starts, from 1."),
        Column("char_start", "INTEGER", "Where it starts in the document's markdown."),
        Column("char_end", "INTEGER", "Where it ends in the document's markdown."),
        Column("prefix_length", "INTEGER", "Characters of repeated table header that text has before char_start."),
        Column("text", "VARCHAR", "The chunk's markdown."),
        FILED_AT,
    ),
)

FETCH_OUTCOMES = Table(
    name="fetch_outcomes",
    description="One row per filing that was downloaded or imported, or that could not be.",
    stage=RAW,
    key=("accession",),
    known_at=None,
    known_with=NAMING_FILINGS,
    provenance=("cik", "form", "origin", "status", "reason"),  # what counts is the bytes
    columns=(
        ACCESSION,
        CIK,
        FORM,
        Column("origin", "VARCHAR", "The address it was fetched from, or the name of the imported file."),
        Column("status", "VARCHAR", "fetched, failed, or lost when a repair found its bytes missing or damaged."),
        Column("reason", "VARCHAR", "Why it failed."),
    ),
)

PARSE_OUTCOMES = Table(
    name="parse_outcomes",
    description="One row per filing that the reader has been given.",
    stage=PARSED,
    key=("accession",),
    known_at=None,
    known_with=NAMING_FILINGS,
    columns=(
        ACCESSION,
        Column(
            "status",
            "VARCHAR",
            "parsed, partial (one document, without the rest of its submission), failed, withdrawn, or "
            "correction_only when the filing itself is absent.",
        ),
        Column("reason", "VARCHAR", "Why it was not parsed."),
    ),
)

CHANGES = Table(
    name="changes",
    description="One row per arrival, revision or withdrawal of a filing in this store, in the order of commit.",
    stage=CHANGE_LOG,
    key=("seq", "accession"),
    known_at=None,
    known_with=NAMING_FILINGS,
    columns=(
        Column("seq", "BIGINT", "The commit's number. It only grows, so keep the last one seen as a cursor."),
        ACCESSION,
        Column("change", "VARCHAR", "added, revised (also when a newer reader gives other rows) or withdrawn."),
        Column("committed_at", "TIMESTAMPTZ", "When this store took the change."),
    ),
)
