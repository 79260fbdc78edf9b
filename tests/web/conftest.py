import shutil

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.web.app import create_app
from edgar_assets.web.site import build_site
from tests.web import samples
from tests.web.samples import serving

NO_NETWORK = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def client_for():
    return lambda store: TestClient(create_app(store), base_url="http://localhost")


@pytest.fixture(scope="session")
def client(demo_store, client_for):
    return client_for(demo_store)


@pytest.fixture(scope="session")
def app_url(demo_store):
    with serving(demo_store) as address:
        yield address


@pytest.fixture(scope="session")
def site(demo_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(demo_store, folder, max_filings=1000)
    return folder


@pytest.fixture(scope="session")
def hostile_store(tmp_path_factory):
    with Store(Settings(home=tmp_path_factory.mktemp("hostile")), create=True) as store:
        samples.add_hostile_filings(store)
        samples.add_series(store)
        yield store


@pytest.fixture(scope="session")
def hostile_url(hostile_store):
    with serving(hostile_store) as address:
        yield address


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules must not inherit
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on the PATH; .ci/run installs it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *NO_NETWORK])


@pytest.fixture
def page(browser):
    """Fails the test if a page logs an error, breaks the content policy, opens a dialog or asks for another host."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
        lambda route: (problems.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert not problems
