-- A split shows as restated share counts, or as restated earnings per share on unchanged earnings.
with restated as (
    select
        *,
        case
            when value::double * earlier_value::double <= 0 then null
            when metric in ('shares_basic', 'shares_diluted') then ln(value::double / earlier_value::double)
            when metric in ('eps_basic', 'eps_diluted') and least(abs(value), abs(earlier_value)) >= 0.1
                and not bool_or(metric = 'net_income' and is_recast) over (partition by company_id, accession)
                then ln(earlier_value::double / value::double)
        end as log_ratio
    from {{ ref("reported_figures") }}
),

filings as (
    select
        company_id, accession, known_at is null as is_undated, stated_at, report_end,
        count(log_ratio) > 0 as is_comparable,
        -- Under a tenth is a correction, and a thousandfold is a mistake of scale.
        arg_max(log_ratio, (abs(log_ratio), log_ratio)) filter (abs(log_ratio) between 0.09 and 6) as split
    from restated
    group by company_id, accession, is_undated, stated_at, report_end
),

-- Each report for a year restates its own comparatives for the same split. A report that repeats no earlier figure
-- cannot be shown to share their basis.
split_flags as (
    select
        *,
        split is not null and not coalesce(abs(split - last(split ignore nulls) over last_year) < 0.05, false)
            as shows_a_split
    from filings
    window last_year as (
        partition by company_id, is_undated order by stated_at, accession rows between 4 preceding and 1 preceding
    )
)

select
    company_id, accession,
    last(if(shows_a_split or not is_comparable, report_end, null) ignore nulls) over in_time as share_basis,
    count(*) filter (shows_a_split) over in_time as splits_seen
from split_flags
window in_time as (partition by company_id, is_undated order by stated_at, accession)
