"""The Dagster instance that a command opens, and the webserver that it submits a cluster's backfill to."""

import json
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from pathlib import Path

import dagster as dg
import pytest

from edgar_assets import demo
from edgar_assets.cli.launch.backfill import check_webserver
from edgar_assets.errors import EdgarAssetsError
from tests.commands import edgar_assets, environment, sql
from tests.servers import free_port

WITH_OWN_EVENT_LOG = "2551f09"  # this release wrote Dagster's event log through a subclass
SKIP = ["--skip", "embeddings", "--skip", "projects"]
CLUSTER_INSTANCE = """
telemetry: {enabled: false}
run_launcher: {module: edgar_assets.cluster.launcher, class: ClusterLauncher, config: {broker: "memory://"}}
"""


@pytest.fixture
def filing(tmp_path):
    (path := tmp_path / "filing.txt").write_bytes(next(iter(demo.submissions().values())))
    return path


def test_an_instance_from_an_earlier_release_opens_with_its_history(tmp_path, filing):
    archive = subprocess.run(["git", "archive", WITH_OWN_EVENT_LOG], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone with commit {WITH_OWN_EVENT_LOG}")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(code := tmp_path / "code")
    assert (code / "edgar_assets" / "cli" / "launch" / "event_log.py").exists()
    home = tmp_path / "data"
    command = [sys.executable, "-m", "edgar_assets", "ingest", filing, *SKIP]
    subprocess.run(command, cwd=code, env=environment(home) | {"PYTHONPATH": str(code)}, check=True)
    settings = (home / "dagster" / "dagster.yaml").read_text()

    edgar_assets("ingest", filing, *SKIP, home=home)

    assert (home / "dagster" / "dagster.yaml").read_text() == settings
    assert sql("select count(*) as n from filings", home=home) == [{"n": 1}]
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        runs = [record.dagster_run for record in instance.get_run_records()]
        events = instance.fetch_materializations(dg.AssetKey("merge"), limit=10).records
    assert [run.is_success for run in runs] == [True, True]
    assert [event.run_id for event in events] == [run.run_id for run in runs]


@contextmanager
def answering(body):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"data": {"runsOrError": {"results": []}}}, "another Dagster instance"),
        ({"data": {"runsOrError": {"message": "The database is away."}}}, "refused the request: The database is away"),
        ({"data": None, "errors": [{"message": "No such field."}]}, "refused the request: No such field"),
        ({"detail": "Not Found"}, "is not Dagster's webserver"),
        ("<html>Sign in</html>", "is not Dagster's webserver"),
    ],
)
def test_the_wrong_webserver_is_refused(monkeypatch, body, said):
    with dg.instance_for_test() as instance, answering(body) as url:
        instance.add_run(dg.DagsterRun("job"))
        monkeypatch.setenv("EDGAR_ASSETS_DAGSTER_URL", url)
        with pytest.raises(EdgarAssetsError, match=said):
            check_webserver(instance)


@pytest.mark.parametrize(("is_set", "said"), [(False, "On a cluster, set"), (True, "does not answer at")])
def test_a_cluster_without_its_webserver_says_so_before_any_work(tmp_path, filing, is_set, said):
    (tmp_path / "data" / "dagster").mkdir(parents=True)
    (tmp_path / "data" / "dagster" / "dagster.yaml").write_text(CLUSTER_INSTANCE)
    url = f"http://127.0.0.1:{free_port()}" if is_set else ""
    (line,) = edgar_assets("ingest", filing, home=tmp_path / "data", status=1, dagster_url=url).stderr.splitlines()
    assert f"{said} EDGAR_ASSETS_DAGSTER_URL" in line
    assert sql("select count(*) as n from fetch_outcomes", home=tmp_path / "data") == [{"n": 0}]
