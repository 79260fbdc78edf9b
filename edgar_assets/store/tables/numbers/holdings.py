"""Portfolios: managers' Forms 13F and funds' Forms N-PORT."""

from edgar_assets.store.schema import Column, Table, View
from edgar_assets.store.tables.columns import ACCESSION, COMPANY_ID, FILED_AT, FORM
from edgar_assets.store.tables.corpus import PARSED, filing_table
from edgar_assets.store.tables.numbers.facts import EXACT

_PORTFOLIO = (
    Column("cik", "BIGINT", "The Central Index Key of the manager, or of the fund's trust."),
    COMPANY_ID,
    FORM,
    Column("holder_name", "VARCHAR", "The manager, or the fund."),
    Column("series_id", "VARCHAR", "For N-PORT, the fund within its trust."),
    Column("period_end", "DATE", "The date at which the positions were held."),
    Column("value_multiplier", "INTEGER", "1000 if the filing gives values in thousands of dollars, else 1."),
)

HOLDING_REPORTS = filing_table(
    name="holding_reports",
    description="One row per Form 13F or N-PORT, with its stated totals beside those of its rows.",
    key=("accession",),
    columns=(
        ACCESSION,
        *_PORTFOLIO,
        Column("report_type", "VARCHAR", "13F or N-PORT."),
        Column("amendment_type", "VARCHAR", "restatement or new_holdings; NULL for an original."),
        Column("multiplier_source", "VARCHAR", "form, schema, filing_date or implied_prices."),
        Column("stated_positions", "INTEGER", "The number of rows that a 13F's cover page states."),
        Column("stated_value_usd", EXACT, "The total that a 13F's cover page states, in dollars."),
        Column("positions", "INTEGER", "The number of rows read; NULL if the filing has no table that can be read."),
        Column("value_usd", EXACT, "The total of those rows, in dollars."),
        Column("net_assets_usd", EXACT, "A fund's net assets."),
        FILED_AT,
    ),
)

_POSITION = (
    ACCESSION,
    Column("row_idx", "INTEGER", "The row's position in the filing, from 0."),
    *_PORTFOLIO,
    Column("issuer_name", "VARCHAR", "The issuer of the security."),
    Column("security_title", "VARCHAR", "The class or title of the security."),
    Column("cusip", "VARCHAR", "Its CUSIP, in capitals; NULL if it has none."),
    Column("isin", "VARCHAR", "Its ISIN (N-PORT)."),
    Column("figi", "VARCHAR", "Its FIGI (13F)."),
    Column("ticker", "VARCHAR", "Its symbol (N-PORT)."),
    Column("issuer_lei", "VARCHAR", "The issuer's Legal Entity Identifier (N-PORT)."),
    Column("value_usd", EXACT, "The value in dollars. For a 13F option, that of the underlying shares."),
    Column("value_as_filed", EXACT, "The value before value_multiplier."),
    Column("shares", EXACT, "Shares held, negative if short; NULL for options, principal and contracts."),
    Column("quantity", EXACT, "The amount as filed, in quantity_type."),
    Column("quantity_type", "VARCHAR", "shares, principal, contracts or other."),
    Column("put_call", "VARCHAR", "put or call for an option; otherwise NULL."),
    Column("discretion", "VARCHAR", "SOLE, DFND or OTR (13F)."),
    Column("other_managers", "VARCHAR", "The numbers of the managers who share discretion (13F)."),
    Column("votes_sole", EXACT, "Shares with sole voting authority (13F)."),
    Column("votes_shared", EXACT, "Shares with shared voting authority (13F)."),
    Column("votes_none", EXACT, "Shares with no voting authority (13F)."),
    Column("percent_of_net_assets", "DOUBLE", "The position's share of the fund, in percent (N-PORT)."),
    Column("payoff", "VARCHAR", "Long or Short (N-PORT)."),
    Column("asset_category", "VARCHAR", "EC common equity, DBT debt, DE equity derivative, ... (N-PORT)."),
    Column("issuer_category", "VARCHAR", "CORP, UST, MUN, ... (N-PORT)."),
    Column("country", "VARCHAR", "The country of the investment (N-PORT)."),
    Column("currency", "VARCHAR", "The currency in which it is denominated (N-PORT)."),
    Column("matures_on", "DATE", "When a debt security matures (N-PORT)."),
    Column("coupon_percent", "DOUBLE", "A debt security's annual rate (N-PORT)."),
    FILED_AT,
)

HOLDING_LINES = Table(
    name="holding_lines",
    description="One row per line of a Form 13F or N-PORT as filed, including reports that were later restated.",
    stage=PARSED,
    key=("accession", "row_idx"),
    references={("accession",): "holding_reports"},
    columns=_POSITION,
)

HOLDINGS = View(
    name="holdings",
    description="One row per position of a manager or fund at a report date. A restatement replaces the report before "
    "it, and an amendment of new holdings adds to it.",
    key=("accession", "row_idx"),
    columns=_POSITION,
    # A fund that is no series of a trust is told from its siblings by name. Some amendments of "new holdings" repeat
    # the whole report, so a line that an earlier one in force already has is left out.
    sql="""
        with in_force as (
            from holding_reports
            where positions is not null
            qualify period_end is null or count(*) filter (amendment_type is distinct from 'new_holdings') over (
                partition by company_id, report_type, period_end,
                    coalesce(series_id, if(report_type = 'N-PORT', holder_name, ''))
                order by amendment_type is not null, filed_at nulls first, accession
                rows between 1 following and unbounded following
            ) = 0
        ), in_parts as (
            select accession, row_number() over (
                portfolio order by amendment_type is not distinct from 'new_holdings', filed_at nulls first, accession
            ) as part
            from in_force
            window portfolio as (partition by company_id, report_type, period_end)
            qualify bool_or(amendment_type = 'new_holdings') over portfolio
        ), repeats as (
            select cik, accession, row_idx from holding_lines join in_parts using (accession)
            qualify part > min(part) over (
                partition by cik, period_end, cusip, quantity, put_call, discretion, other_managers
            )
        )
        select line.* from holding_lines as line
        left join repeats
            on repeats.cik = line.cik and repeats.accession = line.accession and repeats.row_idx = line.row_idx
        where repeats.accession is null and line.accession in (select accession from in_force)
    """,
)
