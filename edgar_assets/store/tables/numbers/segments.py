"""The figures of business segments, picked from among their breakdowns by product, country and customer."""

from edgar_assets.store.schema import Column, View
from edgar_assets.store.tables.columns import ACCESSION, CIK, COMPANY_ID, FILED_AT, FORM
from edgar_assets.store.tables.numbers.facts import EXACT, PERIOD_END, PERIOD_START, SHOWN_IN, UNIT

# Best first.
_CONCEPTS = {
    "us-gaap:RevenuesNetOfInterestExpense": "revenue",
    "us-gaap:Revenues": "revenue",
    "us-gaap:RegulatedAndUnregulatedOperatingRevenue": "revenue",
    "us-gaap:RevenueFromContractWithCustomerExcludingAssessedTax": "revenue",
    "us-gaap:RevenueFromContractWithCustomerIncludingAssessedTax": "revenue",
    "us-gaap:SalesRevenueNet": "revenue",
    "ifrs-full:Revenue": "revenue",
    "us-gaap:OperatingIncomeLoss": "operating_income",
    "ifrs-full:ProfitLossFromOperatingActivities": "operating_income",
    "us-gaap:Assets": "total_assets",
    "ifrs-full:Assets": "total_assets",
}
# A segment and no other axis, except one that says the figure is before consolidation.
_WHOLE_SEGMENT = (
    r'^\{("[^"]*ConsolidationItemsAxis":"[^"]*:OperatingSegments\w*",)?'
    r'"(?:us-gaap:StatementBusinessSegments|ifrs-full:Segments)Axis":"([^"]+)"\}$'
)

SEGMENTS = View(
    name="segments",
    description="One row per company, business segment, line and period, from the last held filing with that period.",
    key=("company_id", "segment", "metric", "period_start", "period_end", "unit"),
    columns=(
        CIK,
        COMPANY_ID,
        Column("segment", "VARCHAR", "The filer's XBRL member for it, which can also be a subtotal or an elimination."),
        Column("metric", "VARCHAR", "revenue, operating_income or total_assets."),
        PERIOD_START,
        PERIOD_END,
        Column("value", EXACT, "The figure; with sales to other segments, if the filing gives it both ways."),
        UNIT,
        Column("concept", "VARCHAR", "The XBRL concept."),
        ACCESSION,
        FORM,
        *SHOWN_IN,
        FILED_AT,
    ),
    # One filing gives all of a period's segments, or one that was renamed or regrouped would be there twice. A filing
    # with no date takes its place by its latest period.
    sql=f"""
        with stated as (
            select *, regexp_extract(dimensions, '{_WHOLE_SEGMENT}', 2) as segment,
                (map {_CONCEPTS})[concept] as metric,
                coalesce(filed_at, max(period_end) over (partition by cik, company_id, accession)) as stated_at
            from filing_facts
            where concept in {tuple(_CONCEPTS)} and value is not null and segment <> ''
        )
        from stated
        qualify accession = first(accession) over (
            partition by cik, company_id, metric, period_start, period_end, unit order by stated_at desc, accession desc
        ) and row_number() over (
            partition by cik, company_id, metric, period_start, period_end, unit, accession, segment
            order by list_position({list(_CONCEPTS)}, concept),
                dimensions like '%:OperatingSegmentsMember"%' desc, fact_idx
        ) = 1
    """,
)
