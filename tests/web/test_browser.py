"""The journeys, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.pipeline.stated_tickers import COVER, state
from tests.web import samples
from tests.web.samples import serving

expect.set_options(timeout=30_000)  # the first search loads the model


def shown_target(page):
    target = page.locator(":target")
    expect(target).to_be_in_viewport()
    return target


def test_from_a_search_to_the_passage_by_keyboard(page, app_url):
    page.goto(app_url)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type('"customs detentions"')
    page.keyboard.press("Enter")
    expect(page.locator(".snippet mark").first).to_contain_text("customs")
    first = page.locator(".hits h2 a").first
    for _ in range(40):
        page.keyboard.press("Tab")
        if first.evaluate("link => link === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Form 10-K")
    shown_target(page)
    expect(page.locator("mark.hit", has_text="customs detentions")).to_be_in_viewport()


def test_search_filters_narrow_the_hits(page, app_url):
    page.goto(f"{app_url}/search?q=cyberattack")
    page.get_by_label("Company").fill("xpower")
    page.get_by_label("Item").fill("1A")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url(re.compile("xpower"))
    assert set(page.locator(".hits h2 a").all_inner_texts()) == {"Tallowmere Energy Inc · 10-K"}


@pytest.fixture(params=["app", "site"])
def home(request):
    """Both front ends; the static one is opened from disk."""
    if request.param == "app":
        return request.getfixturevalue("app_url")
    return (request.getfixturevalue("site") / "index.html").as_uri()


def test_from_a_project_to_its_quote(page, home):
    page.goto(home)
    page.get_by_role("link", name="All projects").click()
    page.get_by_label("Status").select_option("delayed")
    page.get_by_label("Words").fill("sherman")
    expect(page.get_by_role("link", name="Sherman")).to_have_count(1)
    page.get_by_role("link", name="Sherman").click()
    expect(page.locator(".graph")).to_contain_text("Harrowgate")
    delay = page.locator(".timeline > .delayed").first
    expect(delay).to_contain_text(re.compile(r"\$1.2B →\s+\$1.55B"))
    quote = delay.locator("blockquote p").first.inner_text()
    delay.get_by_role("link").first.click()
    expect(shown_target(page)).to_have_text(quote)


def test_from_a_figure_to_its_filing(page, home):
    page.goto(home)
    page.get_by_role("link", name="Quillfeather Semiconductor Corp").first.click()
    expect(page.locator(".quarterly")).to_be_hidden()
    page.get_by_label("Annual", exact=True).press("ArrowRight")
    expect(page.locator(".annual")).to_be_hidden()
    page.locator(".quarterly tr", has_text="Revenue").first.get_by_role("link", name="1,249.8").click()
    expect(page.locator("h1")).to_have_text("Form 10-Q")
    expect(page.locator("tr", has_text="Net revenue").first).to_contain_text("1,249,800")
    expect(page.get_by_role("cell", name="1,249,800").first).to_be_in_viewport()
    if home.startswith("http"):
        expect(shown_target(page)).to_contain_text(re.compile("1,249[,.]8"))


def test_the_reader_has_an_outline_exhibits_and_changes(page, home):
    page.goto(home)
    page.locator("tr", has_text="Quillfeather").get_by_role("link", name="10-K").first.click()
    page.get_by_role("navigation", name="Items").get_by_role("link", name="Properties").click()
    expect(page.get_by_role("heading", name="Item 2. Properties")).to_be_in_viewport()
    page.get_by_role("link", name="What changed since last year").click()
    expect(page.locator(".added ins", has_text="New laws on artificial intelligence")).to_be_visible()
    page.goto(home)
    page.get_by_role("link", name="8-K").first.click()
    page.get_by_role("link", name="EX-99.1").click()
    expect(page.locator("article")).to_contain_text("Reports Fiscal 2024 Results")


def test_the_clock_follows_the_links(page, app_url):
    page.goto(f"{app_url}/projects")
    page.get_by_label("As of").fill("2023-01-01")
    page.get_by_label("As of").press("Enter")
    page.wait_for_url(re.compile("as_of"))
    page.get_by_role("link", name="Sherman").click()
    expect(page.locator(".tiles")).to_contain_text("$1.2B")
    page.get_by_role("link", name="Back to today").click()
    expect(page.locator(".tiles")).to_contain_text("$1.55B")


def test_a_page_of_the_past_counts_the_undated_filings(page, store):
    state(store, (1, 2020, COVER, "ACME"), (2, None, COVER, "LONE"))
    with serving(store) as address:
        page.goto(f"{address}/companies?as_of=2024-01-01")
        expect(page.get_by_text("1 filing has no filing time")).to_be_in_viewport()
        page.get_by_role("link", name="Back to today").click()
        expect(page.get_by_role("cell", name="LONE")).to_be_visible()
        expect(page.locator(".banner")).to_have_count(0)


def test_the_static_site_finds_a_company(page, site):
    page.goto((site / "companies.html").as_uri())
    page.get_by_label("Find a company").fill("brindle")
    expect(page.locator("tbody tr:visible")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Brindlewick Foods Inc")


def test_the_static_site_reads_without_scripts(browser, site):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / "companies.html").as_uri())
    expect(page.get_by_label("Find a company")).to_be_hidden()
    page.get_by_role("link", name="Brindlewick").click()
    expect(page.locator(".annual .restated").first).to_have_text("1,723.4")
    page.close()


def test_no_page_is_wider_than_a_phone(page, app_url, client):
    project = client.get("/api/v1/projects").json()["items"][0]["project_id"]
    report = client.get("/api/v1/filings?form=10-K").json()["items"][0]["accession"]
    page.set_viewport_size({"width": 360, "height": 700})
    lists = ["", "search?q=tariffs", "companies", "filings", "projects", "macro", "api"]
    for path in [*lists, "companies/XFOODS", f"projects/{project}", f"filings/{report}", f"filings/{report}/changes"]:
        page.goto(f"{app_url}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_api_reference_sends_a_call(page, app_url):
    page.goto(f"{app_url}/api")
    call = page.locator(".call", has=page.get_by_text("/api/v1/fundamentals"))
    call.locator("summary").click()
    call.get_by_label("company").fill("XFOODS")
    with page.expect_request(re.compile("v1/fundamentals")) as sent:
        page.route(re.compile("v1/fundamentals"), lambda route: route.fulfill(status=204))
        call.get_by_role("button").click()
    assert page.request.get(sent.value.url).json()["items"][0]["cik"] == 9900003


def test_the_staff_form_shows_the_servers_answer(browser, demo_store):
    with Store(Settings(home=demo_store.home, staff_token="letmein")) as store, serving(store) as address:
        page = browser.new_page()
        page.goto(f"{address}/companies/XCHIPS")
        page.get_by_text("Refresh from EDGAR").click()
        for token, answer in (("guess", "needs the staff token"), ("letmein", "invented demo")):
            page.get_by_label("Staff token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("[data-refresh] output")).to_contain_text(answer)
        page.close()


def test_a_hostile_filing_is_shown_as_text(page, hostile_url):
    page.goto(f"{hostile_url}/search?q=widget plant")
    expect(page.locator(".hits")).to_contain_text(samples.NAME)
    page.locator(".hits h2 a").first.click()
    for text in (samples.SCRIPT, samples.IMAGE, samples.LINK, "=SUM(A1:A9)"):
        expect(page.locator("article")).to_contain_text(text)
    assert page.locator("article :is(a, img, script)").count() == 0
