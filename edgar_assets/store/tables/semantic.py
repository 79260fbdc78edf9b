"""Passage vectors, the theme scores built on them, and how each Item changed in a year."""

from edgar_assets.store.schema import Column, Stage, Table, View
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
    PERIOD_END,
    SECTION_IDX,
)
from edgar_assets.store.tables.corpus import OF_A_CHUNK, OF_A_FILING, OF_A_SECTION, PARSED

EMBEDDED = Stage("embeddings", unit="accession", inputs=(PARSED,))
SCORED = Stage("chunk_scores", unit="accession", inputs=(EMBEDDED,))
EXPOSED = Stage("filing_exposures", unit="accession", inputs=(SCORED, EMBEDDED, PARSED))
COMPARED = Stage("item_changes", unit="company_id", inputs=(PARSED,))

FEWEST_PEERS = 3

MODEL = Column("model", "VARCHAR", "The embedding model: its name on the hub, or its folder's name and a hash of it.")
FACTOR = Column("factor", "VARCHAR", "The theme, as the anchors file names it.")
PERIOD_KIND = Column("period_kind", "VARCHAR", "annual or quarterly; NULL for amendments and other forms.")
PASSAGES = Column("passages", "INTEGER", "The number of prose passages scored.")
ON_THEME = Column("on_theme", "INTEGER", "How many of those passages reach the anchor's threshold.")
EXPOSURE = Column("exposure", "DOUBLE", "on_theme / passages: the share of the report's prose that is on the theme.")
BOTH_FILED_AT = FILED_AT._replace(
    description="When the report became public; NULL if it or the earlier one is undated."
)
PRIOR_ACCESSION = Column("prior_accession", "VARCHAR", "The report of a year before.")
EVIDENCE = Column(
    "evidence",
    "STRUCT(document_id VARCHAR, chunk_idx INTEGER, passage_idx INTEGER, score FLOAT, text VARCHAR)[]",
    "Up to three passages on the theme, the closest first.",
)

EMBEDDINGS = Table(
    name="embeddings",
    description="One row per passage: a part of a chunk that fits the model's window.",
    stage=EMBEDDED,
    key=("document_id", "chunk_idx", "passage_idx"),
    references=OF_A_CHUNK,
    rows_per_group=4096,
    columns=(
        ACCESSION,
        DOCUMENT_ID,
        CHUNK_IDX,
        Column("passage_idx", "INTEGER", "The passage's position in its chunk, from 0."),
        CIK,
        Column("kind", "VARCHAR", "prose, or figures for the caption and labels of a table of figures."),
        Column("text_start", "INTEGER", "Where the passage's source starts in the chunk's text."),
        Column("text_end", "INTEGER", "Where the passage's source ends in the chunk's text."),
        Column("text", "VARCHAR", "The passage, exactly as embedded."),
        MODEL,
        Column("vector", "FLOAT[]", "Its embedding, of length 1; 384 numbers with the default model."),
        FILED_AT,
    ),
)

CHUNK_SCORES = Table(
    name="chunk_scores",
    description="One row per theme and chunk that has prose.",
    stage=SCORED,
    key=("document_id", "chunk_idx", "factor"),
    references=OF_A_CHUNK,
    columns=(
        ACCESSION,
        DOCUMENT_ID,
        CHUNK_IDX,
        CIK,
        FACTOR,
        Column("score", "FLOAT", "The cosine between the anchor and the chunk's closest prose passage."),
        Column("passage_idx", "INTEGER", "Which passage that is."),
        PASSAGES,
        ON_THEME,
        MODEL,
        FILED_AT,
    ),
)

FILING_EXPOSURES = Table(
    name="filing_exposures",
    description="One row per theme and filing, over its primary document and its exhibits 13 and 99.",
    stage=EXPOSED,
    key=("accession", "factor"),
    references=OF_A_FILING,
    rows_per_group=8192,
    columns=(
        ACCESSION,
        CIK,
        COMPANY_ID,
        FORM,
        PERIOD_END,
        PERIOD_KIND,
        FACTOR,
        EXPOSURE,
        PASSAGES,
        ON_THEME,
        EVIDENCE,
        MODEL,
        FILED_AT,
    ),
)

# Each row is compared with other companies' rows, so read this view whole: a scope of companies or accessions would
# leave them out. A report with no filing time is no peer of one that has it, since `as_of` cannot place it.
FACTOR_PANEL = View(
    name="factor_panel",
    whole=True,
    description="One row per company, period and theme, from the first annual or quarterly report for the period.",
    key=("company_id", "period_end", "factor"),
    references=OF_A_FILING,
    columns=(
        COMPANY_ID,
        CIK,
        PERIOD_END,
        PERIOD_KIND._replace(description="annual or quarterly."),
        FACTOR,
        EXPOSURE,
        Column(
            "z_score",
            "DOUBLE",
            "The exposure in standard deviations from the mean of its peers; "
            f"NULL if they are fewer than {FEWEST_PEERS} or all the same.",
        ),
        Column("peers", "INTEGER", "Reports of its period_kind filed in the year up to this one, itself included."),
        PASSAGES,
        ON_THEME,
        EVIDENCE,
        ACCESSION,
        FORM,
        Column("is_undated", "BOOLEAN", "Whether the filing time is unknown, so that period_end stands in for it."),
        MODEL,
        FILED_AT,
    ),
    sql=f"""
        with reports as (
            select accession, factor, model, exposure, period_kind, filed_at is null as is_undated,
                coalesce(timezone('UTC', filed_at), period_end::timestamp) as placed_at
            from filing_exposures
            where period_kind is not null and period_end is not null
            qualify row_number() over (
                partition by company_id, period_end, factor order by filed_at nulls last, accession
            ) = 1
        ),
        cohorts as (
            select *, is_undated as for_undated from reports
            union all select *, true from reports where not is_undated and exists (from reports where is_undated)
        ),
        standardised as (
            select accession, factor, is_undated, count(*) over past_year as peers,
                case when peers >= {FEWEST_PEERS} and max(exposure) over past_year > min(exposure) over past_year
                    then round((exposure - avg(exposure) over past_year) / stddev_samp(exposure) over past_year, 6)
                end as z_score
            from cohorts
            window past_year as (
                partition by for_undated, factor, model, period_kind
                order by placed_at range between interval 365 days preceding and current row
            )
            qualify for_undated = is_undated
        )
        from filing_exposures join standardised using (accession, factor)
    """,
)

ITEM_CHANGES = Table(
    name="item_changes",
    description="One row per Item of an annual or quarterly report that the report of a year before also has.",
    stage=COMPARED,
    key=("accession", "section_idx"),
    references=OF_A_SECTION,
    made_from=("accession", "prior_accession"),
    columns=(
        ACCESSION,
        SECTION_IDX,
        CIK,
        COMPANY_ID,
        FORM,
        PERIOD_END,
        PART,
        ITEM,
        Column("topic", "VARCHAR", "What the Item means, such as risk_factors. Items are paired by this."),
        PRIOR_ACCESSION,
        Column("prior_section_idx", "INTEGER", "The Item's section_idx in that report."),
        Column("change", "DOUBLE", "The share of both years' words that differ, from 0 (the same) to 1."),
        Column("words", "INTEGER", "Words in the Item, leaving out tables of figures."),
        Column("prior_words", "INTEGER", "The same for the year before."),
        Column("paragraphs_added", "INTEGER", "Paragraphs that are mostly new."),
        Column("paragraphs_removed", "INTEGER", "Paragraphs of the year before that are mostly gone."),
        Column("paragraphs_reworded", "INTEGER", "Paragraphs that were edited, shortened or extended."),
        Column("paragraphs_kept", "INTEGER", "Paragraphs with the same words, wherever they now stand."),
        BOTH_FILED_AT,
    ),
)

PARAGRAPH_CHANGES = Table(
    name="paragraph_changes",
    description="One row per paragraph that an Item added, removed or reworded since the year before.",
    stage=COMPARED,
    key=("accession", "section_idx", "change_idx"),
    references={("accession", "section_idx"): "item_changes"},
    made_from=("accession", "prior_accession"),
    rows_per_group=8192,
    columns=(
        ACCESSION,
        SECTION_IDX,
        Column("change_idx", "INTEGER", "The order within the Item, from 0: this year's paragraphs, then the removed."),
        CIK,
        COMPANY_ID,
        ITEM,
        Column("change", "VARCHAR", "added, removed or reworded."),
        Column("text", "VARCHAR", "The paragraph now; NULL if it was removed."),
        Column("prior_text", "VARCHAR", "What it was a year before; NULL if it was added."),
        Column("added_text", "VARCHAR", "The sentences of `text` that are mostly new; NULL if there are none."),
        Column(
            "removed_text", "VARCHAR", "The sentences of `prior_text` that are mostly gone; NULL if there are none."
        ),
        BOTH_FILED_AT,
        PRIOR_ACCESSION,
    ),
)
