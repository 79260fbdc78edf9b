-- One row per version of a project, from the first in which it was late or had changed in cost. Later versions are
-- kept even if they are neither, so that a merge or a return to the first estimate takes the project off the lists.
{{ config(tags="per_company") }}

with measured as (
    select
        project_id, cik, company_name, title, project_type, status, company_id, step, known_at, input_accessions,
        was_delayed, first_completion_by, completion_by, currency, first_amount, amount,
        if(completion_by > first_completion_by, completion_by - first_completion_by, null) as days_late,
        amount / first_amount - 1 as growth
    from {{ source("store", "project_versions") }}
)

select * from measured
qualify bool_or(was_delayed or growth <> 0) over (partition by project_id order by step)
