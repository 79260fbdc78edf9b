"""Whatever `as_of` leaves out, every way of reading says so."""

import shutil
import warnings

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import edgar_assets
from edgar_assets import UndatedFilingsWarning
from edgar_assets.cli import main
from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables.tickers import ITEM_5, XBRL_NAME
from edgar_assets.web.app import create_app
from tests.commands import environment
from tests.filings.making import page
from tests.pipeline.stated_tickers import COVER, state
from tests.pipeline.submissions import ACCESSION, txt
from tests.semantic.samples import add
from tests.stand_ins.kaggle import kaggle  # noqa: F401

THEN = "2024-12-31"
NOTE = "2 filings have no filing time, so results by date leave them out."


def add_undated(store, *keys):
    for key in keys:
        add(store, page("<p>A copy with no date.</p>"), key, Hints(cik=2, form="10-K"))


@pytest.fixture
def dated(store):
    add(store, txt())
    return store


@pytest.fixture
def mixed(dated):
    add_undated(dated, "lone-1", "lone-2")
    return dated


def run(store, *arguments, status=0):
    result = CliRunner().invoke(main, arguments, env=environment(store.home), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def client_for(store):
    return TestClient(create_app(store), base_url="http://localhost")


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
def test_commands_count_undated_filings_on_standard_error_alone(dated, output_format):
    commands = [
        ["sql", "select accession from filings"],
        ["search", "copy", "--mode", "keyword"],
        ["show", ACCESSION],
        ["projects", "list"],
        ["claims"],
    ]

    def results():
        return [run(dated, *command, "--format", output_format, "--as-of", THEN) for command in commands]

    before = results()
    add_undated(dated, "lone-1", "lone-2")
    for without, result in zip(before, results(), strict=True):
        assert (result.stdout, result.stderr) == (without.stdout, f"{without.stderr}{NOTE}\n")
        assert "filing time" not in without.stderr


def test_no_date_gives_no_note_and_several_give_one(mixed):
    assert not run(mixed, "sql", "select 1").stderr
    for dates in (["--from", "2024-01-01"], ["--to", THEN, "--as-of", THEN]):
        assert run(mixed, "search", "copy", "--mode", "keyword", *dates).stderr.count(NOTE) == 1


def test_the_note_comes_with_an_error_that_it_may_explain(mixed):
    assert NOTE in run(mixed, "show", "lone-1", "--as-of", THEN, status=1).stderr
    assert NOTE in run(mixed, "projects", "show", "nothing", "--as-of", THEN, status=1).stderr
    assert NOTE not in run(mixed, "show", "lone-1", "--as-of", "soon", status=1).stderr


@pytest.mark.parametrize(
    "command",
    [
        ["projects", "export"],
        ["snapshot", "--table", "filings"],
        ["kaggle", "publish", "--dataset", "someone/filings", "--table", "filings", "--dry-run"],
    ],
)
def test_exports_count_them(mixed, kaggle, command):  # noqa: F811
    assert NOTE in run(mixed, *command, "--as-of", THEN).stderr


def test_every_page_of_a_site_counts_them_if_it_has_a_date(mixed, tmp_path):
    for dates in (["--as-of", THEN], []):
        result = run(mixed, "site", "--out", str(tmp_path / "site"), *dates)
        pages = [path.read_text() for path in (tmp_path / "site").rglob("*.html")]
        assert {NOTE in text for text in (result.stderr, *pages)} == {bool(dates)}
        assert len(pages) > 5
        shutil.rmtree(tmp_path / "site")


def test_replies_count_them_as_they_arrive(dated):
    client = client_for(dated)

    def header(address):
        return client.get(address).headers.get("X-Undated-Filings")

    assert header(f"/api/v1/filings?as_of={THEN}") is None
    assert "filing time" not in client.get(f"/?as_of={THEN}").text
    add_undated(dated, "lone-1")
    assert "1 filing has no filing time" in client.get(f"/?as_of={THEN}").text
    add_undated(dated, "lone-2")
    for path in ("/api/v1/filings?", "/api/v1/documents/reference?id=lone-1&", "/companies.csv?"):
        assert (header(f"{path}as_of={THEN}"), header(path)) == ("2", None)
    assert header("/api/v1/documents/search?q=copy&from_date=2024-01-01") == "2"
    for address in (f"/search?q=copy&to_date={THEN}", f"/search?q=copy&as_of={THEN}", f"/filings/lone-1?as_of={THEN}"):
        assert client.get(address).text.count(NOTE) == 1


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("connect", []),
        ("search", ["copy"]),
        ("document_reference", [ACCESSION]),
        ("document_contents", [f"{ACCESSION}|0"]),
    ],
)
def test_python_warns_at_the_callers_line(dated, monkeypatch, name, arguments):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(dated.home))

    def warned(**options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            getattr(edgar_assets, name)(*arguments, **options)
        return [(str(each.message), each.filename) for each in caught if each.category is UndatedFilingsWarning]

    assert warned(as_of=THEN) == []
    add_undated(dated, "lone-1", "lone-2")
    assert (warned(as_of=THEN), warned()) == ([(NOTE, __file__)], [])


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("renamed")), create=True) as store:
        state(store, (1, 2005, COVER, ""), (1, 2020, COVER, "F"), (2, 2005, ITEM_5, "GOOG"), (3, 2020, COVER, "GOOG"))
        state(store, (4, 2010, XBRL_NAME, "OLD"), (4, 2020, COVER, "NEW"))
        yield store


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
def test_sql_names_a_ticker_that_was_not_yet_known_even_beside_a_count(renamed, output_format):
    query = "select count(*) from filings join companies using (cik) where ticker = 'F' and form <> 'D'"
    result = run(renamed, "sql", query, "--as-of", "2018-12-31", "--format", output_format)
    assert "0" in result.stdout
    assert result.stderr == (
        "The ticker F was not known as of 2018-12-31. It now belongs to Company 1: select that by cik = 1.\n"
    )


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("select 'é' from tickers t where lower(t.ticker) in ('goog', 'zzz')", "ZZZ was not known"),
        ("from companies where list_contains(tickers, 'NEW')", "cik = 4"),
        ("from tickers where ticker in ('A', 'B', 'C', 'D', 'E', 'F', 'G')", "Nor were these: F, G."),
        ("select ticker, count(*) from companies group by all", "no ticker was known for 1 of the companies"),
        ("from companies where ticker = 'GOOG' and state = 'CA'", ""),
        ("from holdings where ticker = 'F'", ""),
        ("select name from companies", ""),
    ],
)
def test_sql_speaks_only_of_tickers_that_the_query_lacks(renamed, query, said):
    notes = run(renamed, "sql", query, "--as-of", "2018-12-31").stderr
    assert said in notes
    assert bool(notes) == bool(said)


def test_the_api_takes_a_ticker_for_its_holder_of_the_time_or_else_todays(renamed):
    client = client_for(renamed)
    ciks = {key: client.get(f"/api/v1/companies/{key}?as_of=2018-12-31").json()["cik"] for key in ("goog", "OLD", "F")}
    assert ciks == {"goog": 2, "OLD": 4, "F": 1}
    assert client.get("/api/v1/companies/GOOG").json()["cik"] == 3
