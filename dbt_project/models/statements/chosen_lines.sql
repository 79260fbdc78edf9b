{% set same_line = "company_id, accession, metric, period_start, period_end" %}

with candidates as (
    from {{ ref("line_candidates") }} where role in ('concepts', 'fallbacks')
),

-- Any revenue concept may hold the total or only a part of it, so no fixed order of concepts is right for everyone.
revenue_comparisons as (
    select
        one.company_id, one.accession, one.metric, one.period_start, one.period_end, one.rank,
        -- How far it is from a total that the statement implies, if rounding could explain that.
        min(abs(other.value - one.value))
            filter (other.role = 'confirmed_by' and 1000 * abs(other.value - one.value) <= abs(one.value))
            as distance_from_total,
        min(other.value) filter (other.role = 'confirmed_by') as min_implied_total,
        max(other.value) filter (other.role = 'confirmed_by') as max_implied_total,
        max(other.value) filter (other.role = 'includes') as max_component,
        bool_or(other.role = 'gross_totals' and other.value = one.value) as is_gross,
        bool_or(
            other.role = 'concepts' and not other.is_sum_of_products and other.is_on_statement = one.is_on_statement
            and other.value > one.value and (
                other.value > 2 * one.value
                or (other.is_on_statement and other.derivation = 'reported' and other.fact_idx > one.fact_idx)
            )
        ) or max_component > 1.01::double * one.value as is_part_of_revenue
    from candidates as one
    join {{ ref("line_candidates") }} as other using ({{ same_line }})
    where one.metric = 'revenue'
    group by one.company_id, one.accession, one.metric, one.period_start, one.period_end, one.rank, one.value
),

-- The total may have a concept of the filer's own. No revenue is then better than a part of it.
possible_totals as (
    from candidates left join revenue_comparisons using ({{ same_line }}, rank)
    where distance_from_total is not null or (
        is_sum_of_products
        or (is_only_in_notes and max_implied_total > 1.1::double * abs(value))
        or (not is_on_statement and concept <> 'us-gaap:Revenues' and min_implied_total > 2 * abs(value))
        or (not (is_on_statement and starts_with(concept, 'us-gaap:Revenues')) and max_component > 2 * abs(value))
        or (role = 'fallbacks' and min_implied_total = 0)
    ) is not true
),

ranked as (
    select
        *,
        row_number() over (
            partition by {{ same_line }}
            order by
                role = 'fallbacks',
                not is_on_statement,
                is_sum_of_products,
                -- Revenue net of interest expense is the total even though a larger, gross one comes before it.
                not (metric = 'revenue' and rank = 0),
                distance_from_total nulls last,
                is_gross is true,
                is_part_of_revenue is true,
                has_much_larger_rival is true,
                rank
        ) as preference
    from (
        select *, max_rival_ratio * value < max(value) over (partition by {{ same_line }}, is_on_statement)
            as has_much_larger_rival
        from possible_totals
    )
),

-- A concept that loses to another value in the filing's own period means something else. It cannot stand in for the
-- winner in a period that only a note mentions.
conflicting_concepts as (
    select company_id, accession, metric, concept
    from ranked join {{ ref("statement_reports") }} using (company_id, accession)
    where period_end = report_end
    window line as (partition by company_id, accession, metric order by period_start, preference)
    qualify period_start is not distinct from first(period_start) over line and value <> first(value) over line
),

chosen as (
    select {{ same_line }}, unit, value, concept, derivation, document_id, chunk_idx
    from ranked anti join conflicting_concepts using (company_id, accession, metric, concept)
    qualify preference = min(preference) over (partition by {{ same_line }})
),

-- An insurer's or a carrier's "cost of goods" is a small part of what its revenue costs. The difference is a gross
-- profit only where the usual lines account for most of the costs.
filings_with_standard_costs as (
    select company_id, accession
    from chosen join {{ ref("statement_reports") }} using (company_id, accession)
    where period_end = report_end
    group by all
    having
        sum(value) filter (metric in ('cost_of_revenue', 'selling_general_administrative', 'research_and_development'))
        >= 0.6::double * (sum(value) filter (metric = 'revenue') - coalesce(
            sum(value) filter (metric = 'operating_income'), sum(value) filter (metric = 'pretax_income')
        ))
),

-- Subtotals that many statements leave out.
subtotals as (
    select
        company_id, accession, subtotal as metric, period_start, period_end, unit,
        sum(sign * value)::decimal(38, 10) as value,
        ltrim(string_agg(
            if(sign < 0, '- ', '+ ') || if(derivation = 'reported', concept, '(' || concept || ')'),
            ' ' order by sign desc, metric desc
        ), '+ ') as concept,
        if(count(*) > 1, 'sum_of_concepts', min(derivation)) as derivation,
        arg_max(document_id, (sign, is_required)) as document_id,
        arg_max(chunk_idx, (sign, is_required)) as chunk_idx
    from chosen
    join (values
        ('gross_profit', 'revenue', 1, true),
        ('gross_profit', 'cost_of_revenue', -1, true),
        ('total_liabilities', 'liabilities_and_equity', 1, true),
        ('total_liabilities', 'total_equity', -1, true),
        ('total_liabilities', 'temporary_equity', -1, false),
        ('total_debt', 'long_term_debt', 1, true),
        ('total_debt', 'short_term_debt', 1, false)
    ) as terms (subtotal, metric, sign, is_required) using (metric)
    where subtotal <> 'gross_profit'
        or (company_id, accession) in (select (company_id, accession) from filings_with_standard_costs)
    group by company_id, accession, subtotal, period_start, period_end, unit
    having count(*) filter (is_required) = if(subtotal = 'total_debt', 1, 2)
),

lines as (
    select *, false as is_subtotal from chosen
    union all by name
    select *, true as is_subtotal
    from subtotals anti join (from chosen where metric <> 'total_debt') using (company_id, accession, metric)
)

select * exclude (is_subtotal)
from lines as line
-- A stated total of debt that is less than the current part is only the rest.
anti join (from chosen where metric = 'short_term_debt') as part
    on line.metric = 'total_debt' and line.value < part.value
    and part.company_id = line.company_id and part.accession = line.accession and part.period_end = line.period_end
-- A note's total of debt is often at face value, but one that is far larger has borrowings that the lines missed.
qualify 1 = row_number() over (
    partition by {{ same_line }} order by if(is_subtotal, 2, 1) * value desc, is_subtotal
)
