"""How much of what EDGAR lists we hold."""

from edgar_assets.store.schema import Column, View
from edgar_assets.store.tables.acquisition import CIK, FILING_DATE, FORM_KEY
from edgar_assets.store.tables.columns import ACCESSION, FORM

COVERAGE = View(
    name="coverage",
    description="One row per filing that is listed, fetched or imported, with how far it has come.",
    key=("accession",),
    columns=(
        ACCESSION,
        CIK._replace(description="The filing's company; until it is read, the lowest CIK that lists it."),
        FORM,
        FILING_DATE,
        Column(
            "status",
            "VARCHAR",
            "parsed, partial (one document of its submission), fetched (and not yet read), not_fetched, "
            "not_requested, failed or withdrawn.",
        ),
        Column("reason", "VARCHAR", "Why it failed or was withdrawn, or what it has lost."),
        Column("is_listed", "BOOLEAN", "Whether a submissions JSON, the feed or a daily index lists it."),
        Column("is_fetched", "BOOLEAN", "Whether its bytes are held."),
        Column("is_parsed", "BOOLEAN", "Whether its rows are in the other tables."),
        Column("origin", "VARCHAR", "The address it was fetched from, or the name of the imported file."),
    ),
    sql=f"""
        with asked as (
            select cik as asked_cik, asked_form, min(coalesce(since, date '1900-01-01')) as since
            from (select coalesce(cik, -1) as cik, unnest(coalesce(forms, ['*'])) as asked_form, since from scopes)
            group by all
        ), wanted as (
            select cik, form, min(since) as since
            from (
                select cik, form, unnest([cik, cik, -1, -1]) as asked_cik,
                    unnest([{FORM_KEY.format("form")}, '*', {FORM_KEY.format("form")}, '*']) as asked_form
                from (select distinct cik, form from listings)
            ) as pair join asked using (asked_cik, asked_form)
            group by all
        ), listed as (
            select accession, min(cik) as cik, min(form) as form, min(filing_date) as filing_date,
                bool_or(filing_date >= since) as is_requested
            from listings left join wanted using (cik, form) group by accession
        )
        select accession, coalesce(filings.cik, listed.cik, got.cik) as cik,
            coalesce(filings.form, listed.form, got.form) as form,
            coalesce(filings.filing_date, listed.filing_date) as filing_date,
            case
                when outcome.status in ('parsed', 'partial', 'failed', 'withdrawn') then outcome.status
                when got.status = 'lost' then 'not_fetched'
                when outcome.status is null and got.status is not null then got.status
                -- A daily archive also brings the corrections to filings that nobody asked for.
                when is_requested or (outcome.status is not null and origin not like '/Archives/%') then 'not_fetched'
                else 'not_requested'
            end as status,
            coalesce(outcome.reason, got.reason) as reason,
            listed.accession is not null as is_listed,
            coalesce(got.status = 'fetched' and outcome.status is distinct from 'correction_only', false) as is_fetched,
            filings.accession is not null as is_parsed,
            origin
        from listed full join fetch_outcomes as got using (accession)
        full join parse_outcomes as outcome using (accession) left join filings using (accession)
        -- Under as_of, a filing that was listed before it was public has no row.
        where (outcome.status in ('parsed', 'partial')) is not true or filings.accession is not null
    """,
)
