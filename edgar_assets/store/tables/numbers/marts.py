"""What dbt builds from the facts. Each mart is stored as versions, and a view shows the latest that is known."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import CIK, COMPANY_ID, FORM
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.numbers.facts import COMPANYFACTS, EXACT, PERIOD_END, PERIOD_START, SHOWN_IN, UNIT

MARTS = Stage("statement_marts", unit="company_id", inputs=(PARSED, COMPANYFACTS))

KNOWN_AT = Column("known_at", "TIMESTAMPTZ", "When the last of its inputs became public; NULL if one has no date.")

_SERIES = ("company_id", "metric", "period_start", "period_end")
_LABELS = (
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
_FIGURE = (
    CIK,
    COMPANY_ID,
    Column("metric", "VARCHAR", "The standard line, such as revenue, net_income or total_assets."),
    Column("statement", "VARCHAR", "income, balance, cash_flow or cover."),
    PERIOD_START,
    PERIOD_END,
    Column("value", EXACT, "The figure. Costs and payments are positive."),
    UNIT._replace(description="The reporting currency, that currency per share, or shares."),
    *_LABELS,
    Column("concept", "VARCHAR", "The XBRL concept chosen for this period, or the sum of concepts."),
    Column("is_derived", "BOOLEAN", "Whether it was computed here and not reported."),
    Column("derivation", "VARCHAR", "reported, sum_of_concepts, sum_of_classes, period_difference or trailing."),
    Column(
        "share_basis", "DATE", "For shares and per-share figures, a label shared only by figures with no split between."
    ),
    Column("accession", "VARCHAR", "The filing that gives the figure; if it is derived, the latest period in it."),
    FORM,
    *SHOWN_IN,
    Column("input_accessions", "VARCHAR[]", "Every filing that it was computed from."),
    KNOWN_AT,
)

FUNDAMENTAL_VERSIONS = Table(
    name="fundamental_versions",
    description="One row per standard line and period, each time that filings state it or let it be derived.",
    stage=MARTS,
    key=(*_SERIES, "input_accessions", "derivation"),
    known_at="known_at",
    columns=(
        *_FIGURE,
        Column("stated_at", "TIMESTAMPTZ", "known_at, with the end of its period standing in for an undated filing."),
        Column(
            "standing", "INTEGER", "3 if reported, 2 if derived from reports of one year, else 1. The highest wins."
        ),
    ),
)

FUNDAMENTALS = View(
    name="fundamentals",
    description="One row per company, standard statement line and period, with its latest and first-reported values.",
    key=_SERIES,
    columns=(
        *_FIGURE,
        Column("first_value", EXACT, "The figure as it first became known."),
        Column("first_accession", "VARCHAR", "The filing that gave first_value."),
        Column("first_known_at", "TIMESTAMPTZ", "When first_value became known."),
        Column("is_restated", "BOOLEAN", "Whether value differs from first_value."),
    ),
    # Grouping, so that a filter on company, metric or period reaches the files. The labels are those first given,
    # since a later report may count from another year end.
    sql=f"""
        select cik, company_id, metric, period_start, period_end,
            {", ".join(f"latest.{c.name}" for c in _FIGURE if c.name not in ("cik", *_SERIES) and c not in _LABELS)},
            {", ".join(f"earliest.{c.name}" for c in _LABELS)},
            earliest.value as first_value, earliest.accession as first_accession, earliest.known_at as first_known_at,
            latest.value <> earliest.value as is_restated
        from (
            select cik, company_id, metric, period_start, period_end,
                arg_max(version, (standing, stated_at, input_accessions, derivation)) as latest,
                arg_min(version, (known_at is null, stated_at, -standing, input_accessions, derivation)) as earliest
            from fundamental_versions as version
            group by all
        )
    """,
)

_RATIO = (
    CIK,
    COMPANY_ID,
    Column("metric", "VARCHAR", "The formula's name, such as gross_margin or current_ratio."),
    PERIOD_START,
    PERIOD_END,
    Column("value", "DOUBLE", "The result; NULL if an operand is missing or a divisor is not positive."),
    Column("currency", "VARCHAR", "The currency of the operands."),
    *_LABELS,
    Column("input_accessions", "VARCHAR[]", "The filings that gave the operands."),
    KNOWN_AT,
)

DERIVED_METRIC_VERSIONS = Table(
    name="derived_metric_versions",
    description="One row per formula and period, each time that its result changes.",
    stage=MARTS,
    key=(*_SERIES, "known_at"),
    known_at="known_at",
    columns=_RATIO,
)

DERIVED_METRICS = View(
    name="derived_metrics",
    description="One row per company, formula and period: margins, returns, leverage, liquidity and turnover.",
    key=_SERIES,
    columns=_RATIO,
    sql=f"""
        select cik, company_id, metric, period_start, period_end,
            {", ".join(f"latest.{c.name}" for c in _RATIO if c.name not in ("cik", *_SERIES))}
        from (
            select cik, company_id, metric, period_start, period_end,
                arg_max(version, coalesce(known_at, 'infinity')) as latest
            from derived_metric_versions as version
            group by all
        )
    """,
)

RELATIONS = (FUNDAMENTAL_VERSIONS, FUNDAMENTALS, DERIVED_METRIC_VERSIONS, DERIVED_METRICS)
