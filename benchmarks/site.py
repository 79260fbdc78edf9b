"""How fast the static site of 2,500 companies builds. Each is a copy of the folder's company with the most figures."""

from collections import defaultdict
from pathlib import Path

import duckdb
import polars as pl

from benchmarks.bench import Bench, open_store
from benchmarks.generated import commit_rows
from benchmarks.measure import edgar_assets, megabytes_in
from benchmarks.report import figure, table
from edgar_assets.store import Store, Unit
from edgar_assets.store.schema import Stage, Table
from edgar_assets.store.tables import TABLES

COPIED = """
    filings filing_parties insider_lines fundamental_versions derived_metric_versions filing_exposures item_changes
    extracted_mentions mention_assignments mention_links project_versions project_event_versions
"""
COPIED_FOR_PAGES = "documents filing_sections filing_chunks paragraph_changes"  # only for filings that get a page
IDS = ("accession", "document_id", "prior_accession", "mention_id", "first_mention_id", "project_id", "merged_into")
FILINGS_WITH_PAGES = 1000
FIRST_CIK = 10**6
COMPANIES_PER_BATCH = 100
MOST_FIGURES = """
    select company_id from filings left join (select company_id, count(*) as figures from fundamentals group by 1)
    using (company_id) order by figures desc nulls last, company_id limit 1
"""


def site(bench: Bench) -> str:
    companies = bench.size(2500, quick=3)
    home = bench.kept("companies", lambda home: _copy_company(bench.whole, home, companies))
    with bench.workspace() as work, open_store(home) as store:
        cost = edgar_assets("site", "--out", work / "site", "--filings", min(companies, FILINGS_WITH_PAGES), home=home)
        projects = store.query("select count(*) from projects").item()
        pages, megabytes = sum(1 for _ in work.rglob("*.html")), megabytes_in(work)
    row = [f"{companies:,}", f"{projects:,}", f"{pages:,}", figure(cost.seconds), figure(megabytes)]
    return table(["Companies", "Projects", "Pages", "Seconds", "MB"], [row])


def _copy_company(real_home: Path, home: Path, companies: int) -> None:
    names = f"{COPIED} {COPIED_FOR_PAGES}"
    with open_store(real_home) as real, open_store(home) as store:
        model = real.query(MOST_FIGURES).item()
        filings = real.query("select accession from filings order by filed_at desc nulls last", companies=[model])
        with real.reading(names, companies=[model]) as db:
            for name in names.split():
                newest = f"where accession = '{filings['accession'][0]}'" if name in COPIED_FOR_PAGES.split() else ""
                db.execute(f"create temporary table model_{name} as from {name} {newest}")
            every_cik = range(FIRST_CIK, FIRST_CIK + companies)
            for first in range(0, companies, COMPANIES_PER_BATCH):
                ciks = every_cik[first : first + COMPANIES_PER_BATCH]
                has_pages = ciks[-1] in every_cik[-FILINGS_WITH_PAGES:]
                tables = [TABLES[name] for name in (names if has_pages else COPIED).split()]
                _commit(store, {each: _copies(db, each, model, ciks) for each in tables}, ciks, filings["accession"])


def _copies(db: duckdb.DuckDBPyConnection, source: Table, model: str, ciks: range) -> pl.DataFrame:
    changed = {name: f"n || '-' || {name}" for name in IDS} | {
        "cik": "n",
        "company_id": "n::varchar",
        "company_name": "'Company ' || n",
        "node_id": f"replace(node_id, ':{model}', ':' || n)",
    }
    if source.name in ("filing_sections", "filing_chunks"):
        changed["text"] = "null::varchar"  # a page cuts it from the document
    columns = ", ".join(f'{changed.get(name, f"m.{name}")} as "{name}"' for name in source.column_names)
    return db.sql(f"select {columns} from range({ciks.start}, {ciks.stop}) t(n), model_{source.name} m order by n").pl()


def _commit(store: Store, rows: dict[Table, pl.DataFrame], ciks: range, accessions: pl.Series) -> None:
    by_stage: dict[Stage, dict[Table, pl.DataFrame]] = defaultdict(dict)
    for each, frame in rows.items():
        by_stage[each.stage][each] = frame
    for stage, frames in by_stage.items():
        endings, basis = [f"-{accession}" for accession in accessions] if stage.per_filing else [""], store.ledger.seq()
        commit_rows(store, [Unit(f"{cik}{end}", str(cik), basis=basis) for cik in ciks for end in endings], frames)
