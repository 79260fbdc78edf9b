{{ config(alias="fundamental_versions", tags="per_company") }}

{% set series = "company_id, metric, period_start, period_end" %}

with figures as (
    select
        * replace (
            if(is_share_based, share_basis, null) as share_basis, if(is_share_based, splits_seen, null) as splits_seen
        ),
        [accession] as input_accessions,
        if(is_substitute_concept, 3, 4) as source_priority
    from {{ ref("reported_figures") }} join {{ ref("share_bases") }} using (company_id, accession)
    union all by name
    from {{ ref("derived_figures") }} where not mixes_restated_figures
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
canonical_dates as (
    select
        stated.company_id, stated.period_start, stated.period_end, stated.is_cover,
        arg_min(
            {'period_start': canonical.period_start, 'period_end': canonical.period_end},
            (canonical.first_seen, canonical.period_end, canonical.period_start)
        ) as canonical
    from periods as stated
    join periods as canonical
        on canonical.company_id = stated.company_id and canonical.is_cover = stated.is_cover
        and {{ is_within_3_days("canonical.period_end", "stated.period_end") }}
        and (canonical.period_start is null) = (stated.period_start is null)
        and coalesce({{ is_within_3_days("canonical.period_start", "stated.period_start") }}, true)
        and (not stated.is_cover or canonical.period_end = stated.period_end)
    group by all
),

candidates as (
    select
        figure.* replace (canonical.period_start as period_start, canonical.period_end as period_end),
        -- A reported figure beats a stand-in, which beats a derived one. Between equals, the later one wins.
        (source_priority, stated_at, input_accessions, derivation, figure.period_end, figure.period_start, accession)
            as precedence
    from figures as figure
    join canonical_dates as dates
        on dates.company_id = figure.company_id and dates.period_end = figure.period_end
        and dates.period_start is not distinct from figure.period_start and dates.is_cover = (statement = 'cover')
),

-- A candidate becomes a version if it beats all that were known before it. Those with no date come last, so they count
-- only in the present. One that loses is still the first report, if its period is older than every dated filing's.
best_when_known as (
    select
        *,
        precedence = max(precedence) over (
            partition by {{ series }} order by known_at nulls last, stated_at, precedence desc rows unbounded preceding
        ) as is_best_so_far
    from candidates
    qualify is_best_so_far or (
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
        row_number() over by_version - 1
            - count(*) filter (not is_best_so_far) over (partition by {{ series }}, is_best_so_far) as version_idx,
        coalesce(value = lag(value) over by_version, false) as is_repeat
    from best_when_known
    window
        in_time as (partition by {{ series }} order by known_at nulls last, precedence),
        by_version as (partition by {{ series }}, is_best_so_far order by known_at nulls last, precedence)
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
