{{ config(tags="per_company") }}
select company_id, metric, period_end from {{ ref("derived_metrics") }} where not isfinite(value)
