"""What the gate and the extraction backend make of each filing."""

from edgar_assets.store.schema import Column, Stage, Table
from edgar_assets.store.tables.columns import (
    ACCESSION,
    CHUNK_IDX,
    CIK,
    COMPANY_ID,
    DOCUMENT_ID,
    FILED_AT,
    FORM,
    SECTION_IDX,
)
from edgar_assets.store.tables.corpus import OF_A_CHUNK, OF_A_SECTION, PARSED

GATED = Stage("project_candidates", unit="accession", inputs=(PARSED,))
EXTRACTED = Stage("project_mentions", unit="accession", inputs=(GATED, PARSED))

MENTION_ID = Column("mention_id", "VARCHAR", "m and a hash of the quote's document and offset.")
WINDOW_IDX = Column("window_idx", "INTEGER", "The window's position in its filing, from 0.")
BACKEND = Column("backend", "VARCHAR", "What extracted it: rules or openai.")
COMPANY_NAME = Column("company_name", "VARCHAR", "The company's name when it filed.")
SIC = Column("sic", "VARCHAR", "The company's SIC code in the filing's header.")
SECTION_SIZES = (
    Column("section_tokens", "INTEGER", "Estimated tokens of eligible text, at four characters each."),
    Column("windows", "INTEGER", "Focus windows that passed the gate."),
    Column("window_tokens", "INTEGER", "Estimated tokens in those windows."),
)
# What a mention says of a project, and what a project has gathered from its mentions.
PARTICULARS = (
    Column("project_type", "VARCHAR", "The type in the taxonomy, such as new_facility or transaction."),
    Column("name", "VARCHAR", "The project's name or, for a transaction, its target, as filed."),
    Column("subject", "VARCHAR", "What is built or closed, or the kind of deal, as filed: distribution center, sale."),
    Column("status", "VARCHAR", "planned, in_progress, completed, delayed, cancelled or unknown."),
    Column("location", "VARCHAR", "The place, as filed."),
    Column("town", "VARCHAR", "The town or county in location."),
    Column("region", "VARCHAR", "Its state or province."),
    Column("country", "VARCHAR", "Its country's two-letter ISO code."),
    Column("latitude", "DOUBLE", "Of the town, from GeoNames; NULL if the town is not listed or is in doubt."),
    Column("longitude", "DOUBLE", "Of the town, from GeoNames."),
    Column("amount", "DOUBLE", "The total cost or price, in currency; of a range, the upper end."),
    Column("currency", "VARCHAR", "The ISO code of amount."),
    Column("amount_usd", "DOUBLE", "The total cost or price if it is stated in US dollars. Nothing is converted."),
    Column("spent", "DOUBLE", "What has been spent to date, in spent_currency."),
    Column("spent_currency", "VARCHAR", "The ISO code of spent."),
    Column("capacity", "DOUBLE", "The size, in capacity_unit."),
    Column("capacity_unit", "VARCHAR", "MW, MWh, square feet, miles, metric tons, ..."),
    Column("start_date", "DATE", "The first day of the period in which work began or is to begin."),
    Column("completion_from", "DATE", "The first day of the period in which it finished or is to finish."),
    Column("completion_by", "DATE", "The last day of that period: December 31 for a bare year."),
    Column("partners", "VARCHAR[]", "Counterparties, as filed."),
    Column("technologies", "VARCHAR[]", "Technologies, by their name in the taxonomy if they have one."),
)

PROJECT_CANDIDATES = Table(
    name="project_candidates",
    description="One row per focus window: sentences of one paragraph that passed the gate.",
    stage=GATED,
    key=("accession", "window_idx"),
    references=OF_A_SECTION,
    rows_per_group=8192,
    columns=(
        ACCESSION,
        WINDOW_IDX,
        SECTION_IDX,
        DOCUMENT_ID,
        Column("char_start", "INTEGER", "Where the window starts in the document's markdown."),
        Column("char_end", "INTEGER", "Where it ends."),
        Column("heading", "VARCHAR", "The nearest heading above it."),
        Column("amount_scale", "INTEGER", "What a bare amount is multiplied by, under a note such as in millions."),
        Column("text", "VARCHAR", "The window's markdown."),
        FILED_AT,
    ),
)

GATED_SECTIONS = Table(
    name="gated_sections",
    description="One row per section of a filing, with what the gate made of it.",
    stage=GATED,
    key=("accession", "section_idx"),
    references=OF_A_SECTION,
    columns=(
        ACCESSION,
        SECTION_IDX,
        Column("outcome", "VARCHAR", "not_eligible, too_short, read_elsewhere, gated_out or passed."),
        *SECTION_SIZES,
        FILED_AT,
    ),
)

EXTRACTED_MENTIONS = Table(
    name="extracted_mentions",
    description="One row per checked mention of a project, before resolution. project_mentions adds the project.",
    stage=EXTRACTED,
    key=("mention_id",),
    references=OF_A_CHUNK,
    columns=(
        MENTION_ID,
        ACCESSION,
        CIK,
        COMPANY_ID,
        COMPANY_NAME,
        SIC,
        FORM,
        *PARTICULARS,
        Column("short_name", "VARCHAR", "The term that the passage defines for name, in parentheses after it."),
        Column("quote", "VARCHAR", "The filing's own words: the document's markdown from char_start to char_end."),
        SECTION_IDX,
        DOCUMENT_ID,
        CHUNK_IDX._replace(description="The chunk of the document in which the quote starts."),
        Column("char_start", "INTEGER", "Where the quote starts in the document's markdown."),
        Column("char_end", "INTEGER", "Where it ends."),
        BACKEND,
        Column("reported_on", "DATE", "The Eastern day of filed_at or, without one, the end of the filing's period."),
        FILED_AT,
    ),
)

EXTRACTED_SECTIONS = Table(
    name="extracted_sections",
    description="One row per section of a filing: the ledger of what extraction read, found and cost.",
    stage=EXTRACTED,
    key=("accession", "section_idx"),
    references=OF_A_SECTION,
    provenance=("model", "prompt_hash", "taxonomy_hash"),
    columns=(
        ACCESSION,
        SECTION_IDX,
        Column(
            "outcome",
            "VARCHAR",
            "not_eligible, too_short, read_elsewhere (under another Item), gated_out, empty (nothing found), "
            "extracted, or partial when the model left a window unanswered.",
        ),
        *SECTION_SIZES,
        Column("mentions", "INTEGER", "Mentions that passed the checks."),
        BACKEND,
        Column("model", "VARCHAR", "The model id that the server returned, or the version of the rules."),
        Column("prompt_hash", "VARCHAR", "A hash of the prompt and schema; NULL for rules."),
        Column("taxonomy_hash", "VARCHAR", "A hash of the taxonomy."),
        Column("cached_windows", "INTEGER", "Windows whose reply was bought for another section."),
        Column("input_tokens", "BIGINT", "Its share of the tokens sent. A reply counts once, where it was bought."),
        Column("output_tokens", "BIGINT", "Its share of the tokens received."),
        Column("cost_usd", "DOUBLE", "What those tokens cost."),
        FILED_AT,
    ),
)

PROJECT_REJECTIONS = Table(
    name="project_rejections",
    description="One row per claim or field that failed its check, and per window that the model left unanswered.",
    stage=EXTRACTED,
    key=("accession", "rejection_idx"),
    references={("accession", "window_idx"): "project_candidates"},
    columns=(
        ACCESSION,
        Column("rejection_idx", "INTEGER", "The rejection's position in its filing, from 0."),
        WINDOW_IDX,
        Column("field", "VARCHAR", "What failed. quote or project_type drops the claim, any other only that field."),
        Column("value", "VARCHAR", "What the backend gave for it."),
        Column("reason", "VARCHAR", "Why it failed."),
        Column("quote", "VARCHAR", "The quote that the backend gave, unchecked."),
        BACKEND,
        FILED_AT,
    ),
)
