import re
import subprocess

import httpx
import pytest

from edgar_assets import demo
from edgar_assets.demo.loopback import from_files, listening
from edgar_assets.demo.sec_files import sec_files
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from tests.commands import BIN, edgar_assets, environment
from tests.servers import wait_for
from tests.web import samples

STAFF = {"Authorization": "Bearer letmein"}
REFRESH = "/api/v1/companies/9900001/refresh"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("[::1]:8000", 200), ("LOCALHOST", 200), ("example.com", 400), ("localhost.test", 400)],
)
def test_the_host_header_is_checked(client, host, status):
    reply = client.get("/api/v1/companies", headers={"Host": host})
    assert reply.status_code == status
    assert ("ALLOWED_HOSTS" in reply.text) == (status == 400)


def test_an_allowed_host_may_name_its_port(store, client_for):
    with Store(Settings(home=store.home, allowed_hosts="a.example, b.example:8443")) as named:
        client = client_for(named)
        hosts = ("a.example:1", "b.example:8443", "b.example:1", "localhost")
        assert [client.get("/api", headers={"Host": host}).status_code for host in hosts] == [200, 200, 400, 400]


@pytest.mark.parametrize("path", ["/", "/missing", "/api/v1/companies", "/static/site.js", "/projects.csv"])
def test_every_reply_carries_the_content_policy(client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_refresh_is_off_without_a_token(client):
    reply = client.post(REFRESH, headers=STAFF)
    assert (reply.status_code, "STAFF_TOKEN" in reply.text) == (403, True)
    assert "Staff token" not in client.get("/companies/XCHIPS").text


def test_refresh_needs_the_token_and_refuses_the_demo(demo_store, client_for):
    with Store(Settings(home=demo_store.home, staff_token="letmein")) as store:
        client = client_for(store)
        for headers in ({}, {"Authorization": "Bearer guess"}, {"Authorization": "Bearer é".encode()}):
            assert client.post(REFRESH, headers=headers).status_code == 401
        assert client.get("/api/v1/refresh").status_code == 401
        assert client.post("/api/v1/companies/--universe=all/refresh", headers=STAFF).status_code == 404
        assert "invented demo" in client.post(REFRESH, headers=STAFF).text
        assert "letmein" not in client.get("/companies/XCHIPS").text


def test_a_served_app_launches_a_refresh_and_shows_its_filings(store):
    samples.ingest(store, [demo.submissions()["0009900001-22-000001"]])
    scope = {"tickers": ["XPOWER"], "forms": ["4"], "since": "2024-01-01", "skip": ["embeddings", "projects"]}
    with store.state.edit("scope") as saved:
        saved.update(scope)
    with listening(from_files(sec_files())) as sec:
        given = {"sec_url": sec, "sec_data_url": sec, "user_agent": "tests tests@example.com", "staff_token": "letmein"}
        command = [BIN / "edgar-assets", "serve", "--port", "0"]
        with subprocess.Popen(
            command, env=environment(store.home, **given), stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())
                with httpx.Client(base_url=address[0], headers=STAFF, timeout=60, trust_env=False) as client:
                    assert client.post(REFRESH).status_code == 202
                    assert client.post(REFRESH).status_code == 409
                    wait_for(lambda: client.get("/api/v1/refresh").json()["state"] != "running", "the refresh", 300)
                    state = client.get("/api/v1/refresh").json()["state"]
                    assert state == "succeeded", (store.home / "refresh.log").read_text()
                    assert [row["form"] for row in client.get("/api/v1/filings").json()["items"]] == ["4", "8-K"]
                assert "--port" in edgar_assets("serve", "--port", address[1], home=store.home, status=1).stderr
            finally:
                server.terminate()
    assert store.state.get("scope") == scope
