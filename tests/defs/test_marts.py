import importlib.util
from pathlib import Path

import dagster as dg

from edgar_assets.defs import marts
from tests.dbt_projects import PER_COMPANY, SOURCE_TEST, edit_project_fixture  # noqa: F401
from tests.pipeline.filed import commit, lines, report


def test_models_depend_on_the_assets_that_fill_their_sources():
    spec = marts.marts.get_asset_spec(dg.AssetKey("stg_facts"))
    assert {dep.asset_key.to_user_string() for dep in spec.deps} == {"merge", "companyfacts"}
    assert all(spec.description for spec in marts.marts.specs)


def test_marts_materialize_with_their_tests_as_checks(store):
    commit(store, report(1, 1, "10-K", "2024-02-01", lines("2023-01-01 2023-12-31", Revenues=5)))
    result = dg.materialize([marts.marts], resources={"store": store})
    events = {event.asset_key.to_user_string(): event for event in result.get_asset_materialization_events()}
    assert events["fundamentals"].materialization.metadata["dagster/row_count"].value == 1
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    assert checks["fundamentals_key_is_unique"]
    assert all(checks.values())


def materialize(store):
    """Loads the definitions anew. Returns the metadata of each asset, and the result of each check."""
    module = importlib.util.module_from_spec(marts.__spec__)
    marts.__spec__.loader.exec_module(module)
    result = dg.materialize([module.marts], resources={"store": store})
    events = result.get_asset_materialization_events()
    metadata = {event.asset_key.to_user_string(): event.materialization.metadata for event in events}
    return metadata, {check.check_name: check.passed for check in result.get_asset_check_evaluations()}


def test_a_new_test_that_always_fails_is_run_on_what_was_built_and_fails(store, edit_project):
    commit(store, report(1, 1, "10-K", "2024-02-01", lines("2023-01-01 2023-12-31", Revenues=5)))
    materialize(store)
    edit_project("tests/always_fails.sql", PER_COMPANY + "select 1 from {{ ref('chosen_lines') }}")
    metadata, checks = materialize(store)
    assert checks["always_fails"] is False
    assert "fundamentals_key_is_unique" not in checks  # dbt skipped it
    assert metadata["fundamentals"]["notice"].value == "1: The dbt test always_fails failed."


def test_what_needs_the_whole_dataset_is_named_as_not_run_and_is_neither_asset_nor_check(store, edit_project):
    unused = {
        "models/no_table.sql": "select rank() over (order by value) as place from {{ ref('fundamentals') }}",
        "tests/of_no_table.sql": "from {{ ref('no_table') }}",
        "tests/of_a_source.sql": "from {{ source('store', 'filings') }}",
        "tests/of_peers.sql": "select count(*) as n from {{ ref('fundamentals') }} having n < 1000000",
        "tests/of_nothing.sql": "select 1",
        "tests/only_warns.sql": "{{ config(severity='warn') }} from {{ ref('fundamentals') }}",
    }
    for name, text in unused.items():
        edit_project(name, text)
    edit_project("models/mine.yml", SOURCE_TEST)
    commit(store, report(1, 1, "10-K", "2024-02-01", lines("2023-01-01 2023-12-31", Revenues=5)))

    metadata, checks = materialize(store)
    names = {Path(name).stem for name in unused} | {"source_unique_store_facts_cik"}
    assert not names & {*metadata, *checks}
    assert set(metadata["fundamentals"]["notice"].value.rstrip(".").partition(": ")[2].split(", ")) == names
    assert metadata["fundamentals"]["dagster/row_count"].value == 1
    assert checks["fundamentals_key_is_unique"]
