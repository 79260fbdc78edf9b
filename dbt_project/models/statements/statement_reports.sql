-- Everything here is read from the one filing, so that no later filing can change it.
with monetary_facts as (
    from {{ ref("stg_statement_facts") }} semi join {{ source("definitions", "line_terms") }} using (concept)
    where regexp_full_match(unit, '[A-Z]{3}') and derivation = 'reported'
),

periods as (
    select company_id, accession, period_start, period_end, count(*) as facts from monetary_facts group by all
),

-- The statements' own columns are the periods with many facts. A subsequent event has only a few.
statement_columns as (
    select *, max(period_end) over (partition by company_id, accession) as report_end
    from (from periods qualify 3 * facts >= max(facts) over (partition by company_id, accession, period_start is null))
),

report_ends as (
    select
        company_id, accession,
        coalesce(max(period_end) filter (period_start is not null), max(period_end)) as report_end
    from statement_columns
    group by all
),

year_to_date as (
    select
        company_id, accession, report_ends.report_end,
        min(period_start) filter (period_end = report_ends.report_end and period_end - period_start < 300)
            as year_start,
        bool_or(period_end = report_ends.report_end and period_end - period_start >= 300) as shows_a_year,
        min(period_end) filter (period_start is null and report_ends.report_end - period_end between 20 and 300)
            as earlier_balance_date
    from report_ends join statement_columns using (company_id, accession)
    group by all
),

listed_dates as (
    select company_id, coalesce(matched_document.accession, cited.accession) as accession, min(filed_at) as listed_at
    from {{ source("store", "companyfacts_filings") }} as cited
    left join {{ source("store", "matched_documents") }} as matched_document
        on matched_document.cited_as = cited.accession and matched_document.cik = cited.cik
    group by all
),

filings as (
    select
        company_id, accession, min(cik) as cik, min(form) as form,
        -- Facts that only companyfacts has were public at the same instant as those read from the document.
        -- A lone document may have no date but the one that companyfacts gives its accession.
        coalesce(min(filed_at) filter (fact_idx is not null), min(listed_at)) as known_at,
        bool_or(concept in (
            'us-gaap:NetIncomeLossAvailableToCommonStockholdersBasic', 'us-gaap:ComprehensiveIncomeNetOfTax'
        )) as tags_parent_income
    from monetary_facts left join listed_dates using (company_id, accession)
    group by all
),

-- Translations for the reader's convenience cover fewer periods than the reporting currency does.
currencies as (
    select company_id, accession, arg_max(unit, (facts, unit <> 'USD', unit)) as currency
    from (select company_id, accession, unit, count(*) as facts from monetary_facts group by all)
    group by all
),

-- The statements come before the notes, and end with the last of these totals to make its first appearance.
statement_ends as (
    select company_id, accession, max(fact_idx) as last_statement_fact
    from (
        select company_id, accession, metric, min(fact_idx) as fact_idx
        from monetary_facts join {{ source("definitions", "line_terms") }} using (concept)
        where chunk_idx is not null and metric in ('liabilities_and_equity', 'total_assets', 'financing_cash_flow',
            'operating_cash_flow', 'net_income')
        group by all
    )
    group by all
)

select
    filings.*, report_end, currency, last_statement_fact,
    coalesce(known_at, report_end::timestamptz) as stated_at,
    case
        when regexp_matches(form, '^(10-K|20-F|40-F)') then true
        when starts_with(form, '10-Q') then false
        else coalesce(shows_a_year, false)
    end as is_annual_report,
    -- Any one of the company's year ends, from which the others are counted.
    case
        when is_annual_report then report_end
        when {{ quarters_in("year_start", "report_end") }} > 0 then year_start - 1
        else earlier_balance_date
    end as year_end
from filings
join year_to_date using (company_id, accession)
join currencies using (company_id, accession)
left join statement_ends using (company_id, accession)
