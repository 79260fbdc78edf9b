import os

import pyarrow as pa
import pytest

from edgar_assets.errors import RunError
from edgar_assets.pipeline.numbers.marts import build, runner
from edgar_assets.pipeline.numbers.marts.build import StatementMartBuilder
from edgar_assets.pipeline.numbers.marts.project import MART_STAGES, read_project
from edgar_assets.store import Store
from edgar_assets.store.tables.numbers.marts import MARTS
from tests.dbt_projects import PER_COMPANY, edit_project_fixture  # noqa: F401
from tests.pipeline.filed import commit, lines, report

FY23, FY24 = "2023-01-01 2023-12-31", "2024-01-01 2024-12-31"


def built(store, **options):
    """The companies that a run brings up to date."""
    before, outcome = store.ledger.units(MARTS), StatementMartBuilder.run(store, **options)
    changed = {key for key, unit in store.ledger.units(MARTS).items() if unit != before.get(key) and not unit.reason}
    assert outcome.counts["companies"] == len(changed)
    return changed


def test_only_pending_companies_are_built(store, tmp_path):
    (tmp_path / "mine.toml").write_text('double = "2 * revenue"')
    store = Store(store.settings.model_copy(update={"metrics_file": tmp_path / "mine.toml"}))
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 2)))
    assert built(store) == {"1", "2"}
    untouched = store.ledger.units(MARTS)["2"]

    commit(store, report(1, 2, "10-K", "2025-02-01", lines(FY24, Revenues=5)))
    assert built(store) == {"1"}
    assert store.ledger.units(MARTS)["2"] == untouched
    found = store.query("select cik, metric, value from derived_metrics order by all").rows()
    assert found == [(1, "double", 2), (1, "double", 10), (2, "double", 4)]

    assert not built(store)
    commit(store, report(3, 1, "4", "2025-02-01"))
    assert built(store) == {"3"}

    (tmp_path / "mine.toml").write_text('double = "revenue + revenue"')
    assert built(store) == {"1", "2", "3"}


def test_companies_with_many_facts_are_built_a_few_at_a_time(store, monkeypatch):
    monkeypatch.setattr(build, "STORED_ROWS_PER_BUILD", 4)
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 2, 3)))
    assert built(store) == {"1", "2", "3"}
    assert len(list(store.home.glob("tables/fundamental_versions/*"))) == 2


def file_revenues(store, *ciks):
    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in ciks))


def revenues(store):
    return store.query("select value from fundamentals order by all")["value"].to_list()


def reasons(store):
    return {unit.key: unit.reason for unit in store.ledger.failures(MARTS)}


def test_a_run_with_nothing_to_build_does_not_call_dbt(store, monkeypatch):
    file_revenues(store, 1)
    StatementMartBuilder.run(store)
    monkeypatch.setattr("dbt.cli.main.dbtRunner", None)
    commit(store, report(2, 1, "4", "2025-02-01"))
    assert built(store) == {"2"}


def test_the_users_own_dbt_variables_change_nothing(store, monkeypatch):
    monkeypatch.setenv("DBT_EMPTY", "true")
    file_revenues(store, 1)
    StatementMartBuilder.run(store)
    assert revenues(store) == [1]
    assert os.environ["DBT_EMPTY"] == "true"


@pytest.mark.parametrize("columns", ["company_id", "metric"], ids=["named by the test", "found by halving"])
def test_bad_figures_hold_back_only_their_company(store, edit_project, columns):
    edit_project(
        "tests/is_small.sql",
        PER_COMPANY + f"select {columns} from {{{{ ref('fundamentals') }}}} where value::int1 > 10",
    )
    edit_project(
        "tests/is_not_20.sql", PER_COMPANY + "select company_id from {{ ref('fundamentals') }} where value = 20"
    )
    file_revenues(store, 1, 2, 20, 300)
    outcome = StatementMartBuilder.run(store)
    assert outcome.failures.keys() == {"20", "300"}
    assert outcome.counts == {"companies": 2, "failed": 2, "failing_rows/is_small": 1, "failing_rows/is_not_20": 1}
    assert reasons(store)["20"] == "The dbt test is_not_20 failed. The dbt test is_small failed."
    assert "cannot be computed: Conversion Error" in reasons(store)["300"]
    assert revenues(store) == [1, 2]


def test_a_company_held_back_by_a_test_returns_when_the_test_is_removed(store, edit_project):
    file_revenues(store, 1, 20)
    StatementMartBuilder.run(store)
    test = edit_project("tests/is_small.sql", PER_COMPANY + "from {{ ref('fundamentals') }} where value > 10")
    file_revenues(store, 30)
    assert StatementMartBuilder.run(store).failures.keys() == {"20", "30"}
    assert revenues(store) == [1, 20]

    test.unlink()
    assert built(store) == {"1", "20", "30"}
    assert (revenues(store), reasons(store)) == ([1, 20, 30], {})


def test_a_company_that_failed_is_tried_again_by_reprocess_with_no_new_filing(store, monkeypatch):
    file_revenues(store, 1)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "MEMORY_LIMIT", "2MB")
        assert StatementMartBuilder.run(store).failures.keys() == {"1"}
    assert "Out of Memory" in reasons(store)["1"]
    assert built(store, retry_failed=True) == {"1"}
    assert (revenues(store), reasons(store)) == ([1], {})


def test_a_broken_model_commits_nothing_and_blames_no_company(store, edit_project):
    edit_project("models/staging/stg_facts.sql", "select no_such_column from {{ source('store', 'facts') }}")
    file_revenues(store, 1, 2)
    with pytest.raises(RunError, match=r"(?s)stg_facts.*no_such_column"):
        StatementMartBuilder.run(store)
    assert not store.ledger.units(MARTS)


def test_a_source_has_every_row_and_column_of_its_companies(store, edit_project):
    edit_project(
        "tests/is_whole.sql",
        PER_COMPANY
        + """-- depends_on: {{ ref('fundamentals') }}
        select company_id, concept, decimals, source from {{ source('store', 'facts') }}""",
    )
    commit(store, report(1, 1, "10-K", "2024-02-01", lines(FY23, Revenues=1, NoStandardLineUsesThis=2)))
    assert StatementMartBuilder.run(store).counts["failing_rows/is_whole"] == 2


@pytest.mark.parametrize(
    ("sql", "refusal"),
    [
        ("select *, rank() over (order by value) from {{ ref('chosen_lines') }}", "ranks or compares companies"),
        ("{{ config(tags='per_company') }} from {{ source('store', 'claims') }}", "would not be rebuilt"),
    ],
)
def test_a_mart_that_batches_of_companies_could_get_wrong_is_refused(store, edit_project, sql, refusal):
    edit_project("models/marts/statement_findings.sql", sql)
    file_revenues(store, 1, 2, 3)
    with pytest.raises(RunError, match=refusal):
        StatementMartBuilder.run(store)
    assert not store.ledger.units(MARTS)


def test_a_ranking_above_a_tagged_mart_is_refused(store, edit_project):
    edit_project(
        "models/staging/stg_facts.sql",
        "select * replace (rank() over everyone as value) from {{ source('store', 'facts') }}"
        " window everyone as (partition by concept order by value)",
    )
    file_revenues(store, 1)
    with pytest.raises(RunError, match="stg_facts ranks or compares companies"):
        StatementMartBuilder.run(store)
    assert not store.ledger.units(MARTS)


def test_seeds_hooks_and_ephemeral_models_work_in_every_build(store, edit_project):
    edit_project("seeds/factors.csv", "factor\n3\n")
    edit_project("models/factor.sql", "{{ config(materialized='ephemeral') }} from {{ ref('factors') }}")
    edit_project(
        "models/staging/stg_facts.sql",
        """{{ config(post_hook="update {{ this }} set value = value + 1") }}
        select * replace (value * factor as value) from {{ source('store', 'facts') }}, {{ ref('factor') }}""",
    )
    for cik in (1, 2):
        file_revenues(store, cik)
        StatementMartBuilder.run(store)
    assert revenues(store) == [4, 7]


def test_a_company_built_alone_gets_the_rows_that_it_gets_among_others(demo_store):
    """What the tag per_company promises."""
    companies = demo_store.query("select company_id from companies")["company_id"].to_list()
    for stage in MART_STAGES:
        dbt = runner.Runner(read_project(), stage)
        together, *alone = (dbt.run(demo_store, some)[0] for some in [companies, *zip(companies)])
        for table, rows in together.items():
            parts = pa.concat_tables(each[table] for each in alone if each)
            assert sorted(map(str, parts.to_pylist())) == sorted(map(str, rows.to_pylist())) != [], table.name


def test_dbt_reads_any_storage(any_store):
    for cik in (1, 2):
        file_revenues(any_store, cik)
        StatementMartBuilder.run(any_store)
    assert revenues(any_store) == [1, 2]
