import pytest
from selectolax.lexbor import LexborHTMLParser

from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.web import samples


def read(client, path, status=200):
    reply = client.get(path)
    assert reply.status_code == status, reply.text
    return LexborHTMLParser(reply.text)


@pytest.mark.parametrize("path", ["/", "/search", "/search?q=x", "/companies", "/filings", "/projects", "/macro"])
def test_an_empty_dataset_says_what_to_run(store, client_for, path):
    assert "edgar-assets run" in read(client_for(store), path).css_first(".empty code").text()


def test_every_linked_figure_is_found_in_its_filing(client):
    links = read(client, "/companies/XFOODS").css(".annual td:nth-child(2) a[href*=figure]")
    assert len(links) > 20
    for link in links:
        printed = read(client, link.attributes["href"]).css_first("#passage").text()
        shown, found = (float(text.strip("()").replace(",", "")) for text in (link.text(), printed))
        assert found == pytest.approx(shown, abs=0.051) or found / 1000 == pytest.approx(shown, abs=0.051)


def test_a_restated_figure_is_marked_only_once_it_is_known(client):
    figure = read(client, "/companies/XFOODS").css_first(".annual .restated a")
    assert (figure.text(), "First reported as 1,741.8" in figure.attributes["title"]) == ("1,723.4", True)
    assert not read(client, "/companies/XFOODS?as_of=2024-06-01").css(".restated")


def test_a_real_filing_links_to_the_sec_and_an_invented_one_does_not(client, hostile_store, client_for):
    assert read(client_for(hostile_store), f"/filings/{samples.HOSTILE_REPORT}").css('a[href^="https://www.sec.gov/"]')
    assert not read(client, "/filings/0009900001-22-000001").css('a[href*="sec.gov"]')


def test_the_app_links_to_the_static_site(hostile_store, client_for):
    with Store(Settings(home=hostile_store.home, site_url="https://site.example.com")) as store:
        link = read(client_for(store), f"/companies/{samples.HOSTILE_CIK}").css_first("footer a")
    assert link.attributes["href"] == f"https://site.example.com/companies/{samples.HOSTILE_CIK}.html"


def test_a_company_with_no_cik_has_a_page(hostile_store, client_for):
    client = client_for(hostile_store)
    link = read(client, "/companies?q=here").css_first("tbody a")
    assert read(client, link.attributes["href"]).css_first("h1").text() == link.text()


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/companies/NOPE", 404, "no company 'NOPE'"),
        ("/filings/0009900001-22-000001/7", 404, "no document"),
        ("/filings/0009900001-22-000001?as_of=2020-01-01", 404, "as of 2020-01-01"),
        ("/filings/'", 404, "no filing"),
        ("/filings/%00", 400, "NUL"),
        ("/companies/XCHIPS?as_of=0001-01-01T00:00Z", 400, "not a date"),
        ("/filings?offset=-1", 422, "offset"),
        ("/search?q=x&item=%3Cb%3E", 400, "'<b>' is not an Item"),
        ("/?as_of=%3Cscript%3E", 400, "'<script>' is not a date"),
    ],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(client, path, status, cause):
    assert cause in read(client, path, status).css_first("[role=alert]").text()


def test_the_api_reference_lists_every_call(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    assert [call.text().split()[1] for call in read(client, "/api").css(".call summary code")] == list(paths)
