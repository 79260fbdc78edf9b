"""The commands, Python, the API and the pages give the same answers."""

import csv
import inspect
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import edgar_assets
from edgar_assets import queries
from edgar_assets.cli import main
from edgar_assets.dataset import Dataset
from edgar_assets.errors import EdgarAssetsError, InputError
from edgar_assets.queries.parameters import Companies
from edgar_assets.queries.registry import QUERIES, RowSchema, query
from edgar_assets.semantic.companies import CompanyFinder
from edgar_assets.web.app import create_app
from edgar_assets.web.downloads import as_json
from tests.commands import environment
from tests.web import samples

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
FIRST = "0009900001-22-000001"
OPTIONS = {"project_type": "--type", "as_of": "--as-of"}


def client_for(store):
    return TestClient(create_app(store), base_url="http://localhost")


@pytest.fixture(scope="module")
def client(demo_store):
    return client_for(demo_store)


@pytest.fixture(autouse=True)
def _home(demo_store, monkeypatch):
    monkeypatch.setenv("EDGAR_ASSETS_HOME", str(demo_store.home))


def command(*arguments):
    return CliRunner().invoke(main, [*arguments, "--format", "json"], catch_exceptions=False)


def list_by_command(filters):
    arguments = []
    for name, value in filters.items():
        option = OPTIONS.get(name, f"--{name}")
        arguments += [value] if name == "q" else [option] if value is True else [option, value]
    return command("projects", "list", *arguments)


def test_every_reading_route_has_a_python_twin_and_a_row_in_the_manual(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    calls = {path: each["get"] for path, each in paths.items() if "get" in each and "security" not in each["get"]}
    twins = {f"/api/v1{each.path}": name for name, each in queries.all_queries().items()}
    assert set(calls) == {*twins, "/api/v1/documents/search"}
    assert "as_of" in inspect.signature(edgar_assets.search).parameters
    for path, name in twins.items():
        taken = {parameter["name"] for parameter in calls[path]["parameters"]} - {"offset", "limit"}
        assert taken == set(inspect.signature(getattr(queries, name)).parameters)
        assert f"| `{path.removeprefix('/api/v1/')}` | `{name}` |" in MANUAL


@pytest.mark.parametrize("clock", [{}, {"as_of": "2024-06-01"}])
@pytest.mark.parametrize("name", sorted(queries.all_queries()))
def test_python_gives_what_the_route_gives(client, store, name, clock):
    twin, where = getattr(queries, name), {}
    if name in ("list_series", "observations"):
        samples.add_series(store)
        client, where = client_for(store), {"store": store}
    project = queries.list_projects(**clock)["project_id"][0]
    known = {"company": "XFOODS", "id": f"{FIRST}|0", "project_id": project, "node": f"project:{project}"}
    known["series_id"] = "private"
    given = {each.name: known[each.name] for each in twin.parameters if each.default is each.empty}
    result = twin(**given, **clock, **where)
    reply = client.get(f"/api/v1{twin.path.format(**given)}", params=given | clock | {"limit": 1000}).json()
    if isinstance(result, pl.DataFrame):
        assert reply["total"] == len(result)
        reply, result = reply["items"], result.head(1000).to_dicts()
    assert reply == json.loads(as_json(result))
    assert reply or name == "failed_filings"


@pytest.mark.parametrize(
    ("filters", "count"),
    [
        ({}, 8),
        ({"q": "Quillfeather"}, 2),
        ({"q": "plant, salina"}, 1),
        ({"status": "canceled"}, 1),
        ({"status": "Cancelled"}, 1),
        ({"status": "in progress,delayed"}, 2),
        ({"project_type": "new_facility,facility_expansion", "slipped": True}, 2),
        ({"place": "Kansas"}, 2),
        ({"place": "United States", "company": "semiconductor, 0009900003"}, 4),
        ({"company": "Tallowmere Energy, Inc.", "status": "cancelled", "as_of": "2023-12-31"}, 0),
    ],
)
def test_every_interface_lists_the_same_projects(client, filters, count):
    ids = queries.list_projects(**filters)["project_id"].to_list()
    by_command = json.loads(list_by_command(filters).stdout)
    by_api = client.get("/api/v1/projects", params=filters).json()["items"]
    downloaded = csv.DictReader(io.StringIO(client.get("/projects.csv", params=filters).text))
    assert [[row["project_id"] for row in rows] for rows in (by_command, by_api, downloaded)] == [ids] * 3
    assert re.findall(r'href="/projects/(p\w+)', client.get("/projects", params=filters).text) == ids
    assert len(ids) == count


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"status": "late"}, "Choose from planned"),
        ({"project_type": "closures"}, "Did you mean closure?"),
        ({"company": "Quilfeather Semiconductor"}, "Did you mean Quillfeather"),
        ({"company": "12"}, "no company '12'"),
        ({"as_of": "soon"}, "not a date"),
    ],
)
def test_every_interface_refuses_in_the_same_words(client, filters, cause):
    with pytest.raises(EdgarAssetsError, match=re.escape(cause)) as caught:
        queries.list_projects(**filters)
    assert list_by_command(filters).stderr == f"Error: {caught.value}\n"
    assert client.get("/api/v1/projects", params=filters).json() == {"detail": str(caught.value)}


def test_the_commands_show_what_the_api_does(client):
    project = queries.list_projects()["project_id"][0]
    [shown], served = json.loads(command("projects", "show", project).stdout), client.get(f"/api/v1/projects/{project}")
    assert list(shown) == list(served.json())
    assert [each["quote"] for each in shown["quotes"]] == [each["quote"] for each in served.json()["quotes"]]
    for arguments, path in [
        (["projects", "similar", project], f"projects/{project}/similar"),
        (["coverage"], "coverage"),
        (["coverage", "--as-of", "2023-01-01"], "coverage?as_of=2023-01-01"),
    ]:
        assert json.loads(command(*arguments).stdout) == client.get(f"/api/v1/{path}").json()["items"] != []


def test_search_finds_its_companies_in_the_same_way(client):
    company = "brindlewick foods, inc., Semiconductor"
    in_python = [hit.document_id for hit in edgar_assets.search("cost", mode="keyword", companies=company)]
    by_command = json.loads(command("search", "cost", "--mode=keyword", "--company", company).stdout)
    by_api = client.get("/api/v1/documents/search", params={"q": "cost", "mode": "keyword", "company": company})
    assert [[hit["document_id"] for hit in hits] for hits in (by_command, by_api.json()["items"])] == [in_python] * 2
    assert {id[:10] for id in in_python} == {"0009900001", "0009900003"}
    assert "no company '12'" in command("search", "cost", "--mode=keyword", "--company", "12").stderr


def test_python_takes_numbers_and_lists_and_checks_its_arguments():
    assert set(queries.fundamentals([9900001, "XFOODS"], "Revenue", "annual")["cik"]) == {9900001, 9900003}
    assert queries.get_company(9900001)["ticker"] == "XCHIPS"
    assert set(queries.list_filings(form="10k, Form 4")["form"]) == {"10-K", "4"}
    assert queries.list_filings(form="S-1").is_empty()
    with pytest.raises(InputError, match="period: Input should be 'annual'"):
        queries.fundamentals("XFOODS", period="weekly")
    with pytest.raises(InputError, match="Give a company"):
        queries.fundamentals([])
    with pytest.raises(TypeError, match="ticker"):
        queries.list_filings(ticker="F")


def test_the_manuals_example_adds_a_query_with_one_function(demo_store, monkeypatch):
    monkeypatch.setitem(QUERIES, "list_holdings", None)  # so that it is removed afterwards
    [example] = re.findall(r"(?s)```python\n(@query.*?)```", MANUAL)
    imported = {each.__name__: each for each in (query, RowSchema, Dataset, CompanyFinder)}
    exec(example, imported | {"pl": pl, "Companies": Companies, "__name__": "mine"})
    manager = demo_store.query("select min(cik) from filings where form = '13F-HR'").item()
    reply = client_for(demo_store).get("/api/v1/holdings", params={"company": manager}).json()
    assert reply["total"] == len(queries.list_holdings(manager)) > 0
    assert queries.list_holdings(manager, as_of="2020-01-01").is_empty()


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import edgar_assets", {"duckdb", "pydantic", "polars"}),
        (f"import edgar_assets; edgar_assets.document_reference('{FIRST}')", {"polars", "fastapi", "tantivy"}),
        ("import edgar_assets; edgar_assets.queries.list_filings()", {"fastapi", "dagster", "lancedb", "openvino"}),
    ],
)
def test_python_loads_only_what_it_needs(demo_store, code, heavy):
    script = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(script, env=environment(demo_store.home), capture_output=True, text=True, check=True)
    assert not heavy & set(loaded.stdout.split())
