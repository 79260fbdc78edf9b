{{ config(tags="per_company") }}
{{ config(meta={"dagster": {"ref": {"name": "project_count_changes"}}}) }}
-- Companies whose changes do not add up to the number of projects that they have.

with counted as (
    select company_id, sum(project_change) as total from {{ ref("project_count_changes") }} group by all
),

stored as (
    select company_id, count(distinct project_id) - count(distinct project_id) filter (merged_into is not null) as total
    from {{ source("store", "project_versions") }}
    group by all
)

select company_id from counted full join stored using (company_id)
where counted.total is distinct from stored.total
