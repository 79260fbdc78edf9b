{% set same_line = "company_id, accession, metric, period_start, period_end" %}

with candidates as (
    select
        *,
        -- Each concept for this line also serves for the part of it that belongs to one kind of asset.
        metric = 'depreciation_amortization' and 1.1::double * value < max(value) over (partition by {{ same_line }})
            as covers_some_assets
    from {{ ref("line_candidates") }}
    where role <> 'confirmed_by'
),

-- Any revenue concept may hold the total or only a part of it, so no fixed order of concepts is right for everyone.
revenue_evidence as (
    select
        one.company_id, one.accession, one.metric, one.period_start, one.period_end, one.role, one.rank,
        bool_or(other.role = 'confirmed_by' and other.value = one.value) as is_confirmed,
        bool_or(one.is_only_in_notes and other.role = 'confirmed_by' and other.value > 1.1::double * abs(one.value))
            as is_contradicted,
        bool_or(
            other.role = 'concepts' and other.is_on_statement = one.is_on_statement and other.value > one.value and (
                other.value > 2 * one.value
                or (other.is_on_statement and other.derivation = 'reported' and other.fact_idx > one.fact_idx)
            )
        ) as is_a_part
    from candidates as one
    join {{ ref("line_candidates") }} as other using ({{ same_line }})
    where one.metric = 'revenue'
    group by all
),

ranked as (
    select
        *,
        row_number() over (
            partition by {{ same_line }}
            order by
                role = 'fallbacks',
                not is_on_statement,
                -- Revenue net of interest expense is the total even though a larger, gross one comes before it.
                not (metric = 'revenue' and rank = 0),
                not coalesce(is_confirmed, false),
                coalesce(is_a_part, false),
                covers_some_assets,
                rank
        ) as place
    from candidates left join revenue_evidence using ({{ same_line }}, role, rank)
    where is_confirmed or is_contradicted is not true
),

-- A concept that loses to another value in the filing's own period means something else. It cannot stand in for the
-- winner in a period that only a note mentions.
different_in_meaning as (
    select company_id, accession, metric, concept
    from ranked join {{ ref("statement_reports") }} using (company_id, accession)
    where period_end = report_end
    window line as (partition by company_id, accession, metric order by period_start, place)
    qualify period_start is not distinct from first(period_start) over line and value <> first(value) over line
),

chosen as (
    select {{ same_line }}, unit, value, concept, derivation, document_id, chunk_idx
    from ranked anti join different_in_meaning using (company_id, accession, metric, concept)
    qualify place = min(place) over (partition by {{ same_line }})
),

-- An insurer's or a carrier's "cost of goods" is a small part of what its revenue costs. The difference is a gross
-- profit only where the usual lines account for most of the costs.
usual_costs as (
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
        'sum_of_concepts' as derivation,
        arg_max(document_id, sign) as document_id,
        arg_max(chunk_idx, sign) as chunk_idx
    from chosen
    join (values
        ('gross_profit', 'revenue', 1, true),
        ('gross_profit', 'cost_of_revenue', -1, true),
        ('total_liabilities', 'liabilities_and_equity', 1, true),
        ('total_liabilities', 'total_equity', -1, true),
        ('total_liabilities', 'temporary_equity', -1, false)
    ) as terms (subtotal, metric, sign, is_required) using (metric)
    where subtotal <> 'gross_profit' or (company_id, accession) in (select (company_id, accession) from usual_costs)
    group by company_id, accession, subtotal, period_start, period_end, unit
    having count(*) filter (is_required) = 2
)

from chosen
union all by name
from subtotals anti join chosen using (company_id, accession, metric)
