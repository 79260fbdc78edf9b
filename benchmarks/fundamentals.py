"""The accuracy of facts, fundamentals and holdings on real filings, and what building their rows costs.

python benchmarks/fundamentals.py CORPUS [--limit 40]
"""

import argparse
import csv
import re
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from edgar_assets import read_filing
from edgar_assets.pipeline.facts import fact_rows, load_companyfacts
from edgar_assets.pipeline.identity import Hints, identify
from edgar_assets.pipeline.ingest import import_files
from edgar_assets.pipeline.marts.build import build_marts
from edgar_assets.pipeline.ownership import ownership_rows
from edgar_assets.pipeline.parse import parse_filings
from edgar_assets.settings import Settings
from edgar_assets.store import Store

FORMS = ("10-K", "10-K/A", "10-Q", "13F-HR")
TOTAL = re.compile(r"total (\w+ ){0,2}(revenue|sales)", re.I)


def agreement(store):
    listed, agreeing, filings = store.query("""
        select count(*), count(*) filter (shown.value = listed.value), count(distinct listed.accession)
        from company_facts as listed
        left join (from filing_facts where dimensions = '{}') as shown
            on shown.accession = listed.accession and shown.concept = listed.concept and shown.unit = listed.unit
            and shown.period_end = listed.period_end and shown.period_start is not distinct from listed.period_start
        where listed.accession in (select accession from filing_facts)
    """).row(0)
    print(f"Companyfacts rows that the {filings} held filings give with the same value: {agreeing:,} of {listed:,}")
    years = store.query("""
        select count(*) filter (is_quarterly) = 4 and sum(if(is_annual, value, -value)) = 0 as adds_up
        from fundamentals
        where cik = 320193 and metric = 'revenue' and (is_annual or is_quarterly) and fiscal_year >= 2009
        group by fiscal_year having bool_or(is_annual)
    """)
    print(f"Apple's years from 2009 whose four quarters of revenue add up: {years['adds_up'].sum()} of {len(years)}")


def is_top_line(value, text):
    """Judged from the printed table alone: the figure is in it, and no later row is a different total of revenue."""
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines() if line.startswith("|")]
    spellings = {f"{(value / scale).normalize():,f}" for scale in (1, 1000, 10**6)} | (
        {"-", "—"} if not value else set()
    )
    prints_it = [any(cell.strip("$ ").removesuffix(".0") in spellings for cell in row[1:]) for row in rows]
    if not any(prints_it):
        return False
    last = max(index for index, found in enumerate(prints_it) if found)
    return not any(TOTAL.match(row[0]) and "cost" not in row[0].lower() for row in rows[last + 1 :])


def statements(store):
    reports = store.query("""
        select filing.company_name, filing.period_end,
            any_value(value) filter (metric = 'revenue') as revenue,
            any_value(text) filter (metric = 'revenue') as text,
            sum(case when metric = 'total_assets' then value when metric <> 'revenue' then -value end) as imbalance,
            (select string_agg(finding) from statement_findings as found where found.accession = filing.accession
                and finding <> 'withheld_derivation') as findings
        from filings as filing
        left join fundamental_versions as figure
            on figure.accession = filing.accession and figure.period_end = filing.period_end and is_annual
            and metric in ('revenue', 'total_assets', 'total_liabilities', 'temporary_equity', 'total_equity')
        left join filing_chunks as chunk
            on chunk.document_id = figure.document_id and chunk.chunk_idx = figure.chunk_idx
        where filing.form like '10-K%' and filing.accession in (select accession from facts where chunk_idx is not null)
        group by filing.accession, filing.company_name, filing.period_end order by all
    """).rows()
    right = 0
    for name, period_end, revenue, text, imbalance, findings in reports:
        if text and is_top_line(Decimal(revenue), text) and imbalance == 0:
            right += 1
        else:
            print(f"  {name} {period_end}: revenue {revenue}, imbalance {imbalance}; {findings or 'NOT EXPLAINED'}")
    print(f"Inline 10-Ks with the printed top line and a balanced sheet: {right} of {len(reports)}")


def holdings(store):
    reports, equal, recorded = store.query("""
        select count(*), count(*) filter (total = stated_value_usd), count(*) filter (accession in (
            select accession from quality_findings where finding = 'holdings_total_mismatch'))
        from holding_reports
        join (select accession, sum(value_usd) as total from holding_lines group by 1) using (accession)
        where stated_value_usd is not null
    """).row(0)
    print(f"Of {reports} Forms 13F, {equal} add up to the cover total and {recorded} have a recorded mismatch")


def row_cost(paths):
    reading = building = 0
    for path in paths:
        started = time.process_time()
        filing = read_filing(path)
        read = time.process_time()
        who = identify("a", filing.header, Hints())
        fact_rows(filing, who) | ownership_rows(filing, who)
        reading, building = reading + read - started, building + time.process_time() - read
    print(f"Building fact and ownership rows costs {building / reading:.0%} of the {reading:.1f} CPU s of reading")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, help="use only this many filings")
    options = parser.parse_args()
    manifest = options.corpus / "MANIFEST.csv"
    with manifest.open(encoding="utf-8") as file:
        listed = [row for row in csv.DictReader(file) if row["path"].startswith(("documents/", "submissions/"))]
    paths = [options.corpus / row["path"] for row in listed if row["form"] in FORMS][: options.limit]
    with tempfile.TemporaryDirectory() as folder, Store(Settings(home=folder), create=True) as store:
        import_files(store, [*paths, *options.corpus.glob("api/edgar/companyfacts/*.zst")], manifest)
        parse_filings(store)
        store.merge()
        load_companyfacts(store)
        started = time.perf_counter()
        companies = len(build_marts(store).companies)
        print(f"Marts of {companies} companies: {time.perf_counter() - started:.1f} s")
        agreement(store)
        statements(store)
        holdings(store)
    row_cost(paths)


if __name__ == "__main__":
    main()
