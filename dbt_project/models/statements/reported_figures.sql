-- Each window looks only backward in time, and keeps undated filings apart, so that an as-of result stays as it was.
with placed as (
    select
        line.*, statement, cik, form, known_at, stated_at, report_end,
        definition.unit = 'money' and period_start is not null as is_additive,
        definition.unit <> 'money' as counts_shares,
        {{ quarters_in("period_start", "period_end") }} as quarters,
        -- After a change of fiscal year, an annual report still shows the old years.
        if(is_annual_report and quarters = 4, period_end, year_end) as counted_from,
        {{ quarters_between("counted_from", "period_end") }} as quarters_on,
        abs(period_end - counted_from - 91.3125 * quarters_on) <= 24 and statement <> 'cover' as ends_a_quarter,
        if(ends_a_quarter, quarters_on, ceil((period_end - counted_from) / 91.3125)::integer) as quarter_number,
        year(counted_from - 7) + ceil(quarter_number / 4)::integer as fiscal_year,
        ((quarter_number - 1) % 4 + 4) % 4 + 1 as fiscal_quarter,
        -- 0 in the year's own reports, 1 where it is the year before, and so on.
        (({{ quarters_between("period_end", "report_end") }}) + fiscal_quarter - 1) // 4 as vintage
    from {{ ref("chosen_lines") }} as line
    join {{ ref("statement_reports") }} using (company_id, accession)
    join {{ source("definitions", "statement_lines") }} as definition using (metric)
),

-- An opening balance on the first day of a period, or one at an acquisition, is not the balance sheet's.
balance_dates as (
    select company_id, accession, unnest([period_start - 1, period_end]) as period_end from placed where quarters > 0
    union
    select company_id, accession, period_end from placed where metric = 'total_assets'
),

compared as (
    select
        *,
        lag(value) over (
            partition by company_id, metric, unit, quarters, fiscal_year, fiscal_quarter, known_at is null,
                if(ends_a_quarter and quarters is not null, null, (period_start, period_end))
            order by stated_at, accession, period_end, period_start
        ) as earlier_value
    from placed
    where statement <> 'balance' or (company_id, accession, period_end) in (
        select (company_id, accession, period_end) from balance_dates
    )
),

-- A split shows as restated share counts, in each report for a year. Mistakes of scale are no split.
restated_shares as (
    select
        company_id, accession, known_at is null as is_undated, stated_at, report_end,
        arg_max(ln(value / earlier_value), (period_end, period_start, metric)) filter (
            metric in ('shares_basic', 'shares_diluted') and abs(log10(value / earlier_value)) between 0.04 and 2.5
        ) as log_ratio
    from (select * replace (if(value > 0, value::double, null) as value, if(earlier_value > 0, earlier_value::double, null) as earlier_value) from compared)
    group by company_id, accession, is_undated, stated_at, report_end
),

share_bases as (
    select company_id, accession, last(if(starts_a_basis, report_end, null) ignore nulls) over in_time as share_basis
    from (
        select
            *,
            row_number() over in_time = 1 or (log_ratio is not null and not coalesce(
                abs(log_ratio - last(log_ratio ignore nulls) over last_year) < 0.02, false
            )) as starts_a_basis
        from restated_shares
        window
            in_time as (partition by company_id, is_undated order by stated_at, accession),
            last_year as (in_time rows between 4 preceding and 1 preceding)
    )
    window in_time as (partition by company_id, is_undated order by stated_at, accession)
)

select
    company_id, cik, accession, form, metric, statement, period_start, period_end, unit, value, concept, derivation,
    document_id, chunk_idx, known_at, stated_at, report_end, quarters, ends_a_quarter, fiscal_year, fiscal_quarter,
    vintage, is_additive,
    if(counts_shares, share_basis, null) as share_basis,
    earlier_value is null as is_first,
    -- Whether the filing puts this line on a new basis, as after selling a business.
    coalesce(
        bool_or(abs(value - earlier_value) > 0.03 * abs(value)::double) over (partition by company_id, accession, metric),
        false
    ) as is_recast
from compared join share_bases using (company_id, accession)
