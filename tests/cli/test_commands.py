import csv
import io
import json
import shutil
import subprocess
import sys
from decimal import Decimal

import dagster as dg
import pytest
from click.testing import CliRunner

from edgar_assets import demo
from edgar_assets.cli import SECTIONS, main
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables import RELATIONS
from tests.commands import edgar_assets, environment
from tests.pipeline.submissions import txt
from tests.tables import contents

PROVENANCE = """
    select projects.name, quote, chunk.text, filings.accession, raw_sha256
    from projects
    join project_mentions using (project_id)
    join filing_chunks as chunk using (accession, document_id, chunk_idx)
    join filings using (accession)
"""


def invoke(home, *arguments, status=0, **settings):
    result = CliRunner().invoke(main, arguments, env=environment(home, **settings), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_the_demo_fills_every_layer_and_its_run_shows_in_dagster(demo_store):
    names = ("companies", "filing_chunks", "fundamentals", "embeddings", "factor_panel", "projects", "kg_edges")
    assert all(demo_store.count(*(RELATIONS[name] for name in names)).values())
    assert set(demo_store.query("select accession from filings")["accession"]) == set(demo.submissions())
    with dg.DagsterInstance.from_config(str(demo_store.home / "dagster")) as instance:
        assert instance.get_runs()[-1].is_success


def test_one_query_leads_from_a_project_to_the_raw_bytes(demo_store):
    rows = json.loads(invoke(demo_store.home, "sql", PROVENANCE, "--format", "json"))
    assert len(rows) == len(demo_store.query("from project_mentions"))
    for row in rows:
        assert row["quote"] in row["text"]
        assert demo_store.raw.get(row["raw_sha256"]) == demo.submissions()[row["accession"]]


def test_the_demo_passes_verification(demo_store):
    assert "in order" in invoke(demo_store.home, "status", "--verify")
    assert "invented demo" in invoke(demo_store.home, "status")
    stages = {row["stage"]: row for row in json.loads(invoke(demo_store.home, "status", "--format", "json"))}
    assert stages["parsed_filings"]["done"] == len(demo.submissions())


def test_real_and_invented_data_never_mix(demo_store, store, tmp_path):
    (tmp_path / "a.txt").write_bytes(txt())
    assert "invented demo" in invoke(demo_store.home, "ingest", str(tmp_path / "a.txt"), status=1)
    assert "invented demo" in invoke(demo_store.home, "run", "--tickers", "AAPL", status=1)
    store.merge([])
    assert "holds other data" in invoke(store.home, "demo", status=1)
    assert "holds other data" in invoke(tmp_path, "demo", status=1)


def test_real_filings_go_through_every_stage_once(corpus, tmp_path):
    files = [path for path in sorted((corpus / "submissions").iterdir()) if path.stat().st_size < 12_000][::4]
    (tmp_path / "empty.txt").touch()
    first = edgar_assets("ingest", *files, tmp_path / "empty.txt", home=tmp_path / "data", status=1)
    assert "empty.txt: The file is empty." in first.stderr
    with Store(Settings(home=tmp_path / "data")) as store:
        before = contents(store)
        assert before["filings"][0] >= len(files) - 3  # some are correction headers
        assert before["embeddings"][0]
        assert "embedded" not in edgar_assets("ingest", *files, home=store.home).stderr
        assert contents(store) == before
        (tmp_path / "more.txt").write_bytes(txt())
        assert "1 parsed" in edgar_assets("ingest", tmp_path / "more.txt", home=store.home).stderr


def test_reprocess_rebuilds_the_same_tables_from_stored_bytes(demo_store, tmp_path):
    home = shutil.copytree(demo_store.home, tmp_path / "copy", symlinks=True)
    assert " embedded" not in edgar_assets("reprocess", "--all", home=home).stderr.split("project_")[0]
    with Store(Settings(home=home)) as store:
        assert contents(store) == contents(demo_store)


@pytest.mark.parametrize(
    ("expression", "in_json", "in_csv"),
    [
        ("1234567890123456789.25::decimal(38, 10)", Decimal("1234567890123456789.25"), "1234567890123456789.25"),
        ("100::decimal(38, 10)", 100, "100"),
        ("100::decimal(5, 0)", 100, "100"),
        ("-0.5::decimal(3, 3)", Decimal("-0.5"), "-0.5"),
        ("[0.5::float, 'nan']", [Decimal("0.5"), None], "[0.5, null]"),
        ("{'a': [map {'b': 'inf'::double}]}", {"a": [{"b": None}]}, '{"a": [{"b": null}]}'),
        ("[[], null, [1.0]]", [[], None, [1]], "[[], null, [1]]"),
        ("date '2024-01-02'", "2024-01-02", "2024-01-02"),
        ("timestamptz '2024-01-02 16:05:00-05'", "2024-01-02T21:05:00+00:00", "2024-01-02T21:05:00+00:00"),
        ("'=1+1'", "=1+1", "'=1+1"),
        ("'-1'", "-1", "-1"),
        ("'a,' || chr(10) || chr(34)", 'a,\n"', 'a,\n"'),
        ("null", None, ""),
        ("row('nan'::double, 'a')", [None, "a"], '[null, "a"]'),
    ],
)
def test_json_has_exact_numbers_and_csv_keeps_text_as_text(store, expression, in_json, in_csv):
    query = f"select {expression} as x, part as x from (select 1 as part)"
    printed = invoke(store.home, "sql", query, "--format", "json")
    assert json.loads(printed, parse_float=Decimal) == [{"x": in_json, "x_1": 1}]
    printed = invoke(store.home, "sql", query, "--format", "csv")
    assert list(csv.reader(io.StringIO(printed))) == [["x", "x_1"], [in_csv, "1"]]


@pytest.mark.parametrize(
    ("query", "printed"),
    [
        ("select unnest([1, null, 2]) as n", 'n\n1\n""\n2\n'),
        ("select 'é;' as a; -- a note\n;", "a\né;\n"),
        ("select 1 as a, 2 as a, 3 as A, 4 as a_1", "a,a_2,A,a_1\n1,2,3,4\n"),
        ("set TimeZone = 'Asia/Tokyo'; select timestamptz '2024-01-02 00:00Z' as t", "t\n2024-01-02T09:00:00+09:00\n"),
    ],
)
def test_csv_of_an_unusual_query_is_whole(store, query, printed):
    assert invoke(store.home, "sql", query, "--format", "csv") == printed


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_rows_are_printed_as_the_query_makes_them(store, output_format):
    query = "select if(range = 500000, error('late'), range) as n from range(500001)"
    result = edgar_assets("sql", query, "--format", output_format, home=store.home, status=1)
    assert "1000" in result.stdout
    assert "late" in result.stderr


def test_no_rows_is_an_empty_array_and_a_table_moves_no_cursor(store):
    assert invoke(store.home, "sql", "from filings", "--format", "json") == "[]\n"
    assert "\x1b" not in invoke(store.home, "sql", "select chr(27) || '[2J'")


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["sql", "from nowhere"], {}, "nowhere"),
        (["sql", "drop view filings"], {}, "read-only"),
        (["sql", " "], {}, "empty"),
        (["sql", "select 1", "--as-of", "last week"], {}, "not a date"),
        (["status"], {"shards": "many"}, "EDGAR_ASSETS_SHARDS"),
        (["status"], {"catalog_url": "postgresql://user:secret@127.0.0.1:9/none"}, "catalog cannot be used"),
        (["run", "--tickers", "AAPL"], {}, "EDGAR_ASSETS_USER_AGENT"),
    ],
)
def test_an_expected_error_is_a_sentence(store, arguments, variables, cause):
    output = invoke(store.home, *arguments, status=1, **variables)
    assert cause in output
    assert "secret" not in output


def test_help_lists_every_command():
    output = CliRunner().invoke(main, ["--help"]).output
    assert all(f"\n  {name} " in output for names in SECTIONS.values() for name in names)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["sql", "select count(*) from filings"],
        ["sql", "from companies where ticker = 'F'", "--as-of", "2018-12-31"],
        ["status"],
    ],
)
def test_light_commands_load_no_dagster_dbt_or_model(store, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "edgar_assets", *arguments]
    result = subprocess.run(command, env=environment(store.home), capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not loaded & {"dagster", "dbt", "openvino", "lancedb", "openai", "polars"}
