{% set same_sum = "company_id, accession, metric, role, rank, period_start, period_end" %}

with facts as (
    select
        fact.*, report_end, currency,
        coalesce(
            bool_or(chunk_idx is not null and fact_idx <= last_statement_fact)
                over (partition by company_id, accession, concept),
            false
        ) as is_on_statement,
        last_statement_fact is not null and not is_on_statement as is_only_in_notes,
        chunk_idx is not null and fact_idx > min(fact_idx) filter (starts_with(concept, 'us-gaap:EarningsPerShare'))
            over (partition by company_id, accession, period_start, period_end) as follows_income_statement
    from {{ ref("stg_statement_facts") }} as fact
    join {{ ref("statement_reports") }} using (company_id, accession)
),

terms as (
    select
        {{ same_sum }}, term_idx, sign, is_required, is_forbidden, required_terms, statement_only, rivals_within,
        fact.unit, concept, value, derivation, fact_idx, document_id, chunk_idx, is_on_statement, is_only_in_notes
    from facts as fact
    join {{ source("definitions", "line_terms") }} as term using (concept)
    where (period_start is null) = (statement in ('balance', 'cover'))
        and (period_end <= report_end + 3 or statement = 'cover')
        and (is_on_statement or not needs_statement)
        -- A minority's share that only the statement of equity shows was not taken out of the printed net income.
        and (metric = 'net_income' and sign < 0 and follows_income_statement) is not true
        and fact.unit = case term.unit
            when 'money' then currency when 'per_share' then currency || '/shares' else 'shares'
        end
    qualify row_number() over (partition by {{ same_sum }}, term_idx order by is_on_statement desc, choice) = 1
),

-- A note often breaks out part of a line that the statement shows, and one amount may carry two tags. Adding either
-- would count it twice.
counted as (
    from terms
    qualify is_required or is_forbidden or (
        (is_on_statement or not bool_or(is_on_statement and not is_required) over (partition by {{ same_sum }}))
        and row_number() over (partition by {{ same_sum }}, is_required, value order by is_on_statement desc, term_idx)
            = 1
    )
)

select
    {{ same_sum }}, unit, rivals_within,
    sum(sign * value)::decimal(38, 10) as value,
    ltrim(string_agg(if(sign < 0, '- ', '+ ') || concept, ' ' order by term_idx), '+ ') as concept,
    if(count(*) > 1, 'sum_of_concepts', min(derivation)) as derivation,
    bool_or(derivation = 'sum_of_products') as adds_products,
    coalesce(bool_and(is_on_statement) filter (is_required), bool_or(is_on_statement)) as is_on_statement,
    bool_and(is_only_in_notes) as is_only_in_notes,
    min(fact_idx) as fact_idx,
    arg_min(document_id, term_idx) as document_id,
    arg_min(chunk_idx, term_idx) as chunk_idx
from counted
group by {{ same_sum }}, unit, rivals_within
having count(*) filter (is_required) = max(required_terms)
    and not bool_or(is_forbidden)
    and not bool_and(statement_only and is_only_in_notes)
