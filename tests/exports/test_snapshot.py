import csv
import hashlib
import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from itertools import product
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from edgar_assets.errors import InputError, StoreError
from edgar_assets.exports import row_groups, snapshot, table_files
from edgar_assets.exports.dictionary import data_dictionary
from edgar_assets.exports.snapshot import LOCAL_COLUMNS, LOCAL_TABLES, exported, save_snapshot
from edgar_assets.settings import Settings
from edgar_assets.store import Store, Unit
from edgar_assets.store.tables import RELATIONS, STAGES, tables_of
from edgar_assets.store.tables.corpus import FILING_CHUNKS, PARSED
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from tests.commands import edgar_assets
from tests.exports.samples import add_filings, add_fred

READ_IT_PLAINLY = """
import glob, json, sys, duckdb, pandas, polars
paths = glob.glob("*.parquet")
rows = {path: [len(library.read_parquet(path)) for library in (duckdb, polars, pandas)] for path in paths}
assert "edgar_assets" not in sys.modules
print(json.dumps(rows))
"""


@pytest.fixture(scope="module")
def of_demo(demo_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshot") / "demo"
    edgar_assets("snapshot", "--out", folder, "--csv", home=demo_store.home)
    return folder, json.loads((folder / "MANIFEST.json").read_bytes())


def test_it_opens_in_duckdb_polars_and_pandas(of_demo, demo_store):
    folder, _ = of_demo
    printed = subprocess.run(
        [sys.executable, "-c", READ_IT_PLAINLY], cwd=folder, capture_output=True, check=True
    ).stdout
    counts = demo_store.count(*exported())
    assert json.loads(printed) == {f"{name}.parquet": [count] * 3 for name, count in counts.items()}
    assert all(counts[name] for name in ("filings", "fundamentals", "embeddings", "projects"))
    assert (
        pl.read_parquet(folder / "facts.parquet").sort(pl.all()).equals(demo_store.query("from facts").sort(pl.all()))
    )


def test_the_manifest_describes_every_file(of_demo):
    folder, manifest = of_demo
    assert {path.name for path in folder.iterdir()} == {*manifest["files"], "MANIFEST.json"}
    listing = "".join(f"{hashlib.sha256((folder / n).read_bytes()).hexdigest()}  {n}\n" for n in manifest["files"])
    assert listing == "".join(f"{file['sha256']}  {name}\n" for name, file in manifest["files"].items())
    assert manifest["id"] == hashlib.sha256(listing.encode()).hexdigest()
    assert manifest["files"]["filings.csv"]["rows"] == len(pl.read_csv(folder / "filings.csv")) > 0
    assert manifest["processors"]["parsed_filings"]
    assert manifest["code"]["edgar-assets"]


def test_another_layout_of_the_same_rows_gives_the_same_files(of_demo, demo_store, store, tmp_path):
    for stage in TopologicalSorter({each: each.inputs for each in STAGES.values() if each.unit}).static_order():
        basis = store.ledger.seq()  # commits are numbered by each store for itself
        units = [replace(unit, basis=basis) for unit in demo_store.ledger.units(stage, state="done").values()]
        frames = {table: demo_store.query(f"from {table.name}").reverse() for table in tables_of(stage)}
        for some in (units[1::2], units[::2]):
            is_chosen = pl.col(stage.unit).cast(str).is_in([unit.key for unit in some])
            store.commit(stage, some, {table: frame.filter(is_chosen) for table, frame in frames.items()})
    for stage in (stage for stage in STAGES.values() if not stage.unit and stage.name != "changes"):
        store.commit(stage, [], {table: demo_store.query(f"from {table.name}") for table in tables_of(stage)})
    with store.state.edit("demo") as state:
        state.update(demo_store.state.get("demo"))
    folder, _ = save_snapshot(store, tmp_path / "again", csv=True)
    manifest = json.loads((folder / "MANIFEST.json").read_bytes())
    assert [name for name, file in manifest["files"].items() if file != of_demo[1]["files"][name]] == []
    assert manifest == of_demo[1]


@examples(max_examples=15)
@given(st.lists(st.none() | st.text(max_size=300), max_size=40), st.integers(1, 50), st.randoms())
def test_files_do_not_depend_on_order_or_batch_size(tmp_path_factory, texts, batch, random):
    rows = [{"document_id": "d", "chunk_idx": at, "text": text} for at, text in enumerate(texts)]
    written = []
    with pytest.MonkeyPatch.context() as patch, duckdb.connect() as db:
        patch.setattr(row_groups, "GROUP_BYTES", 500)
        patch.setattr(row_groups, "PIECE_BYTES", 300)
        # Declared as long text it is sorted by pointer, and otherwise by DuckDB.
        for table, size in product((FILING_CHUNKS, replace(FILING_CHUNKS, rows_per_group=10**6)), (batch, 8192)):
            patch.setattr(row_groups, "BATCH_ROWS", size)
            patch.setattr(row_groups, "LONG_BATCH_ROWS", size)
            db.register("filing_chunks", FILING_CHUNKS.from_dicts(random.sample(rows, len(rows))))
            folder = tmp_path_factory.mktemp("table")
            table_files.write_table(db, table, folder, csv=False)
            written.append((folder / "filing_chunks.parquet").read_bytes())
    assert len(set(written)) == 1
    assert pq.read_table(folder / "filing_chunks.parquet")["text"].to_pylist() == texts


def test_csv_cells_stay_text(store):
    texts = ["=1+1", "\t@SUM(A1)", "- a list", "-1,250.5", "a;=2", 'é "q"\nnext', ""]
    rows = [{"accession": "a", "chunk_idx": -at, "text": t, "heading_path": ["=x"]} for at, t in enumerate(texts)]
    store.commit(PARSED, [Unit("a")], {FILING_CHUNKS: FILING_CHUNKS.from_dicts(rows)})
    folder, _ = save_snapshot(store, csv=True, tables=["filing_chunks"])
    with (folder / "filing_chunks.csv").open(encoding="utf-8-sig", newline="") as file:
        read = list(csv.DictReader(file))[::-1]
    assert [row["text"] for row in read] == ["'=1+1", "'\t@SUM(A1)", "'- a list", *texts[3:]]
    assert (read[1]["chunk_idx"], read[1]["heading_path"]) == ("-1", '["=x"]')
    assert '"a;=2"' in (folder / "filing_chunks.csv").read_text()
    assert pl.read_parquet(folder / "filing_chunks.parquet")["text"].to_list()[::-1] == texts


def test_a_csv_cell_fits_a_spreadsheet(store):
    text = "A long passage.\n" * 2500 + "=1+1"
    store.commit(PARSED, [Unit("a")], {FILING_CHUNKS: FILING_CHUNKS.from_dicts([{"accession": "a", "text": text}])})
    folder, _ = save_snapshot(store, csv=True, tables=["filing_chunks"])
    assert pl.read_csv(folder / "filing_chunks.csv")["text"].item() == text[:32_000] + table_files.CUT_MARK
    assert pl.read_parquet(folder / "filing_chunks.parquet")["text"].item() == text


def test_as_of(store):
    add_filings(store, "a")
    early, late = (save_snapshot(store, as_of=day, tables=["filings"])[1] for day in ("2019-12-31", "2020-01-01"))
    assert [each.files["filings.parquet"].rows for each in (early, late)] == [0, 1]
    assert late.as_of == datetime(2020, 1, 2, 4, 59, 59, 999999, UTC)


def test_no_file_of_an_as_of_snapshot_names_a_later_filing(demo_store, tmp_path):
    later = demo_store.query("select accession from filings where filed_at > '2023-01-02'")["accession"]
    tables = [each.name for each in exported() if "accession" in each.column_names]
    folder, _ = save_snapshot(demo_store, tmp_path / "out", as_of="2023-01-01", tables=tables)
    named = {name: set(pl.read_parquet(folder / f"{name}.parquet")["accession"]) for name in tables}
    assert named["parse_outcomes"] == named["filings"] != set()
    assert [name for name, accessions in named.items() if accessions & set(later)] == []


def test_a_commit_while_it_is_written_does_not_show(store, monkeypatch):
    add_filings(store, "a")

    def interrupted(db, relation, folder, csv):
        add_filings(store, relation.name)
        return table_files.write_table(db, relation, folder, csv=csv)

    monkeypatch.setattr(snapshot, "write_table", interrupted)
    _, written = save_snapshot(store, tables=["filings", "filing_chunks"])
    assert written.contents == "4 rows in 2 tables"


def test_only_cleared_fred_series_are_in_it(store):
    add_fred(store, {"OPEN": "1.5", "CLOSED": "2.5"})
    tables = ["series", "series_observations", "fred_series", "fred_revisions"]
    assert save_snapshot(store, tables=tables)[1].contents == "0 rows in 4 tables"
    with Store(Settings(home=store.home, fred_cleared_series=["open"])) as cleared:
        folder, _ = save_snapshot(cleared, tables=tables)
    assert [pl.read_parquet(folder / f"{name}.parquet")["series_id"].to_list() for name in tables] == [["OPEN"]] * 4
    credit = (folder / "ATTRIBUTION.md").read_text()
    assert FRED_NOTICE in credit
    assert r"A \<b\>Bureau\</b\>, Invented OPEN [OPEN], via FRED" in credit


def test_a_table_too_large_for_the_lowest_limit_gets_more(store, monkeypatch):
    add_filings(store, "a")
    _, expected = save_snapshot(store, tables=["filing_chunks"])
    monkeypatch.setattr(snapshot, "MEMORY_LIMITS", ("300KB", "256MB"))
    assert save_snapshot(store, tables=["filing_chunks"])[1] == expected


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(store, tmp_path):
    add_filings(store, "a")
    with pytest.raises(InputError, match="not an empty folder"):
        save_snapshot(store, store.home)
    with pytest.raises(InputError, match="no table changes"):
        save_snapshot(store, tmp_path / "new" / "out", tables=["changes"])
    next((store.home / "tables" / "filing_chunks").iterdir()).write_bytes(b"damaged")
    with pytest.raises(StoreError, match="status --verify"):
        save_snapshot(store, tmp_path / "new" / "out")
    assert not (tmp_path / "new").exists()


def test_what_is_left_out_is_declared():
    assert RELATIONS.keys() >= LOCAL_TABLES
    assert all(columns <= set(RELATIONS[name].column_names) for name, columns in LOCAL_COLUMNS.items())


def test_no_text_column_leaves_the_machine_until_someone_has_judged_it():
    judged = dict(line.split(": ") for line in Path(__file__).with_name("public_text.txt").read_text().splitlines())
    new = [
        f"{relation.name}.{column.name}"
        for relation in exported()
        for column in relation.columns
        if ("VARCHAR" in column.type or "JSON" in column.type)
        and column.name not in judged.get(relation.name, "").split()
    ]
    assert not new, (
        "If these can hold an error's text, a local path, a contact address or FRED's data, add them to LOCAL_COLUMNS "
        "in exports/snapshot.py. Otherwise add them to public_text.txt."
    )


def test_the_dictionary_describes_what_is_there(of_demo):
    whole, own = data_dictionary(), (of_demo[0] / "data_dictionary.md").read_text()
    assert all(f"### {name}\n" in whole for name in RELATIONS)
    assert "| `document_id` | `VARCHAR` | accession\\|n," in own
    assert "### changes" not in own
    assert "`cost_usd`" not in own
