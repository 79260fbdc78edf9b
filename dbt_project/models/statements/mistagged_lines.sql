-- Figures that their own statement shows to be tagged wrongly. They are withheld, not corrected.
{% set same_period = "company_id, accession, period_start, period_end" %}

with periods as (
    select
        {{ same_period }},
        {% for metric in (
            "net_income", "eps_basic", "eps_diluted", "shares_diluted", "operating_cash_flow", "investing_cash_flow",
            "financing_cash_flow", "exchange_rate_effect", "change_in_cash"
        ) -%}
        max(value::double) filter (metric = '{{ metric }}') as {{ metric }},
        {% endfor %}
    from {{ ref("chosen_lines") }}
    where period_start is not null
    group by all
),

lines as (
    select line.*, periods.* exclude ({{ same_period }})
    from {{ ref("chosen_lines") }} as line join periods using ({{ same_period }})
),

cover_share_counts as (
    select company_id, accession, max(value::double) as outstanding
    from {{ ref("chosen_lines") }}
    where metric = 'shares_outstanding'
    group by all
),

-- A count that the cover bears out is right: earnings may be given per depositary share of a thousand shares.
share_counts as (
    select
        *,
        abs(net_income / nullif(if(metric = 'shares_basic', eps_basic, eps_diluted), 0)) as implied,
        abs(log10(nullif(implied, 0) / value)) as log10_error
    from lines left join cover_share_counts using (company_id, accession)
    where metric in ('shares_basic', 'shares_diluted') and value > 0
        and (outstanding / value between 0.1 and 10) is not true
),

-- Each way of signing the three totals that makes them add up to the change in cash.
balancing_signs as (
    select {{ same_period }}, operating, investing, financing
    from periods, (values (1), (-1)) as o (operating), (values (1), (-1)) as i (investing),
        (values (1), (-1)) as f (financing)
    where 1000 * abs(
        operating * operating_cash_flow + investing * investing_cash_flow + financing * financing_cash_flow
            + coalesce(exchange_rate_effect, 0) - change_in_cash
    ) <= abs(change_in_cash)
),

-- With every sign turned, it is the change in cash that is wrong.
required_signs as (
    select {{ same_period }}, max(operating) as operating, max(investing) as investing, max(financing) as financing
    from balancing_signs
    group by all
    having min(operating + investing + financing) > -3
)

select
    {{ same_period }}, metric, value, round(implied) as implied,
    'Earnings over earnings per share imply a thousand or a million times more or fewer shares.' as explanation
from share_counts
where abs(log10_error - 3) < 0.35 or abs(log10_error - 6) < 0.35  -- a cent a share can be rounded by half
union all
select {{ same_period }}, metric, value, eps_basic, 'On the same shares, diluted earnings cannot be above basic.'
from lines
where metric = 'eps_diluted' and value > eps_basic + 0.015 and abs(net_income / shares_diluted - eps_basic) < 0.006
union all
select {{ same_period }}, metric, value, -value, 'The cash flows add up only if this one has the other sign.'
from lines join required_signs using ({{ same_period }})
where -1 = case metric
    when 'operating_cash_flow' then operating
    when 'investing_cash_flow' then investing
    when 'financing_cash_flow' then financing
end
