import shutil

import pytest

from edgar_assets.errors import RunError
from edgar_assets.pipeline.marts import build, definitions, project
from edgar_assets.pipeline.marts.build import build_marts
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


def test_bad_figures_hold_back_only_their_company_and_a_broken_model_commits_nothing(store, tmp_path, monkeypatch):
    folder = shutil.copytree(definitions.FOLDER, tmp_path / "project")
    (folder / "tests" / "revenue_is_small.sql").write_text(
        "select company_id from {{ ref('fundamentals') }} where if(value > 999, error('too large'), value::int1 > 10)"
    )
    monkeypatch.setattr(definitions, "FOLDER", folder)
    monkeypatch.setattr(project, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setenv("DBT_TARGET", "one of the user's own")
    changed = project.load_project.__wrapped__()
    monkeypatch.setattr(build, "load_project", lambda: changed)

    commit(store, *(report(cik, 1, "10-K", "2024-02-01", lines(FY23, Revenues=cik)) for cik in (1, 20, 300)))
    assert build_marts(store).held_back == {"20", "300"}
    assert "cannot be computed" in store.ledger.units(MARTS)["300"].reason
    assert store.ledger.units(MARTS)["20"].reason == "The dbt test revenue_is_small failed."

    commit(store, report(1, 2, "10-K", "2025-02-01", lines(FY24, Revenues=1000)))
    with pytest.raises(RunError, match="too large"):
        build_marts(store)
    assert store.query("select cik, value from fundamentals").rows() == [(1, 1)]
    assert not list(folder.glob("target"))
