import csv
import json
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pytest
from selectolax.lexbor import LexborHTMLParser

from edgar_assets.errors import InputError
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from edgar_assets.web.site import build_site
from tests.commands import edgar_assets
from tests.web import samples


def pages(folder):
    return {path: LexborHTMLParser(path.read_text()) for path in folder.rglob("*.html")}


def addresses(page):
    return [node.attributes.get("href") or node.attributes["src"] for node in page.css("[href], [src]")]


def assert_no_broken_link(folder):
    parsed = pages(folder)
    ids = {path: {node.id for node in page.css("[id]")} for path, page in parsed.items()}
    for path, page in parsed.items():
        for address in map(urlsplit, addresses(page)):
            if not address.scheme:
                target = (path.parent / unquote(address.path)).resolve() if address.path else path
                assert target.is_file() and folder in target.parents, (path, address)  # noqa: PT018
                assert not address.fragment or address.fragment in ids[target], (path, address)


def test_every_link_and_anchor_leads_somewhere(site):
    assert len(pages(site)) > 70
    assert_no_broken_link(site)


def test_several_workers_write_the_same_site(site, demo_store, tmp_path, monkeypatch):
    monkeypatch.setattr("edgar_assets.web.site.BATCH", 2)
    with Store(Settings(home=demo_store.home, workers=2)) as store:
        build_site(store, tmp_path, max_filings=1000)
    one, several = ({p.relative_to(top): p.read_bytes() for p in top.rglob("*.*")} for top in (site, tmp_path))
    assert one == several


def test_downloads_match_the_app(site, client):
    for name in ("projects.csv", "companies/9900003/fundamentals.csv", "companies/9900003/filings.json"):
        assert (site / name).read_bytes() == client.get(f"/{name}").content
    revenue = json.loads((site / "companies/9900001/fundamentals.json").read_text())
    assert 1_249_800_000 in [row["value"] for row in revenue]


def test_a_large_site_zips_its_downloads(hostile_store, hostile_site, tmp_path, monkeypatch):
    monkeypatch.setattr("edgar_assets.web.site.MAX_UNZIPPED", 0)
    build_site(hostile_store, tmp_path, max_filings=10)
    assert_no_broken_link(tmp_path)
    with ZipFile(tmp_path / "projects.zip") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert zipped == {each.name: each.read_bytes() for each in hostile_site.glob("projects.[cj]*")}


@pytest.fixture(scope="module")
def hostile_site(hostile_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out") / "site"
    with Store(Settings(home=hostile_store.home, fred_cleared_series=["cleared"])) as store:
        build_site(store, folder, max_filings=10)
    return folder


def test_hostile_text_stays_text_on_every_page(hostile_site):
    parsed = pages(hostile_site)
    quoting = {path.parent.name for path, page in parsed.items() if samples.SCRIPT in page.body.text()}
    assert {"filings", samples.HOSTILE_REPORT, "projects", "macro"} <= quoting
    for page in parsed.values():
        assert [len(page.css(tag)) for tag in ("script", "img", "[onerror]")] == [1, 1, 0]  # ours, and the logo
        assert not [address for address in addresses(page) if urlsplit(address).scheme not in ("", "https")]
        assert "default-src 'none'" in page.css_first("meta[http-equiv]").attributes["content"]
    assert_no_broken_link(hostile_site)
    assert [path.name for path in hostile_site.parent.iterdir()] == ["site"]


def test_no_cell_of_a_download_is_a_formula(hostile_site):
    cells = {
        cell
        for path in hostile_site.rglob("*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert f"'{samples.NAME}" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_only_cleared_fred_series_are_published(hostile_site):
    assert FRED_NOTICE in (hostile_site / "macro/CLEARED.html").read_text()
    assert not [path for path in hostile_site.rglob("*") if path.is_file() and "PRIVATE" in f"{path}{path.read_text()}"]


def test_a_rebuild_drops_old_pages_and_keeps_the_users_files(hostile_store, tmp_path):
    build_site(hostile_store, tmp_path / "site", max_filings=10)
    own = [tmp_path / "site" / name for name in ("CNAME", "static/banner.png", "companies/notes.md")]
    for path in own:
        path.write_text("mine")
    with Store(Settings(home=hostile_store.home, app_url="https://app.example.com")) as store:
        build_site(store, tmp_path / "site", max_filings=0)
    assert [path.read_text() for path in own] == ["mine"] * 3
    assert not (tmp_path / "site/filings").exists()
    assert f"https://app.example.com/filings/{samples.HOSTILE_REPORT}" in (tmp_path / "site/index.html").read_text()
    assert_no_broken_link(tmp_path / "site")


def test_a_rebuild_writes_over_no_file_of_the_users(hostile_store, tmp_path):
    build_site(hostile_store, tmp_path, max_filings=0)
    own = tmp_path / f"filings/{samples.HOSTILE_REPORT}.html"
    own.parent.mkdir()
    own.write_text("mine")
    with pytest.raises(InputError, match="not from an earlier build"):
        build_site(hostile_store, tmp_path, max_filings=10)
    assert own.read_text() == "mine"


def test_a_series_that_is_no_longer_cleared_is_taken_down(hostile_store, tmp_path):
    with Store(Settings(home=hostile_store.home, fred_cleared_series=["private"])) as store:
        build_site(store, tmp_path, max_filings=0)
    assert (tmp_path / "macro/PRIVATE/observations.csv").exists()
    build_site(hostile_store, tmp_path, max_filings=0)
    assert not list(tmp_path.rglob("PRIVATE*"))


def test_a_folder_of_other_files_is_left_alone(store, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        build_site(store, tmp_path, max_filings=0)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_command_loads_no_source_or_model(hostile_store, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = edgar_assets("site", "--out", tmp_path / "site", "--as-of", "2023-06-30", home=hostile_store.home)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "jinja2" in imported
    assert not imported & {"httpx", "dagster", "lancedb", "openvino", "openai", "huggingface_hub"}
    assert "1 filing," in result.stdout
