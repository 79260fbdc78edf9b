"""What dbt builds from the facts. Each mart is stored as versions, and a view shows the latest that is known."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import CIK, COMPANY_ID, FORM, INPUT_ACCESSIONS
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.numbers.facts import COMPANYFACTS, EXACT, PERIOD_END, PERIOD_START, SHOWN_IN, UNIT

MARTS = Stage("statement_marts", unit="company_id", inputs=(PARSED, COMPANYFACTS))

KNOWN_AT = Column("known_at", "TIMESTAMPTZ", "When the last of its inputs became public; NULL if one has no date.")

_METRIC_KEY = ("company_id", "metric", "period_start", "period_end")
_PERIOD_LABELS = (
    Column("fiscal_year", "INTEGER", "The year in which the fiscal year ends; a year's first week counts as the last."),
    Column("fiscal_quarter", "INTEGER", "The fiscal quarter, 1 to 4, in which the period ends."),
    Column("fiscal_period", "VARCHAR", "FY, Q1 to Q4, H1, H2, 9M or TTM; NULL for a period of another length."),
    Column("calendar_year", "INTEGER", "The year of the calendar quarter whose end is nearest to period_end."),
    Column("calendar_quarter", "INTEGER", "That calendar quarter, 1 to 4."),
    Column("is_annual", "BOOLEAN", "Whether it is a fiscal year, or a balance at the end of one."),
    Column("is_quarterly", "BOOLEAN", "Whether it is a fiscal quarter, or a balance at the end of one."),
    Column(
        "is_ttm", "BOOLEAN", "Whether it is twelve months to a quarter's end (fiscal years too), or a balance then."
    ),
)
_FUNDAMENTAL_COLUMNS = (
    CIK,
    COMPANY_ID,
    Column("metric", "VARCHAR", "The standard line, such as revenue, net_income or total_assets."),
    Column("statement", "VARCHAR", "income, balance, cash_flow or cover."),
    PERIOD_START,
    PERIOD_END,
    Column("value", EXACT, "The figure. Costs and payments are positive."),
    UNIT._replace(description="The reporting currency, that currency per share, or shares."),
    *_PERIOD_LABELS,
    Column("concept", "VARCHAR", "The XBRL concept chosen for this period, or the sum of concepts."),
    Column("is_derived", "BOOLEAN", "Whether it was computed here and not reported."),
    Column(
        "derivation",
        "VARCHAR",
        "reported, sum_of_concepts, sum_of_classes, sum_of_products, period_difference or trailing.",
    ),
    Column(
        "share_basis", "DATE", "For shares and per-share figures, a label shared only by figures with no split between."
    ),
    Column("accession", "VARCHAR", "The filing that gives the figure; if it is derived, the latest period in it."),
    FORM,
    *SHOWN_IN,
    INPUT_ACCESSIONS,
    KNOWN_AT,
)

_VERSION_IDX = Column("version_idx", "INTEGER", "Orders the versions: the highest is the latest, the lowest the first.")


def _latest_version_sql(versions: Table, *more: str) -> str:
    """Groups by the columns that all versions share, so that DuckDB pushes filters on them down to the files."""
    shared = {"cik", "statement", *_METRIC_KEY, *(column.name for column in _PERIOD_LABELS)}
    values = [
        name if name in shared else f"arg_max_null(v.{name}, v.version_idx) as {name}" for name in versions.column_names
    ]
    return f"select {', '.join([*values, *more])} from {versions.name} as v group by all"


FUNDAMENTAL_VERSIONS = Table(
    name="fundamental_versions",
    description="One row per standard line and period, each time that a filing states it or lets it be derived anew.",
    stage=MARTS,
    key=(*_METRIC_KEY, "version_idx"),
    columns=(
        *_FUNDAMENTAL_COLUMNS,
        _VERSION_IDX,
        Column("is_repeat", "BOOLEAN", "Whether the version before it has the same value."),
        Column(
            "rounded_to", "INTEGER", "What the filing rounds such figures to: 1000000 for millions, 0 if under 1000."
        ),
        Column(
            "splits_seen", "INTEGER", "For shares and per-share figures, the splits that filings had shown by then."
        ),
    ),
)

# Lines whose concepts all mean the same, so that another value under another concept is a restatement.
_HAVE_SYNONYMS = (
    "revenue",
    "cost_of_revenue",
    "operating_cash_flow",
    "investing_cash_flow",
    "financing_cash_flow",
)
_REVISION = f"""case
    when value = first_value then null
    when round(value::double / first_value::double, 9) in (-1, 1e-6, 1e-3, 1e3, 1e6) then 'sign_or_scale'
    when abs(value - first_value) <= 2 * greatest(rounded_to, first_rounded_to)
        and (rounded_to <> first_rounded_to or derivation <> first_derivation) then 'rounding'
    when splits_seen <> first_splits_seen and abs(value - first_value) > 0.08::double * abs(first_value) then 'split'
    when concept <> first_concept and metric not in {_HAVE_SYNONYMS} then 'concept'
    when changed_in is not null then 'restatement'
end"""
_FIRST_AND_LAST_CHANGE = (
    *(
        f"arg_min_null(v.{name}, v.version_idx) as first_{name}"
        for name in ("value", "accession", "known_at", "concept", "derivation", "splits_seen", "rounded_to")
    ),
    "arg_max_null(v.accession, v.version_idx) filter (not v.is_repeat) as changed_in",
    "arg_max_null(v.known_at, v.version_idx) filter (not v.is_repeat) as changed_at",
    "arg_max_null(v.value, v.version_idx) filter (not v.is_repeat) as changed_to",
)

FUNDAMENTALS = View(
    name="fundamentals",
    description="One row per company, standard statement line and period, with its latest and first-reported values.",
    key=_METRIC_KEY,
    columns=(
        *_FUNDAMENTAL_COLUMNS,
        Column("first_value", EXACT, "The figure as it first became known."),
        Column("first_accession", "VARCHAR", "The filing that gave first_value."),
        Column("first_known_at", "TIMESTAMPTZ", "When first_value became known."),
        Column(
            "revision",
            "VARCHAR",
            "Why value differs from first_value: restatement, rounding, split, sign_or_scale (one was mistagged) or "
            "concept (another one was chosen, which may mean something else). NULL if they are equal.",
        ),
        Column("revised_in", "VARCHAR", "If they differ, the filing that first gave value."),
        Column("revised_at", "TIMESTAMPTZ", "When that became known."),
        Column("is_restated", "BOOLEAN", "Whether revision is restatement."),
    ),
    # The version that changed the value is missing if its filing has just been retracted.
    sql=f"""
        select *, {_REVISION} as revision, value <> first_value and revision = 'restatement' as is_restated,
            if(revision is not null and changed_to = value, changed_in, null) as revised_in,
            if(revision is not null and changed_to = value, changed_at, null) as revised_at
        from ({_latest_version_sql(FUNDAMENTAL_VERSIONS, *_FIRST_AND_LAST_CHANGE)})
    """,
)

_DERIVED_METRIC_COLUMNS = (
    CIK,
    COMPANY_ID,
    Column("metric", "VARCHAR", "The formula's name, such as gross_margin or current_ratio."),
    PERIOD_START,
    PERIOD_END,
    Column("value", "DOUBLE", "The result; NULL if an operand is missing or a divisor is not positive."),
    Column("currency", "VARCHAR", "The currency of the operands."),
    *_PERIOD_LABELS,
    Column("input_accessions", "VARCHAR[]", "The filings that gave the operands."),
    KNOWN_AT,
)

DERIVED_METRIC_VERSIONS = Table(
    name="derived_metric_versions",
    description="One row per formula and period, each time that its result changes.",
    stage=MARTS,
    key=(*_METRIC_KEY, "version_idx"),
    columns=(*_DERIVED_METRIC_COLUMNS, _VERSION_IDX),
)

DERIVED_METRICS = View(
    name="derived_metrics",
    description="One row per company, formula and period: margins, returns, leverage, liquidity and turnover.",
    key=_METRIC_KEY,
    columns=_DERIVED_METRIC_COLUMNS,
    sql=_latest_version_sql(DERIVED_METRIC_VERSIONS),
)
