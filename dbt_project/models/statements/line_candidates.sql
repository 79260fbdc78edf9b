with terms as (
    select
        company_id, accession, metric, role, rank, period_start, period_end, term_idx,
        sign, is_required, required_terms, fact.unit, concept, value, is_sum_of_classes,
        fact_idx, document_id, chunk_idx,
        -- A table's row holds a fact for each period, so the last row runs a little past its first fact.
        coalesce(chunk_idx is not null and fact_idx <= last_statement_fact + 5, false) as is_on_statement
    from {{ ref("stg_statement_facts") }} as fact
    join {{ source("definitions", "line_terms") }} as term using (concept)
    join {{ ref("statement_reports") }} using (company_id, accession)
    where (period_start is null) = (statement in ('balance', 'cover'))
        and (period_end <= report_end + 3 or statement = 'cover')
        and fact.unit = case term.unit when 'money' then currency when 'shares' then 'shares' else currency || '/shares' end
    qualify row_number() over (
        partition by company_id, accession, metric, role, rank, period_start, period_end, term_idx
        order by is_on_statement desc, choice
    ) = 1
),

-- A note often breaks out a part of a line that the statement shows, and adding it would count it twice.
counted as (
    from terms
    qualify is_required or is_on_statement
        or not bool_or(is_on_statement) over (partition by company_id, accession, metric, role, rank, period_start, period_end)
)

select
    company_id, accession, metric, role, rank, period_start, period_end, unit,
    sum(sign * value)::decimal(38, 10) as value,
    ltrim(string_agg(if(sign < 0, '- ', '+ ') || concept, ' ' order by term_idx), '+ ') as concept,
    case
        when count(*) > 1 then 'sum_of_concepts' when bool_or(is_sum_of_classes) then 'sum_of_classes' else 'reported'
    end as derivation,
    bool_and(is_on_statement) as is_on_statement,
    min(fact_idx) as fact_idx,
    arg_min(document_id, term_idx) as document_id,
    arg_min(chunk_idx, term_idx) as chunk_idx
from counted
group by company_id, accession, metric, role, rank, period_start, period_end, unit
having count(*) filter (is_required) = max(required_terms)
