"""A store with as many rows as a full build of 2,500 companies, generated with short text."""

from dataclasses import replace
from statistics import median

import duckdb
import sqlalchemy as sa

from benchmarks.bench import Bench, open_store, write_submissions
from benchmarks.generated import commit_rows, filing_units
from benchmarks.measure import edgar_assets, timed
from benchmarks.report import duration, table
from edgar_assets import document_contents
from edgar_assets.pipeline.corpus.parse import PROCESSOR_VERSION, Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.semantic.index import CURSORS_STATE, Cursor
from edgar_assets.store import Store
from edgar_assets.store.tables import STAGES, corpus

COMPANIES = 2564
SECTIONS, CHUNKS = 3, 20  # of each filing
FILINGS_PER_BATCH = 2500  # about as many batches as real text gives after compaction

GENERATED_FILINGS = f"""
    select n, 1 + n * {COMPANIES} // $count as cik, cik::varchar as company_id, '8-K' as form,
        format('{{:010}}-99-{{:06}}', cik, n) as accession, accession || '|0' as document_id,
        timestamptz '2020-01-01' as filed_at
    from range($first, least($first + {FILINGS_PER_BATCH}, $count)) as numbers(n)
"""
PARSED_ROWS = {
    corpus.FILINGS: "from filings",
    corpus.DOCUMENTS: f"select *, 0 as document_idx, {CHUNKS} as chunks, md5(accession) as markdown from filings",
    corpus.FILING_SECTIONS: f"select *, range as section_idx from filings, range({SECTIONS})",
    corpus.FILING_CHUNKS: f"""
        select *, range as chunk_idx, 0 as section_idx, 0 as prefix_length, md5(accession || range) as text
        from filings, range({CHUNKS})""",
    corpus.PARSE_OUTCOMES: "select *, 'parsed' as status from filings",
}
RAW_ROWS = {corpus.FETCH_OUTCOMES: "select *, 'fetched' as status from filings"}
MARK_DONE = """
    insert or ignore into units (stage, key, company, state, version, revision, basis, seq, retracted_seq)
    select distinct :stage, {key}, company, 'done', model.version, '', :seq, :seq, 0
    from units, (select version from units where stage = :stage limit 1) as model
    where stage = 'parsed_filings'
"""


def full_store(bench: Bench) -> str:
    """Never kept between runs, since new code would find half a million filings stale and with no bytes."""
    files = bench.small_files
    with bench.copy_of(bench.small) as home, open_store(home) as store:
        _generate(store, bench.size(527_548, quick=3000))
        _mark_later_stages_done(store)
        edgar_assets("ingest", files, home=home)  # checks and compacts what was generated
        idle = edgar_assets("ingest", files, home=home)
        ids = store.query("select document_id from documents where chunks > 0 using sample 21")["document_id"]
        reads = [timed(document_contents, each, store=store).seconds for each in ids][1:]
        count = edgar_assets("sql", "select count(*) from filings where cik = 7", home=home)
        status, coverage = edgar_assets("status", home=home), edgar_assets("coverage", home=home)
        merges = [_one_more(bench, store, number) for number in range(1, 6)]
        sizes = store.count(corpus.FILINGS, corpus.FILING_CHUNKS)
    rows = [
        ["Merging and publishing one more filing", f"{duration(median(merges))}; at worst {duration(max(merges))}"],
        ["Reading one document, in a warm process", f"{duration(median(reads))}; at worst {duration(max(reads))}"],
        ["`sql`, a small query", duration(count.seconds)],
        ["`status`", duration(status.seconds)],
        ["`coverage`", duration(coverage.seconds)],
        ["`ingest` with nothing to do, through every stage", duration(idle.seconds)],
    ]
    return table(["{filings:,} filings, {filing_chunks:,} chunks".format_map(sizes), "Time"], rows)


def _generate(store: Store, count: int) -> None:
    with duckdb.connect() as db:
        for first in range(0, count, FILINGS_PER_BATCH):
            db.execute(f"create or replace table filings as {GENERATED_FILINGS}", {"first": first, "count": count})
            for queries in (RAW_ROWS, PARSED_ROWS):
                units = filing_units(store, db.table("filings").pl(), str(PROCESSOR_VERSION))
                commit_rows(store, units, {each: db.sql(query).pl() for each, query in queries.items()})


def _mark_later_stages_done(store: Store) -> None:
    """At the version that each has for the real filings, and with no rows. So is the search index."""
    with store.catalog.committing() as (db, seq):
        for stage in (stage for stage in STAGES.values() if stage.inputs and stage is not corpus.PARSED):
            statement = MARK_DONE.format(key="company" if stage.per_company else "key")
            db.execute(sa.text(statement), {"stage": stage.name, "seq": seq})
    for path in store.home.glob("search/*/cursor.json"):
        cursor = Cursor.model_validate_json(path.read_text()).model_copy(update={"seq": seq})
        path.write_text(cursor.model_dump_json())
        with store.state.edit(CURSORS_STATE) as cursors:
            cursors[cursor.table] = seq


def _one_more(bench: Bench, store: Store, number: int) -> float:
    with bench.workspace() as files:
        report = bench.usual_reports[0]
        write_submissions([replace(report.copy(number), cik=report.cik)], files)
        import_files(store, [files])
    Parser.run(store)
    return timed(store.merge).seconds + timed(store.publish).seconds
