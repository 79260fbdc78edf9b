"""As-of cross-sections over generated facts.

Half of the facts are stored as read from filings and half as listed by companyfacts. A fifth of the listed ones are
also in a stored filing, so the view has duplicates to remove.
"""

import argparse
import tempfile
import time
from pathlib import Path

import duckdb

from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.numbers.facts import COMPANY_FACTS, COMPANYFACTS, FILING_FACTS

FILINGS, CONCEPTS, PERIODS = 50, 100, 2  # for each company and route
COMPANIES_PER_BATCH = 100
AS_OF = "2019-06-30"

QUERIES = {
    "latest value of one concept, all companies": """
        select cik, arg_max(value, (period_end, filed_at)) from facts
        where concept = 'us-gaap:Concept7' and dimensions = '{}' group by cik""",
    "five concepts for one period, all companies": """
        select cik, concept, arg_max(value, filed_at) from facts
        where concept in ('us-gaap:Concept1', 'us-gaap:Concept20', 'us-gaap:Concept40', 'us-gaap:Concept60',
            'us-gaap:Concept80') and period_end = date '2017-12-31' and dimensions = '{}' group by all""",
    "every fact of one company": "from facts where cik = 7",
}


def generate(store: Store, companies: int) -> None:
    db = duckdb.connect()
    for first in range(1, companies + 1, COMPANIES_PER_BATCH):
        ciks = range(first, min(first + COMPANIES_PER_BATCH, companies + 1))
        rows = f"""
            select printf('%010d-00-%06d', cik, filing) as accession, cik, cik::varchar as company_id, '10-Q' as form,
                'us-gaap:Concept' || n as concept, null::date as period_start,
                last_day(date '2005-03-01' + to_months((3 * filing - 12 * back)::integer)) as period_end,
                (hash(cik, filing, n, back) % 1000000000)::decimal(38, 10) as value, 'USD' as unit,
                if(n % 2 = 0 and n % 20 <> 0, '{{"srt:SegmentAxis":"x:Member' || n % 7 || '"}}', '{{}}') as dimensions,
                -3 as decimals, null::varchar as text, (n * {PERIODS} + back)::integer as fact_idx,
                accession || '|0' as document_id, (n // 10)::integer as chunk_idx, '' as raw_sha256,
                timestamptz '2005-05-05 20:00Z' + to_months((3 * filing)::integer) + to_minutes(cik) as filed_at
            from range({ciks.start}, {ciks.stop}) c(cik), range($first, $first + {FILINGS}) f(filing),
                range({CONCEPTS}) k(n), range({PERIODS}) p(back)"""
        read = db.sql(f"{rows} order by cik, filing, fact_idx", params={"first": FILINGS * 4 // 5}).to_arrow_table()
        filings = db.sql("select distinct accession, company_id from read").fetchall()
        store.commit(PARSED, [Unit(*filing) for filing in filings], {FILING_FACTS: read})
        listed = db.sql(f"{rows} order by cik, concept, period_end", params={"first": 0}).to_arrow_table()
        store.commit(COMPANYFACTS, [Unit(str(cik), str(cik)) for cik in ciks], {COMPANY_FACTS: listed})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=50_000_000, help="how many distinct facts, at least")
    parser.add_argument("--home", type=Path, help="a folder in which to keep the generated store between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Store(Settings(home=options.home or folder), create=True) as store:
        if not store.ledger.seq():
            generate(store, -(-options.facts // (FILINGS * CONCEPTS * PERIODS * 18 // 10)))
        print(f"{sum(store.count(FILING_FACTS, COMPANY_FACTS).values()):,} stored facts, as of {AS_OF}")
        for name, query in QUERIES.items():
            started = time.perf_counter()
            with store.connect(AS_OF) as db:
                connected = time.perf_counter()
                rows = db.sql(query).to_arrow_table().num_rows
            took, connecting = time.perf_counter() - started, connected - started
            print(f"{name}: {took:.2f} s, of which {connecting:.2f} s to connect; {rows:,} rows")


if __name__ == "__main__":
    main()
