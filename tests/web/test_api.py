import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from edgar_assets import demo
from edgar_assets.dataset import Dataset, ResultCache
from edgar_assets.exports.backup import write_backup
from edgar_assets.exports.restore import restore_backup
from edgar_assets.queries.graph import load_graph
from edgar_assets.store.tables.enrichment import FRED_NOTICE
from tests.semantic.samples import submission
from tests.web import samples

FIRST = "0009900001-22-000001"


def items(client, path, **parameters):
    reply = client.get(f"/api/v1/{path}", params=parameters)
    assert reply.status_code == 200, reply.text
    return reply.json()["items"]


def test_search_reference_and_contents_lead_into_each_other(client):
    [hit] = items(client, "documents/search", q='"lithography tools"', exhibit="EX-99.1")
    assert "lithography tools" in client.get(hit["backlink_url"]).text.partition('id="passage"')[2][:500]
    reference = client.get("/api/v1/documents/reference", params={"id": hit["accession"]}).json()
    assert hit["filing_id"] == reference["filing_id"]
    assert hit["document_id"] in [file["document_id"] for file in reference["documents"]]
    markdown = client.get("/api/v1/documents/contents", params={"id": hit["document_id"]}).json()["markdown"]
    assert hit["snippet"] in markdown[hit["char_start"] : hit["char_end"]]
    assert not items(client, "documents/search", q='"lithography tools"', as_of="2023-09-11")


@pytest.mark.parametrize("path", ["filings?", "filings?company=XPOWER", "projects?", "factors?factor=ai"])
def test_pages_add_up_to_the_whole_list(client, path):
    rows, offset = [], 0
    while offset is not None:
        page = client.get(f"/api/v1/{path}&limit=7&offset={offset}").json()
        rows, offset = rows + page["items"], page["next_offset"]
    assert rows == client.get(f"/api/v1/{path}&limit=1000").json()["items"]
    assert len(rows) == page["total"] > 0


def test_pages_of_a_search_never_overlap(client):
    pages = [client.get(f"/api/v1/documents/search?q=cost&limit=9&offset={offset}").json() for offset in (0, 9, 18)]
    hits = [hit for page in pages for hit in page["items"]]
    assert [page["next_offset"] for page in pages] == [9, 18, 27]
    assert hits == items(client, "documents/search", q="cost", limit=27)
    assert len({(hit["document_id"], hit["chunk_idx"]) for hit in hits}) == 27


@pytest.mark.parametrize("key", ["XFOODS", "xfoods", "9900003", "0009900003", "brindlewick foods"])
def test_a_company_is_found_however_it_is_written(client, key):
    assert client.get(f"/api/v1/companies/{key}").json()["cik"] == 9900003


def test_as_of_gives_a_figure_before_its_restatement(client):
    def revenue(**clock):
        rows = items(client, "fundamentals", company="XFOODS", metric="revenue", period="annual", **clock)
        return {row["period_end"]: row["value"] for row in rows}

    assert revenue()["2023-06-30"] == 1_723_400_000
    assert revenue(as_of="2024-06-01")["2023-06-30"] == 1_741_800_000
    assert "2024-06-30" not in revenue(as_of="2024-06-01")


@pytest.mark.parametrize("path", ["companies", "filings", "factors", "projects", "metrics", "fundamentals"])
def test_nothing_is_known_before_the_first_filing(client, path):
    assert items(client, path, company="XCHIPS")
    assert not items(client, path, company="XCHIPS", as_of="2020-01-01")


def test_a_metric_that_a_company_lacks_gives_no_rows_and_no_error(client):
    early = {"company": "XCHIPS", "as_of": "2022-12-31"}
    later, then = (
        {row["metric"] for row in items(client, "metrics", limit=1000, **each)}
        for each in ({"company": "XCHIPS"}, early)
    )
    assert then
    assert items(client, "metrics", metric=min(later - then), **early) == []


def test_a_project_has_its_timeline_quotes_and_graph(client):
    [listed] = items(client, "projects", q="red mesa", status="cancelled", company="XPOWER")
    project = client.get(f"/api/v1/projects/{listed['project_id']}").json()
    assert list(dict.fromkeys(event["status"] for event in project["timeline"])) == ["planned", "delayed", "cancelled"]
    assert {event["mention_id"] for event in project["timeline"]} <= {each["mention_id"] for each in project["quotes"]}
    edges = items(client, "graph", node=f"project:{listed['project_id']}")
    assert any("Woodward" in edge["target"]["label"] for edge in edges)


def test_series_have_revisions_and_the_notice(hostile_store, client_for):
    client = client_for(hostile_store)
    assert client.get("/api/v1/series").json()["notice"] == FRED_NOTICE
    assert [row["value"] for row in items(client, "observations", series_id="private")] == [3, 2]
    assert [row["value"] for row in items(client, "observations", series_id="PRIVATE", as_of="2024-03-01")] == [1]


def test_new_data_shows_with_no_restart(store, client_for):
    client = client_for(store)
    assert items(client, "companies") == []
    samples.ingest(store, [demo.submissions()[FIRST]])
    assert [company["cik"] for company in items(client, "companies")] == [9900001]
    assert len(items(client, "filings", company=9900001)) == 1
    backup = write_backup(store).path
    samples.ingest(store, [demo.submissions()["0009900001-22-000002"]])
    assert len(items(client, "filings", company=9900001)) == 2
    restore_backup(backup, store.settings, replace=True)
    assert len(items(client, "filings", company=9900001)) == 1


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("companies?as_of=2024-13-01", 400, "'2024-13-01' is not a date"),
        ("companies?limit=0", 422, "limit: Input should be greater"),
        ("companies/XCHIP", 404, "Did you mean Quillfeather Semiconductor Corp (XCHIPS, 9900001)?"),
        ("companies/12", 404, "no company '12'"),
        ("companies/XCHIPS?as_of=2020-01-01", 404, "as of 2020-01-01"),
        ("fundamentals", 422, "company: Field required"),
        ("fundamentals?company=XCHIPS&metric=revenu", 400, "Did you mean revenue"),
        ("fundamentals?company=XCHIPS&period=weekly", 422, "period: Input should be 'annual'"),
        ("factors?factor=climate", 400, "energy_transition"),
        ("projects?status=late", 400, "delayed"),
        ("projects/p123", 404, "No project has the id 'p123'"),
        ("graph?node=place:nowhere", 404, "no node"),
        ("observations?series_id=NONE", 404, "no series 'NONE'"),
        (f"documents/contents?id={FIRST}", 400, "is a filing, not a document"),
        ("documents/reference?id=0000000000-00-000000", 404, "no filing"),
        ("documents/search?q=a&from_date=yesterday", 400, "'yesterday' is not a date"),
        ("sql?query=select 1", 404, "Nothing is at this address"),
    ],
)
def test_bad_input_gets_a_4xx_that_names_the_cause(client, path, status, cause):
    reply = client.get(f"/api/v1/{path}")
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text


def test_the_docs_are_also_where_fastapi_puts_them(client):
    assert client.get("/docs").text == client.get("/api").text
    assert client.get("/openapi.json").json() == client.get("/api/v1/openapi.json").json()


def test_the_graph_is_that_of_the_views_at_each_moment(client, demo_store):
    counts = []
    for clock in ({}, {"as_of": "2022-12-31"}):
        stated = demo_store.query("from kg_edges where source_id = 'company:9900002'", **clock)
        edges = items(client, "graph", node="company:9900002", **clock)
        assert {edge["target_id"] for edge in edges} == set(stated["target_id"])
        counts.append(len(edges))
    assert counts[0] > counts[1] > 0


def test_every_reading_call_takes_as_of(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    calls = [methods["get"] for methods in paths.values() if "get" in methods and "security" not in methods["get"]]
    assert len(calls) > 10
    assert all("as_of" in [parameter["name"] for parameter in call["parameters"]] for call in calls)


def test_schemathesis_finds_no_server_error_and_no_reply_off_its_schema(app_url, client):
    checks = [schemathesis.checks.not_a_server_error, schemathesis.checks.response_schema_conformance]
    project = items(client, "projects")[0]["project_id"]
    real = {"company": "XCHIPS", "id": f"{FIRST}|0", "q": "cost", "project_id": project, "node": f"project:{project}"}
    for found in schemathesis.openapi.from_url(f"{app_url}/api/v1/openapi.json").get_all_operations():
        operation = found.ok()
        path = {each.name: real[each.name] for each in operation.path_parameters}
        query = {each.name: real[each.name] for each in operation.query if each.is_required and each.name in real}
        operation.Case(path_parameters=path, query=query).call_and_validate(checks=checks)

        @settings(max_examples=12, phases=[Phase.generate])
        @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode))
        def fuzz(case):
            case.call_and_validate(checks=checks)

        fuzz()


def test_the_graph_is_read_again_only_when_a_filing_could_change_it(store):
    cache, graphs = ResultCache(), []
    for cik, serial in [(1, 1), (1, 2), (2, 1)]:
        samples.ingest(store, [submission(cik, serial, {"1": ["We make soup."]})])
        graphs.append(load_graph(Dataset(store, cache=cache)))
    assert graphs[0] is graphs[1]
    assert graphs[1] is not graphs[2]


@pytest.mark.parametrize("as_of", ["2022-06-01", "2030-01-01"])
def test_the_company_list_knows_todays_ticker_at_any_time(client, as_of):
    assert [company["cik"] for company in items(client, "companies", q="xchips", as_of=as_of)] == [9900001]
