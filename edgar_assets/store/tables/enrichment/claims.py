"""What outside datasets say about companies and countries. Views match and rank it against EDGAR as it stands."""

from edgar_assets.store.schema import Column, Table, View
from edgar_assets.store.tables.columns import RAW_SHA256
from edgar_assets.store.tables.enrichment.datasets import (
    DATASET,
    MAPPED,
    OF_A_RELEASE,
    RELEASE_ID,
    RELEASED_AT,
    SOURCE_URL,
)

TOLERANCE = 0.005  # datasets round their figures
DAYS_APART = 10  # and move the end of a 52-week year to the end of the month

# Spellings under which two values are the same. Each takes an SQL expression.
_NAME_KEY = (
    "regexp_replace(regexp_replace(lower(strip_accents({})), "
    r"'/\w+/?$|\b(the|and|inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|lp)\b', '', 'g'), "
    r"'[^\pL\pN]', '', 'g')"
)
_TICKER_KEY = "regexp_replace(upper({}), '[./ ]', '-', 'g')"
_CODE_KEY = r"ltrim(regexp_replace(lower({}), '[^\pL\pN]', '', 'g'), '0')"

CLAIM_IDX = Column("claim_idx", "BIGINT", "The claim's position in its release, from 0.")
COUNTRY = Column("country", "VARCHAR", "The ISO 3166 two-letter code, if the claim is about a country.")
CIK = Column("cik", "BIGINT", "The company that the claim was matched to.")
SUBJECT = Column("subject", "VARCHAR", "The company or country as the dataset names it.")
VERIFIED = Column(
    "verified", "BOOLEAN", "Whether it was matched by CIK, ticker, LEI or ISO code, and not by name or SIC."
)

_STATEMENT = (
    Column("field", "VARCHAR", "What is claimed, such as gics_sector or revenue."),
    Column("value", "VARCHAR", "The claimed value; for a figure, its digits after scaling."),
    Column("number", "DOUBLE", "The value of a figure."),
    Column("unit", "VARCHAR", "The figure's unit, such as USD."),
    Column("period_end", "DATE", "The end of the period that the value is for."),
    Column("fiscal_year", "INTEGER", "The fiscal year that the value is for."),
    Column("is_quarterly", "BOOLEAN", "Whether a figure is for a quarter, and not for a year."),
    Column("confidence", "DOUBLE", "From 0 to 1, as the allowlist gives it."),
)
_CITATION = (
    Column("file", "VARCHAR", "The file in the dataset."),
    Column("line", "INTEGER", "The line in that file."),
    SOURCE_URL,
    RAW_SHA256,
    RELEASED_AT,
)
_MATCH = (
    RELEASE_ID,
    CLAIM_IDX,
    DATASET,
    SUBJECT,
    CIK,
    COUNTRY,
    Column("matched_by", "VARCHAR", "cik, lei, ticker, iso, name or sic; NULL if nothing matched."),
    VERIFIED,
    Column("precedence", "INTEGER", "The dataset's, from the allowlist."),
    *_STATEMENT,
)
_IS_PEER_GROUP = Column("is_peer_group", "BOOLEAN", "Whether field is a scheme of peer groups, and value a group.")

DATASET_CLAIMS = Table(
    name="dataset_claims",
    description="One row per value about a company or country in a release of an outside dataset, as it stands there.",
    stage=MAPPED,
    key=("release_id", "claim_idx"),
    references=OF_A_RELEASE,
    columns=(
        RELEASE_ID,
        CLAIM_IDX,
        SUBJECT,
        Column("stated_cik", "BIGINT", "The CIK that the dataset gives."),
        Column("stated_lei", "VARCHAR", "The Legal Entity Identifier that it gives."),
        Column("stated_ticker", "VARCHAR", "The ticker that it gives."),
        Column("stated_name", "VARCHAR", "The company name that it gives."),
        Column("stated_sic", "INTEGER", "The SIC code, for a claim about every company in an industry."),
        COUNTRY,
        _IS_PEER_GROUP,
        *_STATEMENT,
        *_CITATION,
    ),
)

MATCHED_CLAIMS = View(
    name="matched_claims",
    description="One row per claim in a dataset's latest release and company that it is matched to, before ranking.",
    key=("release_id", "claim_idx", "cik"),
    columns=(*_MATCH, _IS_PEER_GROUP, *_CITATION),
    # A key that two companies have had names neither, and a CIK that we do not know is not second-guessed.
    sql=f"""
        with known as (select cik from companies union select cik from tickers),
        by_lei as (
            select upper(lei) as lei, min(cik) as cik from companies group by all having count(distinct cik) = 1
        ), by_ticker as (
            select {_TICKER_KEY.format("ticker")} as ticker, min(cik) as cik from tickers
            group by all having count(distinct cik) = 1
        ), by_name as (
            select nullif({_NAME_KEY.format("name")}, '') as name, min(cik) as cik
            from (select name, cik from companies union select name, cik from tickers)
            group by all having count(distinct cik) = 1
        ), found as (
            select claim.*, dataset, precedence,
                if(stated_cik is null, coalesce(by_lei.cik, by_ticker.cik, by_name.cik, by_sic.cik), known.cik) as cik,
                case
                    when country is not null then 'iso'
                    when stated_cik is not null then if(known.cik is null, null, 'cik')
                    when by_lei.cik is not null then 'lei'
                    when by_ticker.cik is not null then 'ticker'
                    when by_name.cik is not null then 'name'
                    when by_sic.cik is not null then 'sic'
                end as matched_by
            from dataset_claims as claim join datasets using (release_id)
            left join known on known.cik = stated_cik
            left join by_lei on by_lei.lei = upper(stated_lei)
            left join by_ticker on by_ticker.ticker = {_TICKER_KEY.format("stated_ticker")}
            left join by_name on by_name.name = {_NAME_KEY.format("stated_name")}
            left join (from companies where cik is not null) as by_sic on try_cast(by_sic.sic as integer) = stated_sic
        )
        select *, coalesce(matched_by in ('cik', 'lei', 'ticker', 'iso'), false) as verified from found
    """,
)

# For each field of a company's identity, the values that agree with EDGAR. The first is the one that it shows.
_CODES = ("cik", "sic", "ein", "lei", "state_of_incorporation", "fiscal_year_end", "city", "state")
_IDENTITY = f"""case field
    when 'name' then list_prepend(name, list_transform(former_names, lambda former: former.name))
    when 'ticker' then tickers
    when 'exchange' then exchanges
    {" ".join(f"when '{field}' then [{field}::varchar]" for field in _CODES)}
end"""

CLAIMS = View(
    name="claims",
    description="One row per claim of an outside dataset about a company or country, with how it was resolved.",
    key=("release_id", "claim_idx", "cik"),
    columns=(
        *_MATCH,
        Column(
            "status",
            "VARCHAR",
            "accepted if it stands; confirmed or contested if EDGAR or a better claim says the same or otherwise; "
            "unmatched if its subject is not known.",
        ),
        Column("resolved_value", "VARCHAR", "The value that stands for this subject, field and period."),
        Column("resolved_by", "VARCHAR", "edgar, or the dataset whose claim stands."),
        Column("edgar_accession", "VARCHAR", "The filing that gives EDGAR's figure."),
        *_CITATION,
    ),
    sql=rf"""
        with claim as (from matched_claims where not is_peer_group),
        figure as (
            select release_id, claim_idx, claim.cik, accession as edgar_accession,
                regexp_replace(filed.value::varchar, '\.?0*$', '') as edgar_value,
                abs(number - filed.value) <= {TOLERANCE} * abs(filed.value)
                    and coalesce(lower(claim.unit) = lower(filed.unit), true) as agrees
            from claim join fundamentals as filed on filed.cik = claim.cik and filed.metric = claim.field
            where if(claim.is_quarterly, filed.is_quarterly, filed.is_annual) and filed.value is not null
                and coalesce(
                    abs(filed.period_end - claim.period_end) <= {DAYS_APART},
                    filed.fiscal_year = claim.fiscal_year,
                    true
                )
            -- A figure with no period is held against the latest.
            qualify row_number() over (
                partition by release_id, claim_idx, claim.cik order by filed.period_end desc, period_start
            ) = 1
        ), identity as (
            select release_id, claim_idx, cik, held[1] as edgar_value, list_contains(keys[2:], keys[1]) as agrees
            from (
                select release_id, claim_idx, cik, {_IDENTITY} as held, list_transform(
                    [value] || held,
                    lambda said: if(field = 'name', {_NAME_KEY.format("said")}, {_CODE_KEY.format("said")})
                ) as keys
                from claim join companies using (cik)
            )
            where held[1] is not null
        ), edgar as (from identity union all by name from figure),
        ranked as (
            select *, row_number() over rivals as place,
                first_value(struct_pack(value, number, unit, dataset)) over rivals as best
            from claim left join edgar using (release_id, claim_idx, cik)
            window rivals as (
                partition by cik, country, field, period_end, fiscal_year, is_quarterly
                order by verified desc, precedence desc, confidence desc, known_at desc, release_id, claim_idx
            )
        )
        select *,
            case
                when matched_by is null then 'unmatched'
                when edgar_value is not null then if(agrees, 'confirmed', 'contested')
                when place = 1 then 'accepted'
                when unit is distinct from best.unit then 'contested'
                when lower(value) = lower(best.value) then 'confirmed'
                when abs(number - best.number) <= {TOLERANCE} * abs(best.number) then 'confirmed'
                else 'contested'
            end as status,
            if(matched_by is null, null, coalesce(edgar_value, best.value)) as resolved_value,
            if(matched_by is null, null, if(edgar_value is null, best.dataset, 'edgar')) as resolved_by
        from ranked
    """,
)

PEER_GROUPS = View(
    name="peer_groups",
    description="One row per company in a group of peers that an outside dataset defines.",
    key=("scheme", "peer_group", "cik"),
    columns=(
        Column("scheme", "VARCHAR", "The way of grouping, such as gics_sector."),
        Column("peer_group", "VARCHAR", "The group's name."),
        CIK,
        VERIFIED,
        DATASET,
        *_CITATION,
    ),
    sql="""
        select *, field as scheme, value as peer_group from matched_claims where is_peer_group and cik is not null
        qualify row_number() over (
            partition by field, value, cik
            order by verified desc, precedence desc, confidence desc, release_id, claim_idx
        ) = 1
    """,
)
