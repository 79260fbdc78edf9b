{% set same_period = "company_id, accession, period_start, period_end" %}
{% set same_sum = same_period ~ ", metric, role, rank" %}

with stated as (
    select fact.*, report_end, currency, last_statement_fact, tags_parent_income
    from {{ ref("stg_statement_facts") }} as fact
    join {{ ref("statement_reports") }} using (company_id, accession)
),

on_statements as (
    select distinct company_id, accession, concept, true as is_shown
    from stated where chunk_idx is not null and fact_idx <= last_statement_fact
),

totals as (
    select
        {{ same_period }},
        min(fact_idx) filter (starts_with(concept, 'us-gaap:EarningsPerShare')) as income_statement_end,
        max(value) filter (concept = 'us-gaap:ProfitLoss') as consolidated_income,
        max(value) filter (concept = 'us-gaap:ShortTermBorrowings') as borrowings,
        max(value) filter (concept = 'us-gaap:CommercialPaper') as commercial_paper
    from stated
    group by all
),

facts as (
    select
        *,
        last_statement_fact is not null as is_inline,
        is_shown is true as is_on_statement,
        is_inline and not is_on_statement as is_only_in_notes
    from stated left join on_statements using (company_id, accession, concept)
),

matched as (
    select fact.*, term.* exclude (concept, unit)
    from facts as fact
    join {{ source("definitions", "line_terms") }} as term using (concept)
    where (period_start is null) = (statement in ('balance', 'cover'))
        and (period_end <= report_end + 3 or statement = 'cover')
        and (is_on_statement or not needs_statement)
        and fact.unit = case term.unit
            when 'money' then currency when 'per_share' then currency || '/shares' else 'shares'
        end
),

-- Terms that the printed line leaves out, or already holds. Only an inline filing says where a fact is printed; for
-- the others, the amounts must tell.
terms as (
    select term.*
    from matched as term
    join totals
        on (totals.company_id, totals.accession) = (term.company_id, term.accession)
        and totals.period_end = term.period_end and totals.period_start is not distinct from term.period_start
    where not is_single_concept and case
        -- A minority's share that only the statement of equity shows was not taken out of net income.
        when metric = 'net_income' and sign < 0 and is_inline then fact_idx > income_statement_end
        when metric = 'net_income' and sign < 0
            then not tags_parent_income and 500 * abs(value) < abs(consolidated_income)
        -- Many a line of short-term borrowings includes the current part of long-term debt, which a note breaks out.
        when metric = 'short_term_debt' and starts_with(concept, 'us-gaap:LongTermDebt') and not is_inline
            then borrowings - value between 0 and value / 200
                or borrowings - commercial_paper between value and 2 * value
    end is not true
    qualify row_number() over (
        partition by term.company_id, term.accession, term.period_start, term.period_end, metric, role, rank, term_idx
        order by is_on_statement desc, choice
    ) = 1
),

-- A note often breaks out part of a line that the statement shows, and one amount may carry two tags. Adding either
-- would count it twice.
deduplicated_terms as (
    from terms
    window whole_sum as (partition by {{ same_sum }})
    qualify case
        when is_required or is_on_statement and is_forbidden then true
        when is_forbidden then not bool_or(is_on_statement) over whole_sum
        when must_be_larger then value > max(value) filter (is_required) over whole_sum
        else (is_on_statement or not bool_or(is_on_statement and not is_required) over whole_sum)
            and row_number() over (
                partition by {{ same_sum }}, is_required, value order by is_on_statement desc, term_idx
            ) = 1
    end
),

sums as (
    select
        {{ same_sum }}, unit, max_rival_ratio, statement_only,
        sum(sign * value)::decimal(38, 10) as value,
        ltrim(string_agg(if(sign < 0, '- ', '+ ') || concept, ' ' order by term_idx), '+ ') as concept,
        if(count(*) > 1, 'sum_of_concepts', min(derivation)) as derivation,
        bool_or(derivation = 'sum_of_products') as is_sum_of_products,
        coalesce(bool_and(is_on_statement) filter (is_required), bool_or(is_on_statement)) as is_on_statement,
        bool_and(is_only_in_notes) as is_only_in_notes,
        min(fact_idx) as fact_idx,
        arg_min(document_id, term_idx) as document_id,
        arg_min(chunk_idx, term_idx) as chunk_idx
    from deduplicated_terms
    group by {{ same_sum }}, unit, max_rival_ratio, statement_only
    having count(*) filter (is_required) = max(required_terms) and not bool_or(is_forbidden)
),

-- Most candidates are one concept, and need none of that work.
single_concepts as (
    select
        {{ same_sum }}, unit, max_rival_ratio, statement_only, value, concept, derivation,
        derivation = 'sum_of_products' as is_sum_of_products,
        is_on_statement, is_only_in_notes, fact_idx, document_id, chunk_idx
    from matched where is_single_concept
)

select * exclude (statement_only)
from (from single_concepts union all from sums)
where not (is_only_in_notes and (statement_only or (role = 'fallbacks' and derivation = 'reported')))
