import json

import pytest
from click.testing import CliRunner

from edgar_assets.cli import main
from edgar_assets.errors import InputError, NotFoundError
from edgar_assets.queries.documents import document_contents, document_reference
from tests.commands import edgar_assets
from tests.semantic.samples import accession

FILING = accession(2, 2)


@pytest.fixture
def command(library):
    return lambda *arguments: CliRunner(env={"EDGAR_ASSETS_HOME": str(library.home)}).invoke(main, arguments)


def test_an_accession_gives_the_filing_with_every_file(library):
    filing = document_reference(f" {FILING.replace('-', '')} ", store=library)
    assert (filing.kind, filing.filing_id, filing.document_id) == ("filing", FILING, f"{FILING}|0")
    assert [(each.type, each.document_id) for each in filing.documents] == [
        ("8-K", f"{FILING}|0"),
        ("EX-99.1", f"{FILING}|1"),
    ]


def test_a_document_id_gives_one_file_and_its_parent(library):
    one = document_reference(f"{FILING}|1", store=library)
    assert (one.kind, one.filing_id, one.document.type, one.documents) == ("document", FILING, "EX-99.1", None)
    assert document_contents(one.document_id, store=library).markdown.startswith("The net sales of dumplings")


@pytest.mark.parametrize(
    ("id", "as_of", "error", "message"),
    [
        (FILING, None, InputError, rf"Its primary document is {FILING}\|0"),
        (f"{FILING}|0|0", None, InputError, "is a chunk"),
        ("x' or '1'='1", None, InputError, "not an id"),
        (f"{FILING}|7", None, NotFoundError, "no document"),
        (accession(9, 9), None, NotFoundError, "no filing"),
        (f"{FILING}|0", "2024-06-13", NotFoundError, "as of 2024-06-13"),
    ],
)
def test_contents_takes_only_the_id_of_a_known_file(library, id, as_of, error, message):
    with pytest.raises(error, match=message):
        document_contents(id, as_of=as_of, store=library)


def test_the_commands_lead_from_a_search_to_the_text(command):
    (hit,) = json.loads(command("search", "dumplings", "--exhibit", "EX-10,EX-99", "--format", "json").stdout)
    assert command("show", hit["document_id"]).stdout.strip() == hit["text"].strip()
    assert json.loads(command("show", hit["document_id"], "--format", "json").stdout)[0]["filing_id"] == FILING
    assert "EX-99.1  d2.htm" in command("show", hit["accession"]).stdout


def test_search_prints_a_citation_or_says_that_nothing_matches(command):
    lines = command("search", "dumplings", "--exhibit", "99.1").stdout.splitlines()
    assert lines[0] == " 1. Birch Foods Corp · 8-K · EX-99.1 · 2024-06-14 · page 1"
    assert lines[-1].endswith("/000000000224000002/d2.htm")
    assert command("search", '"no such words"').stderr == "Nothing matches.\n"
    assert command("search", '"no such words"', "--format", "json").stdout == "[]\n"


def test_a_keyword_search_loads_no_model_or_vectors(library, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = edgar_assets("search", "soups", "--mode=keyword", "--company=Birch Foods", home=library.home)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "Birch Foods" in result.stdout
    assert imported & {"tantivy", "lancedb", "openvino", "polars"} == {"tantivy"}


def test_a_comma_within_a_name_or_an_item_does_not_part_it(command):
    def ciks(*options):
        return {hit["cik"] for hit in json.loads(command("search", "we", "--format=json", *options).stdout)}

    assert ciks("--mode=keyword", "--company", "Alder Chips, Inc., 3") == {1, 3}
    assert ciks("--mode=keyword", "--item", "Part I, Item 2") == {3}
    assert ciks("--mode=keyword", "--item", "Part II, Item 2,Item 8.01") == {2}
