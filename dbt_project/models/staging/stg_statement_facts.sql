-- Proxy statements and merger prospectuses also tag net income and the like, but loosely or for another company.
with stated as (
    from {{ source("store", "facts") }}
    where value is not null and period_end is not null
        and regexp_full_match(coalesce(form, '10-K'), '(10-KT?|10-QT?|20-F|40-F|6-K|8-K|S-1|S-11|F-1|10-12[BG])(/A)?')
),

totals as (
    select * exclude (dimensions), false as is_sum_of_classes from stated where dimensions = '{}'
),

shares_by_class as (
    select
        company_id, cik, accession, form, concept, period_start, period_end, unit, filed_at,
        sum(value) as value,
        min(fact_idx) as fact_idx,
        arg_min(document_id, fact_idx) as document_id,
        arg_min(chunk_idx, fact_idx) as chunk_idx,
        true as is_sum_of_classes
    from stated
    anti join totals using (company_id, accession, concept)
    where concept = 'dei:EntityCommonStockSharesOutstanding'
        and regexp_full_match(dimensions, '\{"[^"]+(ClassOfStock|ClassesOfShareCapital)Axis":"[^"]+"\}')
    group by company_id, cik, accession, form, concept, period_start, period_end, unit, filed_at
)

from totals union all by name from shares_by_class
