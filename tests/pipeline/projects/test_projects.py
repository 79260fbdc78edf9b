"""From filings to projects, their graph, marts and commands, with the rules backend."""

import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from edgar_assets.cli import main
from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.numbers.marts.build import ProjectMartBuilder
from edgar_assets.pipeline.projects import candidates, filing_builder
from edgar_assets.pipeline.projects.companies import ProjectBuilder
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables.projects import RELATIONS
from tests.pipeline.projects.project_filings import build, configured, file

ULMSBY = {"cik": 9900002, "name": "ULMSBY CELLS CORPORATION"}
FILINGS = [
    ("20220301", "We plan to build the Vega plant at an estimated cost of $100 million. It will open in 2023.", {}),
    ("20220601", "We are building a battery plant in Reno, Nevada, in partnership with Ulmsby Cells Corp.", {}),
    ("20220901", "We plan to build a new battery factory in Tulsa, Oklahoma with our partner Korvath & Sons.", ULMSBY),
    ("20230301", "The Vega plant in Reno, Nevada has been delayed until 2025. Its total cost is $130 million.", {}),
    ("20250301", "In February 2025, we completed the Vega plant.", {}),
]


def load(store, filings):
    for day, text, company in filings:
        file(store, day, text, **company)
    return build(store)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("projects")), create=True) as store:
        load(store, FILINGS[::-2])  # out of order, and in two runs
        load(store, FILINGS[1::2])
        assert not ProjectMartBuilder.run(store).failures
        yield store


def rows(store, query, as_of=None):
    return store.query(query, as_of=as_of).rows()


def command(store, *arguments, status=0):
    result = CliRunner().invoke(main, ["projects", *arguments], env={"EDGAR_ASSETS_HOME": str(store.home)})
    assert result.exit_code == status, result.output
    return result


def vega(store):
    return rows(store, "select project_id from projects where name = 'Vega plant'")[0][0]


def test_one_query_goes_from_a_project_to_its_quote_chunk_filing_and_bytes(built):
    found = rows(
        built,
        """select raw_sha256, contains(c.text, quote), markdown[m.char_start + 1 : m.char_end] = quote, backend
        from projects p join project_mentions m using (project_id) join filing_chunks c using (document_id, chunk_idx)
        join documents using (document_id) join filings f on f.accession = m.accession
        where p.name = 'Vega plant' order by 1""",
    )
    assert found == [(f"sha-of-{day}", True, True, "rules") for day, _, other in FILINGS if not other]


def test_the_timeline_follows_status_cost_and_date(built):
    query = f"select year(reported_on), event, new_value from project_timeline where project_id = '{vega(built)}'"
    assert rows(built, f"{query} order by event_idx") == [
        (2022, "first_reported", "planned"),
        (2022, "cost", "100,000,000 USD"),
        (2022, "completion", "2023-12-31"),
        (2022, "status", "in_progress"),
        (2023, "status", "delayed"),
        (2023, "cost", "130,000,000 USD"),
        (2023, "completion", "2025-12-31"),
        (2025, "status", "completed"),
    ]


@pytest.mark.parametrize(("count", "as_of"), [(2, "2022-06-01"), (4, "2024-01-01")])
def test_as_of_shows_what_a_store_of_that_time_held(built, store, count, as_of):
    load(store, FILINGS[:count])
    marts = [
        each for each in RELATIONS if each.name.startswith(("projects_by", "project_co", "project_d", "project_o"))
    ]
    for relation in set(RELATIONS).difference(marts):
        query = f"select columns(lambda c: c <> 'vector') from {relation.name} order by all"
        assert rows(built, query, as_of) == rows(store, query), relation.name


@pytest.mark.parametrize("as_of", ["2022-06-01", "2023-03-01", None])
def test_the_marts_agree_with_the_projects_of_their_time(built, as_of):
    totals = (
        "select region, count(*), count_if(status = 'delayed'), sum(amount_usd) from projects group by 1 order by 1"
    )
    assert rows(built, "select region, projects, delayed, amount_usd from projects_by_place order by 1", as_of) == rows(
        built, totals, as_of
    )
    is_late = as_of != "2022-06-01"
    assert rows(built, "select round(growth, 2) from project_cost_growth", as_of) == [(0.3,)] * is_late
    assert rows(built, "select days_late > 365 from project_delays", as_of) == [(True,)] * is_late


def test_a_partner_becomes_a_company_once_its_name_is_known_to_be_one(built):
    query = "select target_id from kg_edges where relation = 'has_partner' order by 1"
    assert rows(built, query, "2022-08-01") == [("partner:ulmsby cells",)]
    assert rows(built, query) == [("company:9900002",), ("partner:korvath and sons",)]


def test_a_name_that_two_companies_have_used_is_not_resolved(store):
    load(store, [*FILINGS[1:3], ("20220902", "Nothing.", ULMSBY | {"cik": 9900003})])
    assert rows(store, "select count(*) from kg_nodes where node_id = 'partner:ulmsby cells'") == [(1,)]


def test_the_ledger_has_every_section_and_a_rerun_does_nothing(built):
    assert rows(built, "from filing_sections anti join extracted_sections using (accession, section_idx)") == []
    assert rows(built, "select sum(mentions), count(distinct model) from extracted_sections") == [(5, 1)]
    seq = built.ledger.seq()
    assert all(not +outcome.counts for outcome in build(built))
    assert built.ledger.seq() == seq


def test_a_new_filing_embeds_only_what_is_new(store):
    load(store, FILINGS[:1])
    assert load(store, FILINGS[4:])[3].counts["embedded"] == 0
    assert rows(store, "select len(vector) from project_embeddings") == [(384,)]


def test_a_filing_that_breaks_the_gate_does_not_stop_the_rest(store, monkeypatch):
    gate = candidates._gate
    monkeypatch.setattr(candidates, "_gate", lambda job: 1 / 0 if job.unit.key.endswith("0301") else gate(job))
    outcome = load(store, FILINGS[:2])[0]
    assert (outcome.counts["failed"], rows(store, "select town from projects")) == (1, [("Reno",)])
    assert "ZeroDivisionError" in outcome.metadata["notice"]


def test_a_pool_of_workers_gives_the_same_rows(built, store, monkeypatch):
    monkeypatch.setattr(filing_builder, "FILINGS_WORTH_A_POOL", 1)
    load(configured(store, workers=2), FILINGS)
    assert rows(store, "from project_mentions order by all") == rows(built, "from project_mentions order by all")


def test_a_file_of_splits_is_honoured_and_checked(store, tmp_path):
    load(store, FILINGS)
    mentions = [row[0] for row in rows(store, "select mention_id from project_mentions order by filed_at")]
    path = tmp_path / "overrides.toml"
    store = configured(store, project_overrides_file=path)
    path.write_text(f'split = [["{mentions[4]}", "mabc"]]')
    assert "abc" in ProjectBuilder.run(store).metadata["notice"]
    assert rows(store, "select status from projects where cik = 9900001 order by 1") == [("completed",), ("delayed",)]
    path.write_text(f'merge = [["{mentions[0]}", "{mentions[2]}"]]')
    with pytest.raises(ConfigurationError, match="different companies"):
        ProjectBuilder.run(store)


@pytest.mark.parametrize(
    ("options", "towns"),
    [
        ([], ["Reno", "Tulsa"]),
        (["VEGA", "--status", "Completed"], ["Reno"]),
        (["--company", "ulmsby", "--type", "new facility", "--place", "United States"], ["Tulsa"]),
        (["--company", "0009900001", "--place", "nevada", "--status", "delayed", "--as-of", "2024-01-01"], ["Reno"]),
        (["--type", "new_facility,facility_expansion", "--slipped"], ["Reno"]),
        (["--company", "9900001, ulmsby", "-n", str(10**30)], ["Reno", "Tulsa"]),
        (["' or 1=1 --"], []),
    ],
)
def test_list(built, options, towns):
    found = json.loads(command(built, "list", "--format", "json", *options).stdout)
    assert [project["title"].split(" in ")[1].split(",")[0] for project in found] == towns


def test_show_follows_a_redirect_and_prints_the_quotes(built):
    [(old, new)] = rows(built, "select project_id, merged_into from project_redirects")
    result = command(built, "show", old)
    assert (new, f"merged into {new}" in result.stderr) == (vega(built), True)
    assert FILINGS[4][1] in result.stdout
    assert "Vega" not in command(built, "show", old, "--as-of", "2022-12-31").stdout


def test_similar(built):
    [other] = json.loads(command(built, "similar", vega(built), "--format", "json").stdout)
    assert "Tulsa" in other["title"]
    assert 0 < other["similarity"] < 1


def test_bad_arguments_get_a_sentence(built):
    assert "No project has the id" in command(built, "show", "p0", status=1).stderr
    assert "has no company" in command(built, "list", "--company", "nobody", status=1).stderr
    assert "Choose from planned" in command(built, "list", "--status", "late", status=1).stderr


def test_exports(built, tmp_path):
    command(built, "export", "--out", str(tmp_path / "graph.graphml"))
    graph = ElementTree.parse(tmp_path / "graph.graphml")
    nodes = {node.get("id") for node in graph.iterfind(".//{*}node")}
    ends = {edge.get(end) for edge in graph.iterfind(".//{*}edge") for end in ("source", "target")}
    assert nodes == ends == {row[0] for row in rows(built, "select node_id from kg_nodes")}
    command(built, "export", "timeline", "--out", str(tmp_path / "timeline.csv"))
    assert (tmp_path / "timeline.csv").read_text() == command(built, "export", "timeline").stdout != ""
    assert len(json.loads(command(built, "export", "--format", "json").stdout)) == 2
    assert len(command(built, "export", "mentions").stdout.splitlines()) == 1 + len(FILINGS)
