select
    company_id, cik, accession, form, concept, period_start, period_end, value, unit, dimensions,
    fact_idx, document_id, chunk_idx, filed_at
from {{ source("store", "facts") }}
where concept in (select concept from {{ source("definitions", "line_terms") }} union select 'dei:DocumentType')
    and (dimensions = '{}' or starts_with(concept, 'dei:') or starts_with(concept, 'us-gaap:Revenue'))
    -- The filer's own lines of the balance sheet.
    or dimensions = '{}' and period_start is null and chunk_idx is not null
        and not regexp_matches(concept, '^(us-gaap|ifrs-full|dei|srt):')
