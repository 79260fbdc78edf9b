"""dbt as an analyst runs it: the real command, in a folder outside the checkout, over the demo."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from edgar_assets.pipeline.numbers.marts import definitions
from edgar_assets.pipeline.numbers.marts.project import MART_STAGES
from edgar_assets.pipeline.numbers.marts.sources import GENERATED
from edgar_assets.store.tables import tables_of
from tests.commands import BIN, edgar_assets, environment
from tests.dbt_projects import copy_project

PAGE = (Path(__file__).parents[1] / "docs" / "dbt.md").read_text()
RANKS = """select cik, rank() over (order by max(value) desc) as place
    from {{ ref("fundamentals") }} where metric = 'revenue' group by cik"""


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


def shell(script, folder, *, status=0, env=os.environ):
    env = env | {"PATH": f"{BIN}{os.pathsep}{env['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def results(project):
    found = json.loads((project / "target" / "run_results.json").read_bytes())["results"]
    return {each["unique_id"].split(".")[2]: each["status"] for each in found}


@pytest.fixture
def analysis(demo_store, tmp_path):
    """The page's project. Only the first command is told where the dataset is."""
    shell(blocks("sh")[0], tmp_path, env=environment(demo_store.home))
    for name, text in re.findall(r"(?s)`(analysis/\S+\.sql)`[^`]*```jinja\n(.*?)```", PAGE):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "analysis"


def test_the_worked_example(analysis, demo_store):
    assert "PASS=2 WARN=0 ERROR=0" in shell(blocks("sh")[1], analysis.parent)

    revenues = demo_store.query(
        "select fiscal_year, cik from fundamentals where metric = 'revenue' and is_annual order by 1, value desc"
    )
    with duckdb.connect(analysis / "analysis.duckdb") as db:
        ranks = db.sql("select fiscal_year, cik, place from revenue_ranks order by 1, 3").fetchall()
    assert [row[:2] for row in ranks] == revenues.rows()
    assert [place for year, _, place in ranks if year == ranks[-1][0]] == [1, 2, 3]

    catalog = json.loads((analysis / "target" / "catalog.json").read_bytes())
    assert "concept" in catalog["sources"]["source.analysis.store.facts"]["columns"]
    [script] = blocks("python")
    printed = subprocess.run([sys.executable, "-c", script], cwd=analysis, capture_output=True, text=True, check=True)
    assert "Quillfeather" in printed.stdout


def test_sources_are_whole_and_tests_of_them_and_tests_that_fail_are_run(analysis, demo_store):
    (analysis / "models" / "mine.yml").write_text(*blocks("yaml"))
    (analysis / "models" / "all_facts.sql").write_text(
        "{{ config(materialized='view') }} from {{ source('store', 'facts') }}"
    )
    (analysis / "models" / "fact_count.sql").write_text("select count(*) from {{ ref('all_facts') }}")
    (analysis / "tests" / "always_fails.sql").write_text("select 1")
    shell("edgar-assets dbt init . && dbt build", analysis, status=1)
    found = results(analysis)
    assert (found["always_fails"], found["source_unique_store_filings_accession"]) == ("fail", "pass")
    with demo_store.connect() as db:
        db.execute(f"attach '{analysis / 'analysis.duckdb'}' (read_only)")
        [(facts,)] = db.sql("select count(*) from facts").fetchall()
        assert db.sql("select (from analysis.fact_count), count(*) from analysis.all_facts").fetchall() == [
            (facts,) * 2
        ]
        db.execute("detach analysis")


def test_a_profile_can_ask_for_an_earlier_time(analysis, demo_store):
    [(middle,)] = demo_store.query("select median(filed_at)::date::varchar from filings").rows()
    with (analysis / "profiles.yml").open("a") as profile:
        profile.write(f'          config: {{as_of: "{middle}"}}\n')
    shell("dbt build", analysis)
    query = "select count(*) from fundamentals where metric = 'revenue' and is_annual"
    with duckdb.connect(analysis / "analysis.duckdb") as db:
        [(ranked,)] = db.sql("select count(*) from revenue_ranks").fetchall()
    assert 0 < ranked == demo_store.query(query, as_of=middle).item() < demo_store.query(query).item()


def test_a_missing_dataset_is_named(analysis):
    output = shell("dbt build", analysis, status=2, env=environment(analysis / "nowhere"))
    assert "There is no dataset in" in output
    assert "Traceback" not in output


def test_init_leaves_an_existing_project_as_it_is(store, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "dbt_project.yml").write_text("name: [")
    assert "dbt_project.yml is not valid YAML" in edgar_assets("dbt", "init", folder, home=store.home, status=1).stderr
    (folder / "dbt_project.yml").write_text("name: mine")
    edgar_assets("dbt", "init", folder, home=store.home)
    assert {path.name for path in folder.rglob("*.*")} == {"dbt_project.yml", "edgar_assets.yml"}
    assert (folder / "dbt_project.yml").read_text() == "name: mine"


def test_the_checkouts_sources_are_current(store, tmp_path):
    project = copy_project(tmp_path)
    edgar_assets("dbt", "init", project, home=store.home)
    is_current = (project / GENERATED).read_text() == (definitions.FOLDER / GENERATED).read_text()
    assert is_current, "run `edgar-assets dbt init dbt_project`"


def test_dbt_builds_the_checkouts_project_whole_and_gets_the_rows_that_the_pipeline_committed(demo_store, tmp_path):
    project = copy_project(tmp_path)
    (tmp_path / "data").symlink_to(demo_store.home)
    (project / "models" / "ranks.sql").write_text(RANKS)
    shell("dbt parse && dbt docs generate && dbt build", project)
    assert results(project)["fundamentals_key_is_unique"] == "pass"
    with duckdb.connect(project / "marts.duckdb") as db:
        assert db.sql("select list(place order by place) from ranks").fetchall() == [([1, 2, 3],)]
        for table in (table for stage in MART_STAGES for table in tables_of(stage)):
            whole = db.table(table.name).to_arrow_table().select(table.column_names).cast(table.arrow_schema)
            with demo_store.reading(table.name) as stored:
                expected = stored.sql(f"from {table.name} order by all").fetchall()
                assert stored.from_arrow(whole).order("all").fetchall() == expected != [], table.name
