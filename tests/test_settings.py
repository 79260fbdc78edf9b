import re
from datetime import date
from pathlib import Path

import pytest

from edgar_assets.errors import ConfigurationError
from edgar_assets.settings import FILE_NAME, Settings, load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.setitem(Settings.model_config, "toml_file", tmp_path / FILE_NAME)
    return tmp_path / FILE_NAME


def test_a_variable_overrides_the_file(toml, monkeypatch):
    toml.write_text('shards = 3\nWORKERS = 5\nfred_bundles = ["rates"]')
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


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
    documented = set(re.findall(r"`([A-Z_0-9]+)`", page))
    assert {name.upper() for name in Settings.model_fields} <= documented
