"""Profile rows of Form D, Form 144 and Schedules 13D and 13G, for filings made in XML. Amendments are rows too."""

from edgar_assets.store.schema import Column
from edgar_assets.store.tables.columns import ACCESSION, FILED_AT, FORM
from edgar_assets.store.tables.corpus import filing_table
from edgar_assets.store.tables.numbers.facts import EXACT
from edgar_assets.store.tables.numbers.insiders import ISSUER

_AMENDS = Column("amends_accession", "VARCHAR", "For an amendment, the earlier filing that it names.")

EXEMPT_OFFERINGS = filing_table(
    name="exempt_offerings",
    description="One row per Form D. An amendment states the totals again, so do not add it to its original.",
    key=("accession",),
    columns=(
        ACCESSION,
        *ISSUER,
        FORM,
        _AMENDS,
        Column("entity_type", "VARCHAR", "The issuer's legal form."),
        Column("jurisdiction", "VARCHAR", "Where the issuer is organized."),
        Column("industry", "VARCHAR", "The issuer's industry group."),
        Column("fund_type", "VARCHAR", "For a pooled fund, its kind."),
        Column("revenue_range", "VARCHAR", "The issuer's revenue band."),
        Column("exemptions", "VARCHAR[]", "The exemptions claimed, such as 06b for Rule 506(b)."),
        Column("security_types", "VARCHAR[]", "What is offered: Equity, Debt, PooledInvestmentFund, ..."),
        Column("first_sale_on", "DATE", "The date of the first sale; NULL if it is yet to occur."),
        Column("offering_amount_usd", EXACT, "The size of the offering; NULL if it is indefinite."),
        Column("amount_sold_usd", EXACT, "The amount sold so far."),
        Column("minimum_investment_usd", EXACT, "The least accepted from an outside investor."),
        Column("investors", "BIGINT", "How many have invested."),
        Column("related_persons", "STRUCT(name VARCHAR, roles VARCHAR[])[]", "Its officers, directors and promoters."),
        FILED_AT,
    ),
)

PROPOSED_SALES = filing_table(
    name="proposed_sales",
    description="One row per block of securities that a Form 144 proposes to sell.",
    key=("accession", "row_idx"),
    columns=(
        ACCESSION,
        Column("row_idx", "INTEGER", "The block's position on the form, from 0."),
        *ISSUER,
        FORM,
        _AMENDS,
        Column("seller_name", "VARCHAR", "The person for whose account the securities are to be sold."),
        Column("relationships", "VARCHAR[]", "The seller's relationships to the issuer."),
        Column("security_title", "VARCHAR", "The class of securities."),
        Column("shares", EXACT, "The number to be sold."),
        Column("market_value_usd", EXACT, "Their market value."),
        Column("shares_outstanding", EXACT, "The number of the class outstanding."),
        Column("sale_date", "DATE", "The approximate date of the sale."),
        Column("broker", "VARCHAR", "The broker or market maker."),
        Column("exchange", "VARCHAR", "The exchange."),
        Column("plan_adopted_on", "DATE", "When a Rule 10b5-1 plan was adopted."),
        FILED_AT,
    ),
)

BENEFICIAL_OWNERS = filing_table(
    name="beneficial_owners",
    description="One row per reporting person of a Schedule 13D or 13G. Those of one filing often report the same "
    "shares, so do not add them.",
    key=("accession", "row_idx"),
    columns=(
        ACCESSION,
        Column("row_idx", "INTEGER", "The person's position in the schedule, from 0."),
        *ISSUER,
        FORM,
        _AMENDS,
        Column("security_title", "VARCHAR", "The class of securities."),
        Column("cusip", "VARCHAR", "Its CUSIP; the first, if several are given."),
        Column("event_date", "DATE", "The date of the event that required the filing."),
        Column("owner_cik", "BIGINT", "The person's Central Index Key, if the schedule gives it."),
        Column("owner_name", "VARCHAR", "The person's name."),
        Column("owner_types", "VARCHAR[]", "IN individual, IA adviser, CO corporation, HC holding company, ..."),
        Column("shares", EXACT, "The number beneficially owned."),
        Column("percent_of_class", "DOUBLE", "That number as a percentage of the class."),
        Column("sole_voting", EXACT, "Shares with sole voting power."),
        Column("shared_voting", EXACT, "Shares with shared voting power."),
        Column("sole_dispositive", EXACT, "Shares with sole power to sell."),
        Column("shared_dispositive", EXACT, "Shares with shared power to sell."),
        Column("purpose", "VARCHAR", "A 13D's Item 4: the purpose of the transaction."),
        FILED_AT,
    ),
)
