{# Quarters between two dates, to the nearest whole one. #}
{% macro quarters_between(earlier, later) -%}
    round(({{ later }} - {{ earlier }}) / 91.3125)::integer
{%- endmacro %}

{# A period's length in quarters, 0 for a balance, or NULL if it is irregular. Quarters run from 12 to 17 weeks. #}
{% macro quarters_in(period_start, period_end) -%}
    case
        when {{ period_start }} is null then 0
        when {{ period_end }} - {{ period_start }} between 80 and 120 then 1
        when {{ period_end }} - {{ period_start }} between 165 and 203 then 2
        when {{ period_end }} - {{ period_start }} between 248 and 288 then 3
        when {{ period_end }} - {{ period_start }} between 357 and 372 then 4
    end
{%- endmacro %}

{# Filers state one period with dates that differ by a day or two. #}
{% macro is_within_3_days(one, other) -%}
    abs({{ one }} - {{ other }}) <= 3
{%- endmacro %}

{# The rate of a flow in the rest of a longer period, over its rate in the shorter one that starts it. #}
{% macro run_rate_ratio(longer, shorter) -%}
    ({{ longer }}.value - {{ shorter }}.value)::double / ({{ longer }}.quarters - {{ shorter }}.quarters)
        / nullif({{ shorter }}.value::double / {{ shorter }}.quarters, 0)
{%- endmacro %}

{# When two inputs were both known. `greatest` alone would pass over one that has no date. #}
{% macro both_known(one, other) -%}
    if({{ one }} is null or {{ other }} is null, null, greatest({{ one }}, {{ other }}))
{%- endmacro %}
