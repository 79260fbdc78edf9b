"""Which company had which ticker when: what filings state, weighed against each other and against the SEC's list."""

from edgar_assets.store.schema import Column, View
from edgar_assets.store.tables.columns import ACCESSION, CIK, FILED_AT
from edgar_assets.store.tables.corpus import filing_table

ITEM_5, INSIDER_FORM, XBRL_NAME = "item_5", "insider_form", "xbrl_name"

TICKER = Column("ticker", "VARCHAR", "The ticker as the SEC writes it, such as BRK-B.")
SOURCE = Column(
    "source",
    "VARCHAR",
    "The strongest source that gives it. From strong to weak: sec (its list or a submissions JSON), "
    f"cover (a tagged cover page), {ITEM_5}, {INSIDER_FORM}, {XBRL_NAME}.",
)

TICKER_STATEMENTS = filing_table(
    name="ticker_statements",
    description="One row per ticker that a filing states outside its tagged cover page. The tickers view weighs them.",
    key=("accession", "source", "ticker_idx"),
    columns=(
        ACCESSION,
        SOURCE._replace(
            description=f"{ITEM_5} (an annual report's Item on the market for its shares), {INSIDER_FORM} (the symbol "
            f"on a Form 3, 4 or 5) or {XBRL_NAME} (the start of the names of its XBRL files)."
        ),
        Column("ticker_idx", "INTEGER", "The ticker's position among those that this source gives, from 0."),
        TICKER,
        CIK,
        Column("company_name", "VARCHAR", "The company's name when it filed; for ownership forms, the issuer's."),
        Column("period_end", "DATE", "The end of the period reported on, which orders a filing that has no time."),
        FILED_AT,
    ),
)

# A lower rank is stronger. The SEC and a tagged cover page share one, so between them the later statement counts.
_TAGGED, _REPORT, _FORM, _GUESS = 1, 2, 3, 4
_SILENCE = "interval 2 years"  # longer than the gap between two annual reports

# One row per ticker and company. `tickers` and `companies` both select from it.
COMPANY_TICKERS = f"""
    with listed as (
        select ticker, cik, arg_max(name, observed_at) as name, arg_max(is_listed, observed_at) as on_list,
            min(observed_at) as first_seen, if(on_list, 'infinity', max(observed_at)) as listed_until
        from ticker_changes group by ticker, cik
    ), statements as (
        -- Grouped first, since there are millions. A header with no ticker keeps a row, for it ends the others.
        select cik, source, {_TAGGED} as rank, unnest(if(len(tickers) > 0, tickers, [null])) as ticker, 0 as position,
            arg_max(name, stated_at) as name, min(known_at) as first_seen,
            min(stated_at) as first_stated, max(stated_at) as last_stated
        from (
            select cik, 'sec' as source, name, tickers, known_at, coalesce(known_at, '-infinity') as stated_at
            from company_profiles
            union all
            select cik, 'cover', company_name, tickers, filed_at, coalesce(filed_at, period_end, '-infinity')
            from filings where len(tickers) > 0 and cik is not null
        )
        group by cik, source, tickers
        union all
        select cik, source,
            case source when '{ITEM_5}' then {_REPORT} when '{INSIDER_FORM}' then {_FORM} else {_GUESS} end,
            ticker, min(ticker_idx), arg_max(company_name, (stated_at, company_name)),
            min(filed_at), min(stated_at), max(stated_at)
        from (select *, coalesce(filed_at, period_end, '-infinity') as stated_at from ticker_statements)
        where cik is not null group by cik, source, ticker
    ), stated as (
        -- A ticker stands or falls by its strongest source, so a Form 4 from an old template revives nothing.
        select ticker, cik, min(rank) as rank, arg_min(source, (rank, source <> 'sec')) as source,
            arg_min(position, (rank, position)) as position, arg_max(name, (-rank, last_stated, name)) as name,
            min(first_seen) as first_seen, min(first_stated) as first_stated,
            arg_max(last_stated, (-rank, last_stated)) as last_stated
        from statements group by ticker, cik
    ), pairs as (
        select ticker, cik, coalesce(listed.name, stated.name) as name, on_list, listed_until, rank, position,
            if(on_list is null, source, 'sec') as source, least(listed.first_seen, stated.first_seen) as first_seen,
            least(listed.first_seen, first_stated) as first_stated, last_stated
        from listed full join stated using (ticker, cik)
    ), latest as (
        select cik, min(rank) as best_rank, max(last_stated) as any_at,
            max(last_stated) filter (rank = {_TAGGED}) as tagged_at,
            max(last_stated) filter (rank <= {_REPORT}) as every_class_at,
            max(last_stated) filter (rank = {_FORM} and first_stated + {_SILENCE} < last_stated) as settled_at
        from statements group by cik
    ), own as (
        -- Whether the company still gives it. A Form 4 may name one class of two, so only years of them end the other.
        select *, max(listed_until) over (partition by cik) as list_at, coalesce(on_list, case rank
            when {_TAGGED} then last_stated = tagged_at
            when {_REPORT} then last_stated >= greatest(every_class_at, list_at)
            when {_FORM} then last_stated >= greatest(last_stated, every_class_at, list_at, settled_at - {_SILENCE})
            else last_stated = any_at and best_rank = {_GUESS} and list_at is null
        end) as is_kept
        from pairs left join latest using (cik)
    ), rivalled as (
        select this.ticker, this.cik,
            bool_or(
                other.on_list or other.rank <= this.rank and other.last_stated > this.last_stated
                or other.rank < this.rank and other.is_kept
            ) as is_taken,
            bool_or(
                (other.on_list is not null or other.rank < this.rank) and other.first_stated <= this.last_stated
                and this.first_stated <= greatest(other.listed_until, other.last_stated) + {_SILENCE}
            ) as is_contradicted
        from own as this join own as other on other.ticker = this.ticker and other.cik <> this.cik group by all
    )
    select ticker, cik, name, source, first_seen, if(on_list, null, listed_until) as ended_by,
        coalesce(on_list, is_kept and is_taken is not true) as is_current, rank is not null as is_stated,
        -- One form may have a slip of the pen, so a symbol that has been repeated comes first.
        row_number() over (
            partition by cik order by rank, first_stated = last_stated, last_stated desc, position, ticker
        ) as preference
    from own left join rivalled using (ticker, cik)
    -- A join on ticker alone would take a weak statement's word for it, so one that is likely wrong gives no row.
    where ticker is not null and (
        on_list is not null or rank = {_TAGGED} or is_current
        or rank < {_GUESS} and (is_taken and is_contradicted) is not true
    )
"""

TICKERS = View(
    name="tickers",
    description="One row per ticker and company that has had it. A company can have several, and tickers are reused.",
    key=("ticker", "cik"),
    columns=(
        TICKER,
        CIK._replace(description="The company's Central Index Key."),
        Column("name", "VARCHAR", "The company's name."),
        Column("is_current", "BOOLEAN", "Whether the company had the ticker when last seen."),
        SOURCE,
        Column("first_seen", "TIMESTAMPTZ", "The time of the first list or filing in this dataset that gives it."),
        Column("ended_by", "TIMESTAMPTZ", "When it was found to have left the SEC's list."),
    ),
    sql=COMPANY_TICKERS,
)
