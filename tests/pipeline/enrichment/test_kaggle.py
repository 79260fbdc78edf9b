import re
import shutil
from pathlib import Path

import pytest
import zstandard
from click.testing import CliRunner

from edgar_assets.cli.kaggle import identify
from edgar_assets.demo.loopback import Reply
from edgar_assets.errors import ConfigurationError, InputError
from edgar_assets.pipeline.enrichment.kaggle import DatasetBuilder, pull_datasets
from edgar_assets.pipeline.repair import repair
from edgar_assets.settings import Settings
from edgar_assets.sources.kaggle import package
from edgar_assets.sources.kaggle.allowlist import allowlist
from edgar_assets.store.verify import verify
from tests.stand_ins.kaggle import QUICK_RETRIES, TOKEN, kaggle, reply  # noqa: F401

SLUG = "someone/output"
ENTRY = f"""
[[dataset]]
slug = "{SLUG}"
theme = "economy"
licence = "CC0-1.0"
scope = "country"
join = ["iso", "year"]
yields = ["*"]

[[dataset.series]]
file = "*.csv"
publisher = "A Bank"
"""
LONG = ENTRY + 'keys = { iso = "Code" }\nindicator = "GDP"\ncolumns = { date = "Year", value = "Output" }\n'
WIDE = ENTRY + (
    'keys = { iso = "Country Code", name = "Country Name" }\n'
    'columns = { indicator = "Indicator Code", title = "Indicator Name" }\n'
)
OUTPUT = "Code,Year,Output\nDEU,2020,1.5\nNA,2021,2.25\n"
VALUES = {("DE", "2020-01-01"): 1.5, ("NA", "2021-01-01"): 2.25}


@pytest.fixture
def settings(tmp_path, kaggle):  # noqa: F811
    (tmp_path / "allowlist.toml").write_text(LONG)
    return Settings(home=tmp_path / "data", kaggle_sources_file=tmp_path / "allowlist.toml")


@pytest.fixture
def remote(kaggle):  # noqa: F811
    kaggle.release(SLUG, {"data/output.csv": OUTPUT})
    return kaggle


def allow(store, text):
    store.settings.kaggle_sources_file.write_text(text)


def pull(store):
    pulled, mapped = pull_datasets(store, retries=QUICK_RETRIES), DatasetBuilder.run(store)
    return pulled.counts + mapped.counts, "\n".join(pulled.problems + mapped.problems)


def values(store, as_of=None):
    query = "select country, date::varchar, value from series_observations join series using (series_id)"
    return {(country, day): value for country, day, value in store.query(query, as_of=as_of).iter_rows()}


def test_a_second_pull_downloads_nothing(store, remote):
    assert pull(store) == ({"downloaded": 1, "loaded": 1}, "")
    remote.calls.clear()
    assert pull(store) == ({"unchanged": 1}, "")
    assert remote.calls == ["GetDataset"]
    assert values(store) == VALUES
    url, sha256 = store.query("select source_url, raw_sha256 from datasets").row(0)
    assert url == f"https://www.kaggle.com/datasets/{SLUG}/versions/1"
    assert store.raw.get(sha256).startswith(b"PK")


def test_the_same_files_under_a_new_version_change_nothing(store, remote):
    pull(store)
    before = store.ledger.seq(), store.storage.listing("raw")
    remote.release(SLUG, {"data/output.csv": OUTPUT}, "2025-04-01")
    assert pull(store) == ({"republished": 1}, "")
    assert pull(store) == ({"unchanged": 1}, "")
    assert (store.ledger.seq(), store.storage.listing("raw")) == before


def test_each_release_is_known_from_its_own_date(store, remote):
    pull(store)
    remote.release(SLUG, {"output.csv": "Code,Year,Output\nDEU,2020,9\n"}, "2025-04-01")
    pull(store)
    remote.release(SLUG, {"data/output.csv": OUTPUT}, "2025-05-01")
    pull(store)
    assert values(store, "2025-02-28") == {}
    assert values(store, "2025-03-31") == values(store) == VALUES
    assert values(store, "2025-04-30") == {("DE", "2020-01-01"): 9}
    assert not verify(store)


def test_the_world_bank_file_loads_as_series(store, remote, corpus):
    with zstandard.open(corpus / "api/worldbank/API_NY.GDP.MKTP.CD_DS2_en_csv_v2.csv.zst") as file:
        body = file.read()
    remote.release(SLUG, {"API_NY.GDP.MKTP.CD_DS2_en_csv_v2.csv": body})
    allow(store, WIDE)
    assert pull(store)[1] == ""
    cells = re.findall(rb'(?<=,)"([0-9.E+]+)"', body.split(b'"2015",', 1)[1])
    loaded = store.query("select value from series_observations")["value"]
    assert sorted(loaded) == sorted(map(float, cells))
    assert values(store)["AW", "1994-01-01"] == 1330167597.76536
    about = store.query("select series_id, title, scope, country from series").rows_by_key("series_id", unique=True)
    assert about[f"{SLUG}:NY.GDP.MKTP.CD:DE"] == ("GDP at market prices (current US$): Germany", "country", "DE")
    assert about[f"{SLUG}:NY.GDP.MKTP.CD:WLD"][1:] == ("global", None)
    assert about[f"{SLUG}:NY.GDP.MKTP.CD:EUU"][1:] == (None, None)


@pytest.mark.parametrize(
    "text",
    [
        "Output by country\n\ncode;YEAR;output\r\ndeu;2020;1,5\r\n\r\nNAM;2021;2,25\r\nFRA;2021;..\r\n",
        "Code\tYear\tOutput\nDE\t2020-Q1\t1.50\nNA\t1 Jan 2021\t2.25\nDEU\t2020.0\t1.5\n",
    ],
)
def test_files_as_people_save_them(store, remote, text):
    remote.release(SLUG, {"OUTPUT.CSV": text.encode("utf-16")})
    assert pull(store)[1] == ""
    assert values(store) == VALUES


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.csv": "Code,Year,Output\nDEU,2020,1.234\n"}, "a.csv, line 2: value '1.234' could be 1.234 or 1234"),
        ({"a.csv": OUTPUT + "DE,2020,7\n"}, "line 4: someone/output:GDP:DE has another value for 2020-01-01"),
        ({"a.csv": OUTPUT + "DE,,7\n"}, "line 4: it has a value but no Year"),
        ({"a.csv": "Code,Year,GDP\nDEU,2020,1\n"}, "needs a header row with the column Output"),
        ({"a.xlsx": "x"}, "It has no file *.csv. It has: a.xlsx."),
        ({"MANIFEST.json": '{"format": "edgar-assets snapshot 1"}', "a.csv": OUTPUT}, "made by edgar-assets"),
    ],
)
def test_a_release_that_cannot_be_used_leaves_the_one_before(store, remote, files, problem):
    pull(store)
    remote.release(SLUG, files, "2025-04-01")
    counts, problems = pull(store)
    assert counts["failed"] == 1
    assert problem in problems
    assert values(store) == VALUES


@pytest.mark.parametrize(
    ("listed", "about", "problem"),
    [
        ("CC-BY-NC-4.0", {}, "The licence 'CC-BY-NC-4.0' is not one of"),
        ("CC0-1.0", {"licence": "Unknown"}, "Kaggle gives its licence as 'Unknown'"),
        ("CC0-1.0", {"description": "An edgar-assets snapshot: filings"}, "made by edgar-assets"),
    ],
)
def test_refusals_download_nothing(store, remote, listed, about, problem):
    vars(remote.datasets[SLUG]).update(about)
    allow(store, LONG.replace("CC0-1.0", listed))
    assert problem in pull(store)[1]
    assert "DownloadDataset" not in remote.calls
    with pytest.raises(InputError, match="not on the allowlist"):
        pull_datasets(store, ["someone/else"])


@pytest.mark.parametrize(
    ("call", "fault", "problem"),
    [
        ("GetDataset", reply({"code": 404, "message": "Gone"}), "Kaggle answered 404: Gone."),
        ("DownloadDataset", reply({"code": 400, "message": "Rules"}), "Kaggle answered 400: Rules."),
        ("GetDataset", Reply(b"<html>", content_type="text/html"), "reply cannot be read"),
        ("get", Reply(b"<html>"), "not a ZIP"),
    ],
)
def test_an_error_inside_http_200_is_an_error(store, remote, call, fault, problem):
    remote.faults[call] = [fault]
    assert problem in pull(store)[1]
    assert not store.extracts.versions("kaggle", "dataset")


def test_a_broken_download_is_tried_again(store, remote):
    cut, changed = Reply(b"PK", headers={"Content-Length": "9"}), Reply(b"PK", headers={"x-goog-hash": "md5=AAAA"})
    remote.faults["get"] = [cut, changed, Reply(status=503)]
    assert pull(store) == ({"downloaded": 1, "loaded": 1}, "")


def test_both_kinds_of_credential(store, remote, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("KAGGLE_API_TOKEN")
    assert "401: Unauthenticated. Set KAGGLE_API_TOKEN" in pull(store)[1]
    monkeypatch.setenv("KAGGLE_USERNAME", "someone")
    monkeypatch.setenv("KAGGLE_KEY", TOKEN)
    assert pull(store)[1] == ""


def test_a_file_past_the_limit_is_refused(store, remote, monkeypatch):
    monkeypatch.setattr(package, "MAX_MAPPED_BYTES", 10)
    assert "data/output.csv is over the limit" in pull(store)[1]


def test_the_allowlist_decides_what_stays(store, remote):
    pull(store)
    remote.calls.clear()
    allow(store, "")
    assert DatasetBuilder.run(store).counts == {"withdrawn": 1}
    assert values(store) == {}
    allow(store, LONG.replace("A Bank", "Another"))
    assert DatasetBuilder.run(store).counts == {"loaded": 1}
    assert store.query("select distinct publisher from series").item() == "Another"
    assert not remote.calls


def test_rows_outlive_their_raw_bytes(store, remote):
    pull(store)
    shutil.rmtree(store.home / "raw")
    assert not DatasetBuilder.run(store).counts
    repair(store)
    assert not DatasetBuilder.run(store).counts
    assert values(store) == VALUES
    assert pull(store) == ({"downloaded": 1}, "")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('scope = "country"', "", "economy data needs a scope"),
        ('"iso", ', "", "add iso to join"),
        (SLUG, "../output", "slug: String should match"),
        ("theme", "thme", "dataset #1 thme: Extra inputs"),
        ('"economy"', "economy", "not valid TOML"),
    ],
)
def test_a_bad_allowlist_is_explained(store, old, new, problem):
    allow(store, LONG.replace(old, new))
    with pytest.raises(ConfigurationError, match=problem):
        allowlist(store.settings)


def test_the_documented_example_is_a_valid_allowlist(store):
    page = (Path(__file__).parents[3] / "docs" / "enrichment.md").read_text()
    allow(store, "\n".join(re.findall(r"```toml\n(\[\[dataset.*?)```", page, re.DOTALL)))
    assert [dataset.theme for dataset in allowlist(store.settings)] == ["economy", "company"]


def test_identify_keeps_to_the_themes_typed(store, monkeypatch):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(store.home))
    shown = CliRunner().invoke(identify, ["--themes", "Market, economy", "--format", "csv"]).output
    assert [line.partition(",")[0].strip('"') for line in shown.splitlines()] == ["theme", "market", "economy"]
    assert "no theme 'weather'" in str(CliRunner().invoke(identify, ["--themes", "weather"]).exception)
