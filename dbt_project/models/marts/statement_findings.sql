{{ config(tags="per_company") }}

with current_period as (
    from {{ ref("reported_figures") }} where period_end = report_end
),

balance_sheets as (
    select
        company_id, accession, period_end,
        max(value) filter (metric = 'total_assets') as assets,
        max(value) filter (metric = 'liabilities_and_equity') as stated_total,
        max(value) filter (metric = 'total_liabilities') + max(value) filter (metric = 'total_equity')
            + coalesce(max(value) filter (metric = 'temporary_equity'), 0) as liabilities_plus_equity
    from current_period
    where statement = 'balance'
    group by all
),

unbalanced as (
    select
        company_id, accession, 'unbalanced_sheet' as finding, period_end::varchar as subject,
        case
            when liabilities_plus_equity is null
                then 'Total liabilities or total equity is not tagged with a standard concept.'
            when abs(assets - liabilities_plus_equity) <= 0.0001 * abs(assets)::double
                then 'Liabilities and equity differ from assets by the filer''s rounding.'
            when assets = stated_total
                then 'The statement balances, but has an amount outside the standard totals of liabilities and equity.'
            else 'Liabilities and equity, as tagged, do not add up to assets.'
        end as explanation,
        assets as expected, liabilities_plus_equity as found
    from balance_sheets
    where assets is not null and assets is distinct from liabilities_plus_equity
),

missing as (
    select
        company_id, accession, 'missing_line' as finding, metric as subject,
        'The report tags no company-wide total for this line with a standard concept. It may have none.'
            as explanation
    from (
        select company_id, accession, unnest(['revenue', 'total_assets']) as metric
        from {{ ref("statement_reports") }} where regexp_full_match(form, '10-[KQ]T?|20-F|40-F')
    )
    anti join current_period using (company_id, accession, metric)
),

revenue_disagreements as (
    select
        company_id, accession, 'revenue_concepts_disagree' as finding, period_start || ' ' || period_end as subject,
        'Revenue is ' || chosen.concept || ', though ' || arg_max(other.concept, (other.value, other.concept))
            || ' is over a tenth larger.' as explanation,
        chosen.value as expected, max(other.value) as found
    from current_period as chosen
    join {{ ref("line_candidates") }} as other using (company_id, accession, metric, period_start, period_end)
    where metric = 'revenue' and other.role = 'concepts' and other.derivation = 'reported'
        and other.value > 1.1 * abs(chosen.value)::double
    group by company_id, accession, period_start, period_end, chosen.concept, chosen.value
),

-- The later figure may be the mistake or its correction, so it is shown as filed.
sign_or_scale_changes as (
    select
        company_id, accession, 'sign_or_scale_changed' as finding,
        concat_ws(' ', metric, period_start, period_end) as subject,
        'The filing repeats an earlier figure with the other sign or a thousand times off. One of them is mistagged.'
            as explanation,
        value as expected, earlier_value as found,
        list_sort(list_distinct([accession, earlier_accession])) as input_accessions
    from {{ ref("reported_figures") }}
    where value <> 0 and round(earlier_value::double / value::double, 9) in (-1, 1e-6, 1e-3, 1e3, 1e6)
),

mistagged as (
    select
        company_id, accession, 'mistagged_figure' as finding,
        concat_ws(' ', metric, period_start, period_end) as subject,
        explanation || ' The figure is left out.' as explanation, implied::decimal(38, 10) as expected, value as found
    from {{ ref("mistagged_lines") }}
),

understated_debts as (
    select
        company_id, accession, 'partial_debt' as finding, metric || ' ' || period_end as subject,
        'The filing has borrowings that the standard concepts for this line miss. The figure is left out.'
            as explanation,
        implied as expected, value as found
    from {{ ref("partial_debts") }}
),

withheld as (
    select
        company_id, accession, 'withheld_derivation' as finding,
        metric || ' ' || period_start || ' ' || period_end
            || ' from ' || array_to_string(input_accessions, ' ') as subject,
        'Only one of the filings restates this line by over 3%, or may do so as an amendment or after a disposal, or '
            || 'they give it under concepts of very different size. Their periods are not combined.' as explanation,
        min(value) as found, min(known_at) as known_at, input_accessions
    from {{ ref("derived_figures") }}
    anti join {{ ref("reported_figures") }} using (company_id, accession, metric, period_end, quarters)
    where mixes_restated_figures
    group by all
),

without_statements as (
    select
        company_id, accession, min(cik) as cik, min(form) as form, min(filed_at) as known_at,
        [accession] as input_accessions,
        'no_statements' as finding, 'statements' as subject,
        'The filing has XBRL but no financial statements. They may be in an exhibit that is not held, such as EX-13, '
            || 'or an amendment may leave them out.' as explanation
    from {{ ref("stg_facts") }}
    anti join {{ ref("statement_reports") }} using (company_id, accession)
    where accession not in (select cited_as from {{ source("store", "matched_documents") }})
        and regexp_matches(form, '^(10-[KQ]|20-F|40-F)')
    group by company_id, accession
)

select
    finding.* exclude (known_at, input_accessions), cik, form,
    coalesce(finding.input_accessions, [accession]) as input_accessions,
    if(finding.finding = 'withheld_derivation', finding.known_at, report.known_at) as known_at
from (
    from unbalanced
    union all by name from missing
    union all by name from revenue_disagreements
    union all by name from sign_or_scale_changes
    union all by name from mistagged
    union all by name from understated_debts
    union all by name from withheld
) as finding
join {{ ref("statement_reports") }} as report using (company_id, accession)
union all by name
from without_statements
