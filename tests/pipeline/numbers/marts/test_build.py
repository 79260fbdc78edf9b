import json
from dataclasses import replace

import duckdb
import pytest

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts import build, definitions, project
from edgar_assets.pipeline.numbers.marts.build import build_marts
from edgar_assets.pipeline.numbers.marts.runner import Runner
from edgar_assets.store import Store
from edgar_assets.store.tables.numbers.marts import MARTS
from tests.pipeline.filed import commit, lines, report

FY23, FY24 = "2023-01-01 2023-12-31", "2024-01-01 2024-12-31"


def test_only_pending_companies_are_built(store, tmp_path):
    (tmp_path / "mine.toml").write_text('double = "2 * revenue"')
    store = Store(store.settings.model_copy(update={"metrics_file": tmp_path / "mine.toml"}))
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 2)))
    assert build_marts(store).companies == {"1", "2"}
    untouched = store.ledger.units(MARTS)["2"]

    commit(store, report(1, 2, "10-K", "2025-02-01", lines(FY24, Revenues=5)))
    assert build_marts(store).companies == {"1"}
    assert store.ledger.units(MARTS)["2"] == untouched
    found = store.query("select cik, metric, value from derived_metrics order by all").rows()
    assert found == [(1, "double", 2), (1, "double", 10), (2, "double", 4)]

    assert not build_marts(store).companies
    commit(store, report(3, 1, "4", "2025-02-01"))
    assert build_marts(store).companies == {"3"}

    (tmp_path / "mine.toml").write_text('double = "revenue + revenue"')
    assert build_marts(store).companies == {"1", "2", "3"}


@pytest.fixture
def with_a_strict_test(monkeypatch):
    """The project with one more test, which a figure over 10 fails, over 127 breaks and over 999 aborts."""
    sql = """select company_id from main.fundamental_versions
        where if(value > 999, error('too large'), value::int1 > 10)"""
    usual = project.load_project()
    model = next(model for model in usual.models if model.name == "fundamentals")
    changed = replace(usual, checks=[*usual.checks, project.Check("revenue_is_small", sql, model)])
    monkeypatch.setattr(build, "load_project", lambda: changed)


@pytest.mark.usefixtures("with_a_strict_test")
def test_bad_figures_hold_back_only_their_company_and_a_broken_model_commits_nothing(store):
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 20, 300)))
    assert build_marts(store).held_back == {"20", "300"}
    assert store.ledger.units(MARTS)["20"].reason == "The dbt test revenue_is_small failed."
    assert "cannot be computed" in store.ledger.units(MARTS)["300"].reason

    commit(store, report(1, 2, "10-K", "2025-02-01", lines(FY24, Revenues=1000)))
    with pytest.raises(RunError, match="too large"):
        build_marts(store)
    assert store.query("select cik, value from fundamentals").rows() == [(1, 1)]


def test_companies_with_many_facts_are_built_a_few_at_a_time(store, monkeypatch):
    monkeypatch.setattr(build, "STORED_ROWS_PER_BUILD", 4)
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 2, 3)))
    assert build_marts(store, ["fundamentals"]).companies == {"1", "2", "3"}
    assert len(list(store.home.glob("tables/fundamental_versions/*"))) == 2


def test_dbt_itself_builds_the_same_rows_and_fails_the_same_tests(demo_store, tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_TARGET", "one of the user's own")
    compiled = project.load_project()
    fundamentals = next(model for model in compiled.models if model.name == "fundamentals")
    failing = project.Check("has_no_revenue", f"from {fundamentals.relation} where metric = 'revenue'", fundamentals)
    runner = Runner(compiled.models, [*compiled.checks, failing], definitions.load_definitions())
    companies = demo_store.query("select company_id from companies")["company_id"].to_list()
    marts, failures = runner.run(demo_store, companies)
    with duckdb.connect(tmp_path / "marts.duckdb") as db:
        runner.copy_sources(db, demo_store, companies)

    files = project.project_files()
    files["profiles.yml"] = files["profiles.yml"].replace(":memory:", "marts.duckdb")
    files["tests/has_no_revenue.sql"] = "from {{ ref('fundamentals') }} where metric = 'revenue'"
    project.run_dbt(tmp_path, files, "build")

    results = json.loads((tmp_path / "target/run_results.json").read_bytes())["results"]
    counts = {each["unique_id"].split(".")[2]: each["failures"] for each in results if each["unique_id"][:4] == "test"}
    assert counts == {check.name: len(rows) for check, rows in failures.items()}
    assert counts["has_no_revenue"]
    with duckdb.connect(tmp_path / "marts.duckdb") as db:
        for model, ours in marts.items():
            theirs = db.table(model.table.name).order("all")
            assert theirs.fetchall() == db.from_arrow(ours).order("all").fetchall(), model.name
    assert sum(len(rows) > 0 for rows in marts.values()) >= 4
