{% set same_line = "company_id, accession, metric, period_start, period_end" %}

with candidates as (
    from {{ ref("line_candidates") }} where role <> 'confirmed_by'
),

-- Any revenue concept may hold the total or only a part of it, so no fixed order of concepts is right for everyone.
revenue_evidence as (
    select
        one.company_id, one.accession, one.metric, one.period_start, one.period_end, one.role, one.rank,
        bool_or(other.role = 'confirmed_by' and other.value = one.value) as is_confirmed,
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
                rank
        ) as place
    from candidates left join revenue_evidence using ({{ same_line }}, role, rank)
),

-- A concept that loses to another value in the filing's own period means something else. It cannot stand in for the
-- winner in an older period that only a note mentions.
different_in_meaning as (
    select company_id, accession, metric, loser.concept
    from ranked as loser
    join ranked as winner using ({{ same_line | replace(", period_start", "") }})
    join {{ ref("statement_reports") }} using (company_id, accession)
    where loser.period_start is not distinct from winner.period_start
        and period_end = report_end and winner.place = 1 and loser.value <> winner.value
),

chosen as (
    select {{ same_line }}, unit, value, concept, derivation, document_id, chunk_idx
    from ranked join {{ ref("statement_reports") }} using (company_id, accession)
    where place = 1 and (
        period_end = report_end or (company_id, accession, metric, concept) not in (
            select (company_id, accession, metric, concept) from different_in_meaning
        )
    )
),

-- Subtotals that many statements leave out.
subtotals as (
    select
        company_id, accession, subtotal as metric, period_start, period_end, unit,
        sum(sign * value)::decimal(38, 10) as value,
        ltrim(string_agg(if(sign < 0, '- (', '+ (') || concept || ')', ' ' order by sign desc, metric), '+ ') as concept,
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
    group by company_id, accession, subtotal, period_start, period_end, unit
    having count(*) filter (is_required) = 2
)

from chosen
union all by name
from subtotals anti join (select distinct company_id, accession, metric from chosen) using (company_id, accession, metric)
