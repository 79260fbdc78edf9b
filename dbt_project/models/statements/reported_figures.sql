-- Each window looks only backward in time, and keeps undated filings apart, so that an as-of result stays as it was.
with withheld as (
    from {{ ref("mistagged_lines") }} union all by name from {{ ref("partial_debts") }}
),

lines as (
    from {{ ref("chosen_lines") }} as line
    anti join withheld as excluded
        on (excluded.company_id, excluded.accession, excluded.metric, excluded.period_start, excluded.period_end)
            = (line.company_id, line.accession, line.metric, line.period_start, line.period_end)
),

-- Companyfacts does not say what a filing rounds to, so it is read from the figures.
roundings as (
    select company_id, accession, unit, quantile_disc(case
        {% for step in (1000000, 100000, 10000, 1000) -%}
        when value::double % {{ step }} = 0 then {{ step }}
        {% endfor -%}
        else 0
    end, 0.5) as rounded_to
    from lines
    where value <> 0
    group by all
),

current_period_concepts as (
    select distinct company_id, accession, metric, concept, true as is_in_current_period
    from lines join {{ ref("statement_reports") }} using (company_id, accession)
    where period_end = report_end
),

fiscal_lines as (
    select
        line.*, statement, cik, form, known_at, stated_at, report_end, is_annual_report, rounded_to,
        definition.unit = 'money' and period_start is not null as is_additive,
        definition.unit <> 'money' as is_share_based,
        -- A concept that the filing does not use for this line in its own period.
        statement <> 'cover' and is_in_current_period is null as is_substitute_concept,
        {{ quarters_in("period_start", "period_end") }} as quarters,
        -- After a change of fiscal year, an annual report still shows the old years.
        if(is_annual_report and quarters = 4, period_end, year_end) as base_year_end,
        {{ quarters_between("base_year_end", "period_end") }} as quarters_elapsed,
        abs(period_end - base_year_end - 91.3125 * quarters_elapsed) <= 29 and statement <> 'cover' as ends_a_quarter,
        if(ends_a_quarter, quarters_elapsed, ceil((period_end - base_year_end) / 91.3125)::integer) as quarter_number,
        year(base_year_end - 7) + ceil(quarter_number / 4)::integer as fiscal_year,
        ((quarter_number - 1) % 4 + 4) % 4 + 1 as fiscal_quarter,
        -- 0 in the year's own reports, 1 where it is the year before, and so on.
        (({{ quarters_between("period_end", "report_end") }}) + fiscal_quarter - 1) // 4 as years_back
    from lines as line
    join {{ ref("statement_reports") }} using (company_id, accession)
    left join roundings using (company_id, accession, unit)
    left join current_period_concepts using (company_id, accession, metric, concept)
    join {{ source("definitions", "standard_lines") }} as definition using (metric)
),

-- An opening balance on the first day of a period, or one at an acquisition, is not the balance sheet's.
balance_dates as (
    select company_id, accession, unnest([period_start - 1, period_end]) as period_end
    from fiscal_lines where quarters > 0
    union
    select company_id, accession, period_end from fiscal_lines where metric = 'total_assets'
),

-- Left out: a balance that only another statement's opening line gives, under a wider concept; a note's figure for an
-- odd stretch of time; and a quarter that an annual report misdates as a half.
kept_lines as (
    from fiscal_lines
    where statement <> 'balance' or (company_id, accession, period_end) in (
        select (company_id, accession, period_end) from balance_dates
    )
    window period as (partition by company_id, accession, period_start, period_end)
    qualify case
        when statement = 'balance' and is_substitute_concept then bool_or(metric = 'total_liabilities') over period
        when quarters is null then count(*) over period >= 5
        when quarters in (2, 3) and is_annual_report then bool_or(statement = 'cash_flow') over period
        else true
    end
),

compared as (
    select
        *,
        lag(value) over in_time as earlier_value,
        lag(accession) over in_time as earlier_accession
    from kept_lines
    window in_time as (
        partition by company_id, metric, unit, quarters, fiscal_year, fiscal_quarter, known_at is null,
            if(ends_a_quarter and quarters is not null, null, (period_start, period_end))
        order by stated_at, accession, period_end, period_start
    )
)

select
    * exclude (base_year_end, quarters_elapsed, quarter_number, is_annual_report),
    earlier_value is null as is_first_reported,
    -- Whether the filing puts this line on a new basis, as after selling a business.
    coalesce(bool_or(abs(value - earlier_value) > 0.03::double * abs(value)) over line, false) as is_recast,
    bool_or(metric = 'discontinued_income' and value <> 0) over filing as shows_a_disposal,
    -- With no earlier figure to compare, the signs are an amendment, or a disposal, which leaves net income as it was.
    count(earlier_value) over line = 0 and (
        form like '%/A'
        or shows_a_disposal and metric not in ('net_income', 'consolidated_net_income', 'comprehensive_income')
    ) is true as may_be_recast
from compared
window filing as (partition by company_id, accession), line as (partition by company_id, accession, metric)
