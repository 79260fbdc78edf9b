{{ config(tags="per_company") }}
{{ config(meta={"dagster": {"ref": {"name": "fundamentals"}}}) }}

select company_id, metric, period_end, input.accession
from (select *, unnest(input_accessions) as accession_used from {{ ref("fundamentals") }}) as figure
join {{ ref("statement_reports") }} as input using (company_id)
where input.accession = accession_used and figure.known_at < coalesce(input.known_at, 'infinity')
