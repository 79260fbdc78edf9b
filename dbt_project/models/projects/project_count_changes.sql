-- One row per project, step and group. A new version of a project leaves the group of its last version and joins its
-- own, so the rows known at any time add up to the projects as they then stood.
{{ config(tags="per_company") }}

with versions as (
    select
        company_id, project_id, step, known_at, input_accessions,
        country, region, industry, project_type, status, merged_into,
        year(first_reported_on) as year,
        amount_usd::decimal(38, 2) as amount_usd,
        lead(step) over successive as next_step,
        lead(known_at) over successive as next_known_at,
        lead(input_accessions) over successive as next_inputs
    from {{ source("store", "project_versions") }}
    window successive as (partition by project_id order by step)
),

group_moves as (
    select *, 1 as sign from versions
    where merged_into is null
    union all by name
    select * replace (next_step as step, next_known_at as known_at, next_inputs as input_accessions), -1 as sign
    from versions
    where merged_into is null and next_step is not null
),

changes as (
    select
        company_id, project_id, step, known_at, input_accessions, country, region, industry, project_type, year, status,
        sum(sign) as project_change,
        sum(if(amount_usd is null, 0, sign)) as priced_change,
        sum(sign * coalesce(amount_usd, 0)) as amount_change
    from group_moves
    group by all
)

select
    *,
    row_number() over (
        partition by company_id, step order by project_id, country, region, industry, project_type, year, status
    ) - 1 as change_idx
from changes
where project_change <> 0 or priced_change <> 0 or amount_change <> 0
