{{ config(alias="fundamental_versions", tags="per_company") }}

{% set series = "company_id, metric, period_start, period_end" %}

with figures as (
    select
        * replace (
            if(counts_shares, share_basis, null) as share_basis, if(counts_shares, splits_seen, null) as splits_seen
        ),
        [accession] as input_accessions,
        if(is_stand_in, 3, 4) as standing
    from {{ ref("reported_figures") }} join {{ ref("share_bases") }} using (company_id, accession)
    union all by name
    from {{ ref("derived_figures") }} where not mixes_bases
),

periods as (
    select company_id, period_start, period_end, is_cover, min((is_undated, stated_at, -lines)) as first_seen
    from (
        select
            company_id, period_start, period_end, statement = 'cover' as is_cover,
            known_at is null as is_undated, stated_at, input_accessions, count(*) as lines
        from figures
        group by all
    )
    group by all
),

-- Dates that differ by a day or two are one period, which keeps the dates that it was first given.
usual_dates as (
    select
        stated.company_id, stated.period_start, stated.period_end, stated.is_cover,
        arg_min(
            {'period_start': usual.period_start, 'period_end': usual.period_end},
            (usual.first_seen, usual.period_end, usual.period_start)
        ) as usual
    from periods as stated
    join periods as usual
        on usual.company_id = stated.company_id and usual.is_cover = stated.is_cover
        and {{ is_about("usual.period_end", "stated.period_end") }}
        and (usual.period_start is null) = (stated.period_start is null)
        and coalesce({{ is_about("usual.period_start", "stated.period_start") }}, true)
        and (not stated.is_cover or usual.period_end = stated.period_end)
    group by all
),

candidates as (
    select
        figure.* replace (usual.period_start as period_start, usual.period_end as period_end),
        -- A reported figure beats a stand-in, which beats a derived one. Between equals, the later one wins.
        (standing, stated_at, input_accessions, derivation, figure.period_end, figure.period_start, accession) as merit
    from figures as figure
    join usual_dates as dates
        on dates.company_id = figure.company_id and dates.period_end = figure.period_end
        and dates.period_start is not distinct from figure.period_start and dates.is_cover = (statement = 'cover')
),

-- A candidate becomes a version if it beats all that were known before it. Those with no date come last, so they count
-- only in the present. One that loses is still the first report, if its period is older than every dated filing's.
winners as (
    select
        *,
        merit = max(merit) over (
            partition by {{ series }} order by known_at nulls last, stated_at, merit desc rows unbounded preceding
        ) as wins
    from candidates
    qualify wins or (
        known_at is null and report_end < min(report_end) filter (known_at is not null) over (partition by {{ series }})
    )
),

-- A later report may count from another year end, so every version keeps the first one's place in the calendar.
versions as (
    select
        * replace (
            first(fiscal_year) over in_time as fiscal_year,
            first(fiscal_quarter) over in_time as fiscal_quarter,
            first(quarters) over in_time as quarters,
            first(ends_a_quarter) over in_time as ends_a_quarter
        ),
        row_number() over in_turn - 1
            - count(*) filter (not wins) over (partition by {{ series }}, wins) as version_idx,
        coalesce(value = lag(value) over in_turn, false) as is_repeat
    from winners
    window
        in_time as (partition by {{ series }} order by known_at nulls last, merit),
        in_turn as (partition by {{ series }}, wins order by known_at nulls last, merit)
)

select
    cik, company_id, metric, statement, period_start, period_end, value, unit, fiscal_year, fiscal_quarter,
    case
        when not coalesce(ends_a_quarter, false) then null
        when quarters in (0, 4) and fiscal_quarter = 4 then 'FY'
        when quarters in (0, 1) then 'Q' || fiscal_quarter
        when quarters = 2 and fiscal_quarter in (2, 4) then 'H' || fiscal_quarter // 2
        when quarters = 3 and fiscal_quarter = 3 then '9M'
        when quarters = 4 then 'TTM'
    end as fiscal_period,
    year(period_end - 45) as calendar_year,
    quarter(period_end - 45) as calendar_quarter,
    coalesce(fiscal_period = 'FY', false) as is_annual,
    coalesce(ends_a_quarter and quarters in (0, 1), false) as is_quarterly,
    coalesce(ends_a_quarter and quarters in (0, 4), false) as is_ttm,
    concept, derivation <> 'reported' as is_derived, derivation, share_basis,
    accession, form, document_id, chunk_idx, input_accessions, known_at, version_idx, is_repeat, rounded_to, splits_seen
from versions
