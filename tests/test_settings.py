import re
from datetime import date
from pathlib import Path

import pytest

from edgar_assets.errors import ConfigurationError
from edgar_assets.settings import Settings, load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.setattr("edgar_assets.settings.FILE", path := tmp_path / "edgar-assets.toml")
    return path


def test_a_variable_overrides_the_file(toml, monkeypatch):
    toml.write_text('shards = 3\nWORKERS = 5\nfred_bundles = ["rates"]', encoding="utf-8-sig")
    monkeypatch.setenv("EDGAR_ASSETS_SHARDS", "4")
    monkeypatch.setenv("EDGAR_ASSETS_CLOSURES", "2027-01-04, 2027-01-05")
    settings = load_settings()
    assert (settings.shards, settings.workers, settings.fred_bundles) == (4, 5, ("rates",))
    assert settings.closures == (date(2027, 1, 4), date(2027, 1, 5))


@pytest.mark.parametrize(
    ("text", "cause"), [("shard = 3", "SHARD"), ("shards = 0", "SHARDS"), ("shards", "not valid TOML")]
)
def test_a_bad_file_names_the_cause(toml, text, cause):
    toml.write_text(text)
    with pytest.raises(ConfigurationError, match=cause):
        load_settings()


@pytest.mark.parametrize("prices", ["0.1,0.01,0.5", "[0.1, 0.01, 0.5]"])
def test_prices_are_written_like_any_other_list(monkeypatch, prices):
    monkeypatch.setenv("EDGAR_ASSETS_OPENAI_PRICES", prices)
    assert load_settings().openai_prices == (0.1, 0.01, 0.5)


def test_a_misspelt_variable_is_refused_and_a_foreign_one_is_not(monkeypatch):
    monkeypatch.setenv("EDGAR_ASSETS_SERVICE_HOST", "10.0.0.1")
    monkeypatch.setenv("EDGAR_ASSETS_PORT", "tcp://10.0.0.1:8000")
    load_settings()
    monkeypatch.setenv("EDGAR_ASSETS_SPENDING_CAP", "1")
    with pytest.raises(ConfigurationError, match="Is EDGAR_ASSETS_SPENDING_CAP_USD meant"):
        load_settings()


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
    documented = set(re.findall(r"`([A-Z_0-9]+)`", page))
    assert {name.upper() for name in Settings.model_fields} <= documented
