{{ config(tags="per_company") }}
select company_id, metric, period_end
from {{ ref("fundamentals") }}
where value is null or unit is null or concept is null or accession is null
