-- Figures of debt that miss some of the borrowings in their own filing. They are withheld, since a line that is left
-- over may also be a subtotal or a part of another.
with debts as (
    from {{ ref("chosen_lines") }} where metric in ('short_term_debt', 'long_term_debt', 'total_debt')
),

balances as (
    from {{ ref("stg_statement_facts") }} where period_start is null and chunk_idx is not null
    window sheet as (partition by company_id, accession, period_end)
    qualify fact_idx between min(fact_idx) filter (concept = 'us-gaap:Assets') over sheet
        and min(fact_idx) filter (concept = 'us-gaap:LiabilitiesAndStockholdersEquity') over sheet
),

-- A note often gives the same line under a standard concept, perhaps without its leases.
custom_debt_lines as (
    select company_id, accession, period_end, value, regexp_matches(concept, 'Short|[^n]Current') as is_current
    from balances as line
    anti join debts
        on debts.company_id = line.company_id and debts.accession = line.accession
        and debts.period_end = line.period_end and 10 * abs(debts.value - line.value) <= line.value
    where regexp_matches(concept, 'Debt|Borrowing|Notes|TermLoan|CreditFacilit')
        and not starts_with(concept, 'us-gaap:')
        and not regexp_matches(concept, 'Discount|Premium|Cost|Interest|Value|Equity|Receivable')
),

understated as (
    select debts.*, custom.value + debts.value as implied
    from debts join custom_debt_lines as custom using (company_id, accession, period_end)
    where 50 * custom.value > debts.value and metric <> if(is_current, 'long_term_debt', 'short_term_debt')
    union all
    select debts.*, by_kind.value
    from debts
    join (from debts where metric = 'total_debt') as total using (company_id, accession, period_end)
    join {{ ref("line_candidates") }} as by_kind using (company_id, accession, period_end)
    where by_kind.metric = 'total_debt' and role = 'includes' and not is_only_in_notes
        and by_kind.value > 1.1::double * total.value and debts.metric <> 'short_term_debt'
)

select company_id, accession, metric, period_start, period_end, value, max(implied) as implied
from understated
group by all
