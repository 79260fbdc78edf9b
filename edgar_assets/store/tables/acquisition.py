"""Who and what EDGAR lists."""

from edgar_assets.store.schema import Column, Stage, Table, View
from edgar_assets.store.tables.columns import ACCESSION, COMPANY_ID, FORM, PERIOD_END
from edgar_assets.store.tables.tickers import COMPANY_TICKERS, SOURCE, TICKER

TICKER_LOG = Stage("ticker_changes", unit=None)
UNIVERSES = Stage("universes", unit="snapshot_id")
SCOPES = Stage("scopes", unit="scope_id")
PROFILES = Stage("company_profiles", unit="profile_id")
LISTED = Stage("company_listings", unit="cik")
INDEX_LISTED = Stage("index_listings", unit="listing_id")

# "10k" and "10-K" are one form, and the SEC renamed "SC 13D" to "SCHEDULE 13D". `form_key` is its twin in Python.
FORM_KEY = "replace(replace(replace(upper({}), '-', ''), ' ', ''), 'SCHEDULE', 'SC')"

CIK = Column("cik", "BIGINT", "The company's Central Index Key.")
NAME = Column("name", "VARCHAR", "The company's name.")
FILING_DATE = Column("filing_date", "DATE", "The official filing date.")
SIZE = Column("size", "BIGINT", "The submission's size in bytes, as listed.")
IS_XBRL = Column("is_xbrl", "BOOLEAN", "Whether it has XBRL data.")
ACCEPTED_BY = Column(
    "accepted_by", "TIMESTAMPTZ", "The later of the two readings of the submissions JSON's acceptance time."
)
FEED_TIME = Column("feed_time", "TIMESTAMPTZ", "The acceptance time on the feed, if it was seen there.")
LISTED_AT = Column("listed_at", "TIMESTAMPTZ", "A time by which the filing was public.")

HEADER = (
    Column("tickers", "VARCHAR[]", "Its tickers, the main one first."),
    Column("exchanges", "VARCHAR[]", "The exchange of each ticker."),
    Column("sic", "VARCHAR", "Its Standard Industrial Classification code."),
    Column("sic_description", "VARCHAR", "The industry that the code stands for."),
    Column("entity_type", "VARCHAR", "operating, investment or other."),
    Column("category", "VARCHAR", "Its filer status, such as Large accelerated filer."),
    Column("state_of_incorporation", "VARCHAR", "EDGAR's code for its state or country of incorporation."),
    Column("fiscal_year_end", "VARCHAR", "The end of its fiscal year, as MMDD."),
    Column("city", "VARCHAR", "The city of its business address."),
    Column("state", "VARCHAR", "EDGAR's code for the state or country of its business address."),
    Column("ein", "VARCHAR", "Its Employer Identification Number."),
    Column("lei", "VARCHAR", "Its Legal Entity Identifier."),
    Column("former_names", "STRUCT(name VARCHAR, first_day DATE, last_day DATE)[]", "The names it had before."),
)

TICKER_CHANGES = Table(
    name="ticker_changes",
    description="One row per time that a ticker was seen to join or leave the SEC's list.",
    stage=TICKER_LOG,
    key=("ticker", "cik", "observed_at"),
    known_at="observed_at",
    columns=(
        TICKER,
        CIK,
        NAME,
        Column("is_listed", "BOOLEAN", "True when it joined, false when it left."),
        Column("observed_at", "TIMESTAMPTZ", "When the list was downloaded."),
    ),
)

UNIVERSE_MEMBERS = Table(
    name="universe_members",
    description="One row per line of a dated snapshot of a universe.",
    stage=UNIVERSES,
    key=("snapshot_id", "line_idx"),
    columns=(
        Column("snapshot_id", "VARCHAR", "Stands for the universe and the date."),
        Column("line_idx", "INTEGER", "The line's position in the snapshot, from 0."),
        Column("universe", "VARCHAR", "sp500, russell3000, a file's name, or tickers for those that were typed."),
        Column("snapshot_date", "DATE", "The date of the fund's holdings, or else the day of the run."),
        Column("named_as", "VARCHAR", "The ticker or CIK as the list gives it."),
        CIK._replace(description="The company that it names; NULL if none matched."),
        Column("predecessor_cik", "BIGINT", "The CIK under which it filed before, if the user's file gives one."),
        Column("known_at", "TIMESTAMPTZ", "The end of the snapshot's day."),
    ),
)

SCOPE_COMPANIES = Table(
    name="scopes",
    description="One row per company in each set of filings that a run has asked for.",
    stage=SCOPES,
    key=("scope_id", "line_idx"),
    known_at=None,
    columns=(
        Column("scope_id", "VARCHAR", "Stands for the run's companies, forms and first date."),
        Column("line_idx", "INTEGER", "The company's position in the scope, from 0."),
        CIK._replace(description="The company's Central Index Key; NULL for all filers."),
        Column("forms", "VARCHAR[]", "The forms, without hyphens or spaces; NULL for all."),
        Column("since", "DATE", "The first filing date; NULL for all."),
    ),
)

COMPANY_PROFILES = Table(
    name="company_profiles",
    description="One row per version of the header of a company's submissions JSON.",
    stage=PROFILES,
    key=("profile_id",),
    columns=(
        Column("profile_id", "VARCHAR", "cik|date of the newest filing that the file lists."),
        CIK,
        NAME,
        *HEADER,
        Column("known_at", "TIMESTAMPTZ", "The end of that day."),
    ),
)

COMPANY_LISTINGS = Table(
    name="company_listings",
    description="One row per filing in a company's submissions JSON and its continuation pages.",
    stage=LISTED,
    key=("cik", "accession"),
    known_at="listed_at",
    columns=(
        CIK,
        ACCESSION,
        FORM,
        FILING_DATE,
        PERIOD_END,
        ACCEPTED_BY,
        SIZE,
        IS_XBRL,
        Column("primary_document", "VARCHAR", "The file name of its main document."),
        LISTED_AT,
    ),
)

COMPANY_NAMES = Table(
    name="company_names",
    description="One row per name that a company has had, back to its first filing.",
    stage=LISTED,
    key=("cik", "name_idx"),
    columns=(
        CIK,
        Column("name_idx", "INTEGER", "The name's position among the company's, oldest first, from 0."),
        NAME,
        Column("known_at", "TIMESTAMPTZ", "When the name before it ended, or else when the company first filed."),
    ),
)

INDEX_LISTINGS = Table(
    name="index_listings",
    description="One row per party of a filing that the feed or a daily index showed before its submissions JSON did.",
    stage=INDEX_LISTED,
    key=("listing_id",),
    known_at="listed_at",
    columns=(
        Column("listing_id", "VARCHAR", "accession|cik."),
        ACCESSION,
        CIK,
        FORM,
        FILING_DATE,
        FEED_TIME,
        LISTED_AT,
    ),
)

LISTINGS = View(
    name="listings",
    description="One row per filing that EDGAR lists under a company, whether or not it is held.",
    key=("cik", "accession"),
    columns=(CIK, ACCESSION, FORM, FILING_DATE, PERIOD_END, ACCEPTED_BY, FEED_TIME, SIZE, IS_XBRL),
    sql="""
        select cik, accession, coalesce(own.form, seen.form) as form,
            coalesce(own.filing_date, seen.filing_date) as filing_date,
            period_end, accepted_by, feed_time, size, is_xbrl
        from company_listings as own full join index_listings as seen using (cik, accession)
    """,
)

COMPANIES = View(
    name="companies",
    description="One row per company that is in a universe or has a filing or facts, as last known.",
    key=("company_id",),
    columns=(
        CIK._replace(description="The company's Central Index Key; NULL if only a lone document names it."),
        COMPANY_ID,
        NAME,
        TICKER._replace(description="Its main ticker; NULL if nothing known at the time gives one."),
        SOURCE._replace(name="ticker_source", description="Where that comes from, named as in tickers.source."),
        *HEADER,
    ),
    sql=f"""
        with profile as (
            select cik::varchar as company_id, * from company_profiles
            qualify row_number() over (partition by cik order by known_at desc nulls last) = 1
        ), filer as (
            select company_id, min(cik) as cik, arg_max(company_name, recency) as company_name,
                arg_max(tickers, recency) filter (len(tickers) > 0) as cover_tickers
            from (select *, (coalesce(filed_at, period_end, '-infinity'), accession) as recency from filings)
            group by company_id
        ), named as (
            select cik::varchar as company_id, * from company_names
            qualify row_number() over (partition by cik order by name_idx desc) = 1
        ), cited as (
            select company_id, min(cik) as cik, min(company_name) as name from companyfacts_filings group by company_id
        ), party as (
            select cik, arg_max(sic, (filed_at, accession)) as sic,
                arg_max(state_of_incorporation, (filed_at, accession)) as state_of_incorporation,
                arg_max(fiscal_year_end, (filed_at, accession)) as fiscal_year_end
            from filing_parties group by cik
        ), untagged as (
            select cik, list(ticker order by preference) as stated, arg_min(source, preference) as stated_source
            from ({COMPANY_TICKERS}) where is_current and is_stated group by cik
        )
        select coalesce(profile.cik, filer.cik, named.cik, cited.cik) as cik, company_id,
            coalesce(profile.name, company_name, named.name, cited.name) as name,
            coalesce(profile.tickers, cover_tickers, stated)[1] as ticker,
            case
                when profile.tickers is not null then if(len(profile.tickers) > 0, 'sec', null)
                when cover_tickers is not null then 'cover'
                else stated_source
            end as ticker_source,
            coalesce(profile.tickers, cover_tickers, stated) as tickers,
            exchanges, coalesce(profile.sic, party.sic) as sic, sic_description, entity_type, category,
            coalesce(profile.state_of_incorporation, party.state_of_incorporation) as state_of_incorporation,
            coalesce(profile.fiscal_year_end, party.fiscal_year_end) as fiscal_year_end,
            city, state, ein, lei, former_names
        from profile full join filer using (company_id) full join named using (company_id)
        full join cited using (company_id)
        left join party on party.cik = filer.cik
        left join untagged on untagged.cik = coalesce(profile.cik, filer.cik, named.cik, cited.cik)
    """,
)
