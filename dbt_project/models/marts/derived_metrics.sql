{{ config(alias="derived_metric_versions", tags="per_company") }}

{% set definitions = source("definitions", "formulas") %}
{% set evaluate = definitions.database ~ "." ~ definitions.schema ~ ".evaluate" %}
{% set series = "company_id, metric, period_start, period_end" %}
{% set result = "company_id, formula, period_start, period_end" %}

-- A figure with no date counts only in the present, which is written here as a time after every other.
with versions as (
    select *, coalesce(known_at, 'infinity') as known_from
    from {{ ref("fundamentals") }}
    where (is_quarterly or is_ttm) and version_idx >= 0
),

-- What `fundamentals` shows for each line and period, at each time that it changes.
history as (
    select
        {{ series }}, known_from, version_idx,
        {'value': value, 'unit': unit, 'accessions': input_accessions} as figure
    from versions
    window in_time as (partition by {{ series }} order by version_idx)
    qualify value is distinct from lag(value) over in_time or unit <> lag(unit) over in_time
),

periods as (
    select
        company_id, period_start, period_end, min(cik) as cik, min(known_from) as period_known_from,
        arg_min(
            struct_pack(
                fiscal_year, fiscal_quarter, fiscal_period, calendar_year, calendar_quarter,
                is_annual, is_quarterly, is_ttm
            ),
            (known_from, metric)
        ) as labels
    from versions
    where version_idx = 0
    group by all
),

operands as (
    select
        company_id, period_start, period_end, period_known_from, formula.metric as formula, operand.name, operand.line,
        if(operand.timing = 'flow', period_start, null) as line_start,
        if(operand.timing = 'opening', period_start - 1, period_end) as line_end
    from periods
    join (select metric, periods, unnest(operands) as operand from {{ definitions }}) as formula on case formula.periods
        when 'balance_dates' then period_start is null
        when 'years' then period_start is not null and labels.is_ttm
        else period_start is not null
    end
),

operand_history as (
    select operands.*, greatest(known_from, period_known_from) as moment, known_from, version_idx, figure
    from operands
    join history
        on history.company_id = operands.company_id and history.metric = line
        and history.period_end = line_end and history.period_start is not distinct from line_start
),

operand_values as (
    select moments.*, name, arg_max(figure, version_idx) as figure
    from (select distinct {{ result }}, moment from operand_history) as moments
    join operand_history as operand
        on operand.company_id = moments.company_id and operand.formula = moments.formula
        and operand.period_end = moments.period_end and operand.period_start is not distinct from moments.period_start
        and operand.known_from <= moments.moment
    group by all
),

operand_maps as (
    select
        {{ result }}, moment,
        map(list(name), list(figure.value::double)) as operand,
        list(distinct figure.unit[:3]) filter (figure.unit <> 'shares') as currencies,
        list_sort(list_distinct(flatten(list(figure.accessions)))) as input_accessions,
        period_end - period_start + 1 as days
    from operand_values
    group by {{ result }}, moment
),

computed as (
    select *, if(len(currencies) > 1, null, {{ evaluate }}(formula, operand, days)) as value
    from operand_maps
    window in_time as (partition by {{ result }} order by moment)
    qualify row_number() over in_time = 1 or value is distinct from lag(value) over in_time
)

select
    cik, computed.company_id, formula as metric, computed.period_start, computed.period_end, value,
    if(len(currencies) = 1, currencies[1], null) as currency,
    unnest(labels), input_accessions, nullif(moment, 'infinity') as known_at,
    row_number() over (
        partition by computed.company_id, formula, computed.period_start, computed.period_end order by moment
    ) - 1 as version_idx
from computed
join periods
    on periods.company_id = computed.company_id and periods.period_end = computed.period_end
    and periods.period_start is not distinct from computed.period_start
