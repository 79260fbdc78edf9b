-- Quarters and trailing years that no filing states. Each row depends on two filings alone, and is known when both are.
with additive as (
    from {{ ref("reported_figures") }} where is_additive and ends_a_quarter
),

-- A report's year to date less its own quarter, which stands in for the report before it if that is not known.
implied_earlier_periods as (
    select to_date.* replace (
        to_date.value - quarter.value as value,
        quarter.period_start - 1 as period_end,
        to_date.quarters - 1 as quarters,
        to_date.quarters - 1 as fiscal_quarter,
        true as is_first_reported
    )
    from additive as to_date
    join additive as quarter using (company_id, accession, metric, concept, period_end)
    anti join additive as stated
        on stated.company_id = to_date.company_id and stated.metric = to_date.metric
        and stated.quarters = to_date.quarters - 1
        and {{ is_within_3_days("stated.period_start", "to_date.period_start") }}
        and (stated.known_at <= to_date.known_at or to_date.known_at is null)
    where to_date.quarters in (2, 3) and to_date.quarters = to_date.fiscal_quarter and quarter.quarters = 1
        and quarter.value <> to_date.value  -- one figure with two periods is usually misdated
),

year_to_date as (
    from additive where quarters = fiscal_quarter
    union all
    from implied_earlier_periods
),

first_quarters as (
    select
        part as main, part as other, 'period_difference' as derivation, 1 as quarters, period_start, value,
        null as run_rate_ratio, 2 as source_priority
    from implied_earlier_periods as part
    where part.quarters = 1
),

-- A year restated two years on has no restated nine months to go with it, so reports of one year are paired. Reports
-- of different years are paired only where the later is the first that we know to state its period.
differences as (
    select
        longer as main, shorter as other, 'period_difference' as derivation, 1 as quarters,
        shorter.period_end + 1 as period_start,
        longer.value - shorter.value as value,
        {{ run_rate_ratio('longer', 'shorter') }} as run_rate_ratio,
        if(longer.years_back = shorter.years_back, 2, 1) as source_priority
    from year_to_date as longer
    join year_to_date as shorter
        on shorter.company_id = longer.company_id and shorter.metric = longer.metric and shorter.unit = longer.unit
        and shorter.fiscal_year = longer.fiscal_year and shorter.quarters = longer.quarters - 1
        and {{ is_within_3_days("shorter.period_start", "longer.period_start") }}
    where longer.years_back = shorter.years_back
        or if(longer.years_back > shorter.years_back, longer.is_first_reported, shorter.is_first_reported)
),

-- The last fiscal year, plus this year to date, less the same part of last year as the same report gives it.
trailing_years as (
    select
        to_date as main, last_year as other, 'trailing' as derivation, 4 as quarters,
        year_ago.period_end + 1 as period_start,
        last_year.value + to_date.value - year_ago.value as value,
        {{ run_rate_ratio('last_year', 'year_ago') }} as run_rate_ratio,
        if(last_year.years_back = to_date.years_back, 2, 1) as source_priority
    from year_to_date as to_date
    join year_to_date as year_ago
        on year_ago.company_id = to_date.company_id and year_ago.accession = to_date.accession
        and year_ago.metric = to_date.metric and year_ago.quarters = to_date.quarters
        and year_ago.fiscal_year = to_date.fiscal_year - 1
    join year_to_date as last_year
        on last_year.company_id = to_date.company_id and last_year.metric = to_date.metric
        and last_year.unit = to_date.unit and last_year.quarters = 4 and last_year.fiscal_year = year_ago.fiscal_year
        and {{ is_within_3_days("last_year.period_start", "year_ago.period_start") }}
        and {{ is_within_3_days("last_year.period_end + 1", "to_date.period_start") }}
    where to_date.quarters < 4 and (last_year.years_back = to_date.years_back or last_year.is_first_reported)
)

select
    main.company_id, main.cik, main.accession, main.form, main.metric, main.statement, main.unit, main.concept,
    main.document_id, main.chunk_idx, main.period_end, main.fiscal_year, main.fiscal_quarter,
    period_start, value, derivation, quarters, source_priority,
    true as ends_a_quarter,
    greatest(main.rounded_to, other.rounded_to) as rounded_to,
    list_sort(list_distinct([main.accession, other.accession])) as input_accessions,
    {{ both_known("main.known_at", "other.known_at") }} as known_at,
    greatest(main.stated_at, other.stated_at) as stated_at,
    -- The whole of a change of basis would land in the one derived period.
    later.is_recast > earlier.is_recast
        or (later.may_be_recast and later.accession <> earlier.accession
            and (later.years_back > earlier.years_back or not earlier.shows_a_disposal))
        -- Another concept is usually a new name for the same line, but not if a steady line jumps with it.
        or (main.concept <> other.concept and coalesce(run_rate_ratio not between 1 / 3 and 3, false)
            and main.metric in (
                'revenue', 'cost_of_revenue', 'research_and_development', 'selling_general_administrative',
                'interest_expense', 'depreciation_amortization', 'capital_expenditure'
            )) as mixes_restated_figures
from (
    select
        *,
        if(main.stated_at >= other.stated_at, main, other) as later,
        if(main.stated_at >= other.stated_at, other, main) as earlier
    from (from first_quarters union all from differences union all from trailing_years)
)
