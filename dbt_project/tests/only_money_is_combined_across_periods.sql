{{ config(tags="per_company") }}
select company_id, metric, period_end
from {{ ref("fundamentals") }}
where derivation in ('period_difference', 'trailing') and (period_start is null or unit like '%shares')
