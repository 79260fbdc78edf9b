"""Facts, fundamentals and holdings: checked on the folder's filings, and timed on generated ones."""

import re
from decimal import Decimal
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.bench import Bench, open_store
from benchmarks.generated import commit_rows, filing_units
from benchmarks.measure import timed
from benchmarks.report import figure, table, tally
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.numbers.facts import COMPANY_FACTS, FILING_FACTS

# Each gives one row for each thing checked, and says whether it is right.
CHECKS = {
    "Companyfacts rows that the same filing's documents give with the same value": """
        select shown.value is not distinct from listed.value
        from company_facts as listed
        left join (from filing_facts where dimensions = '{}') as shown
            on shown.accession = listed.accession and shown.concept = listed.concept and shown.unit = listed.unit
            and shown.period_end = listed.period_end and shown.period_start is not distinct from listed.period_start
        where listed.accession in (select accession from filing_facts)""",
    "Fiscal years with four quarters of revenue that add up to the year's, within 0.1%": """
        select abs(sum(if(is_annual, value, -value))) <= abs(sum(value) filter (is_annual)) / 1000
        from fundamentals where metric = 'revenue' and (is_annual or is_quarterly)
        group by company_id, fiscal_year having bool_or(is_annual) and count(*) filter (is_quarterly) = 4""",
    "Forms 13F that add up to their cover page": """
        select total = stated_value_usd
        from holding_reports
        join (select accession, sum(value_usd) as total from holding_lines group by 1) using (accession)
        where stated_value_usd is not null""",
}
ANNUAL_REPORTS = """
    select any_value(value) filter (metric = 'revenue') as revenue, any_value(text) filter (metric = 'revenue') as text,
        sum(case when metric = 'total_assets' then value when metric <> 'revenue' then -value end) as imbalance,
        filing.accession in (select accession from quality_findings where finding <> 'withheld_derivation')
    from filings as filing
    left join fundamental_versions as figure
        on figure.accession = filing.accession and figure.period_end = filing.period_end and is_annual
        and metric in ('revenue', 'total_assets', 'total_liabilities', 'temporary_equity', 'total_equity')
    left join filing_chunks as chunk on chunk.document_id = figure.document_id and chunk.chunk_idx = figure.chunk_idx
    where filing.form like '10-K%' and filing.accession in (select accession from facts where chunk_idx is not null)
    group by filing.accession
"""
TOTAL_OF_REVENUE = re.compile(r"(?!.*cost)total (\w+ ){0,2}(revenue|sales)", re.I)

FILINGS, CONCEPTS, PERIODS = 50, 100, 2  # of each generated company, by each route
COMPANIES_PER_BATCH = 100
GENERATED_FACTS = f"""
    select printf('%010d-00-%06d', cik, filing) as accession, cik, cik::varchar as company_id, '10-Q' as form,
        'us-gaap:Concept' || n as concept, (n * {PERIODS} + back)::integer as fact_idx,
        last_day(date '2005-03-01' + to_months((3 * filing - 12 * back)::integer)) as period_end,
        (hash(cik, filing, n, back) % 1000000000)::decimal(38, 10) as value, 'USD' as unit, -3 as decimals,
        if(n % 2 = 0 and n % 20 <> 0, '{{"srt:SegmentAxis":"x:Member' || n % 7 || '"}}', '{{}}') as dimensions,
        accession || '|0' as document_id, (n // 10)::integer as chunk_idx, '' as raw_sha256,
        timestamptz '2005-05-05 20:00Z' + to_months((3 * filing)::integer) + to_minutes(cik) as filed_at
    from range($cik, $cik + $companies) c(cik), range($filing, $filing + {FILINGS}) f(filing),
        range({CONCEPTS}) k(n), range({PERIODS}) p(back)
"""
CROSS_SECTIONS = {
    "The latest value of one concept, for every company": """
        select cik, arg_max(value, (period_end, filed_at)) from facts
        where concept = 'us-gaap:Concept7' and dimensions = '{}' group by cik""",
    "Five concepts for one period, for every company": """
        select cik, concept, arg_max(value, filed_at) from facts
        where concept in ('us-gaap:Concept1', 'us-gaap:Concept20', 'us-gaap:Concept40', 'us-gaap:Concept60',
            'us-gaap:Concept80') and period_end = date '2017-12-31' and dimensions = '{}' group by all""",
    "Every fact of one company": "from facts where cik = 7",
}


def accuracy(bench: Bench) -> str:
    with open_store(bench.whole) as store:
        checked = {name: store.query(sql).to_series().to_list() for name, sql in CHECKS.items()}
        reports = store.query(ANNUAL_REPORTS).rows()
    is_right = [
        bool(text) and imbalance == 0 and _is_top_line(revenue, text) for revenue, text, imbalance, _ in reports
    ]
    checked["Inline 10-Ks whose revenue is the printed top line, and whose balance sheet balances"] = is_right
    others = [has_finding for (*_, has_finding), right in zip(reports, is_right, strict=True) if not right]
    checked["The other inline 10-Ks that `quality_findings` explains"] = others
    return table(["Check", "Result"], ([name, tally(each)] for name, each in checked.items()))


def _is_top_line(revenue: Decimal, text: str) -> bool:
    """Judged from the printed table alone: the figure is in it, and no later row is another total of revenue."""
    spellings = {f"{(revenue / scale).normalize():,f}" for scale in (1, 1000, 10**6)}
    if not revenue:
        spellings |= {"-", "—"}
    for line in reversed([line for line in text.splitlines() if line.startswith("|")]):
        label, *cells = (cell.strip("$ ") for cell in line.strip("|").split("|"))
        if any(cell.removesuffix(".0") in spellings for cell in cells):
            return True
        if TOTAL_OF_REVENUE.match(label):
            return False
    return False


def cross_sections(bench: Bench) -> str:
    with open_store(bench.kept("facts", partial(_generate, companies=bench.size(2778, quick=8)))) as store:
        stored = sum(store.count(FILING_FACTS, COMPANY_FACTS).values())
        rows = [[name, figure(timed(_ask, store, sql).seconds)] for name, sql in CROSS_SECTIONS.items()]
    return table([f"{stored:,} facts, as of a past date", "Seconds, with connecting"], rows)


def _ask(store: Store, sql: str) -> None:
    with store.connect("2019-06-30") as db:
        if not db.sql(sql).to_arrow_table():
            raise RuntimeError(f"No row came of {sql}")


def _generate(home: Path, companies: int) -> None:
    """Half as read from filings and half as listed by companyfacts. A fifth are both, so the view has work to do."""
    with open_store(home) as store, duckdb.connect() as db:
        for cik in range(1, companies + 1, COMPANIES_PER_BATCH):
            batch = {"cik": cik, "companies": min(COMPANIES_PER_BATCH, companies + 1 - cik)}
            read = db.sql(f"{GENERATED_FACTS} order by cik, filing, fact_idx", params=batch | {"filing": 40}).pl()
            commit_rows(store, filing_units(store, read), {FILING_FACTS: read})
            listed = db.sql(f"{GENERATED_FACTS} order by cik, concept, period_end", params=batch | {"filing": 0}).pl()
            commit_rows(store, [Unit(each, each) for each in listed["company_id"].unique()], {COMPANY_FACTS: listed})
