import dagster as dg

from edgar_assets.defs import marts
from tests.pipeline.filed import commit, lines, report


def test_models_depend_on_the_assets_that_fill_their_sources():
    spec = marts.marts.get_asset_spec(dg.AssetKey("stg_statement_facts"))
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
