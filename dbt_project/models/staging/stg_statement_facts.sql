{{ config(materialized="view") }}

-- Proxy statements and merger prospectuses also tag net income and the like, but loosely or for another company.
with stated as (
    select fact.* replace (coalesce(matched_document.accession, fact.accession) as accession)
    from {{ ref("stg_facts") }} as fact
    left join {{ source("store", "matched_documents") }} as matched_document
        on matched_document.cited_as = fact.accession and matched_document.cik = fact.cik
    where value is not null and period_end is not null
        and regexp_full_match(coalesce(form, '10-K'), '(10-KT?|10-QT?|20-F|40-F|6-K|8-K|S-1|S-11|F-1|10-12[BG])(/A)?')
),

totals as (
    select * exclude (dimensions), 'reported' as derivation from stated where dimensions = '{}'
),

-- Some totals are tagged only by their members: shares by class, and revenue by product even if there is just one.
sums_of_members as (
    select
        company_id, cik, accession, form, concept, period_start, period_end, unit, filed_at,
        sum(value) as value,
        min(fact_idx) as fact_idx,
        arg_min(document_id, fact_idx) as document_id,
        arg_min(chunk_idx, fact_idx) as chunk_idx,
        if(unit = 'shares', 'sum_of_classes', 'sum_of_products') as derivation
    from stated
    anti join totals using (company_id, accession, concept)
    where case
        when concept = 'dei:EntityCommonStockSharesOutstanding'
            then regexp_full_match(dimensions, '\{"[^"]+(ClassOfStock|ClassesOfShareCapital)Axis":"[^"]+"\}')
        when starts_with(concept, 'us-gaap:Revenue')
            then regexp_full_match(dimensions, '\{"[^"]+:ProductOrServiceAxis":"[^"]+"\}')
    end
    group by company_id, cik, accession, form, concept, period_start, period_end, unit, filed_at
)

from totals union all by name from sums_of_members
