"""`edgar-assets ui` on a free port, driven through GraphQL with the requests that its pages send."""

import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import psutil

from tests.commands import BIN, environment
from tests.servers import free_port, wait_for

# The daemon looks at a backfill twice a minute, and a backfill of everything takes a dozen looks.
_BRISK_DAEMON = """
import sys
if "dagster._daemon" in sys.orig_argv:
    from dagster._daemon import controller
    controller.DEFAULT_DAEMON_INTERVAL_SECONDS = 1
"""
_ASSETS = "{ assetNodes { assetKey { path } isMaterializable } }"
_LAUNCH = """
    mutation ($backfillParams: LaunchBackfillParams!) {
        launchPartitionBackfill(backfillParams: $backfillParams) {
            ... on LaunchBackfillSuccess { backfillId }
            ... on PythonError { message }
        }
    }
"""
_STATUS = "query ($id: String!) { partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"


@dataclass
class Ui:
    address: str

    def ask(self, query, **variables):
        reply = httpx.post(f"{self.address}/graphql", json={"query": query, "variables": variables}, timeout=60).json()
        assert "errors" not in reply, reply
        return reply["data"]

    def assets(self):
        return [node["assetKey"]["path"][0] for node in self.ask(_ASSETS)["assetNodes"] if node["isMaterializable"]]

    def materialize_all(self, shards, config):
        """Returns the backfill's id."""
        selection = [{"path": [name]} for name in self.assets()]
        asked = {"assetSelection": selection, "partitionNames": shards, "fromFailure": False, "runConfigData": config}
        launched = self.ask(_LAUNCH, backfillParams=asked)["launchPartitionBackfill"]
        assert "backfillId" in launched, launched
        return launched["backfillId"]

    def outcome(self, backfill_id):
        def ended():
            status = self.ask(_STATUS, id=backfill_id)["partitionBackfillOrError"]["status"]
            return status != "REQUESTED" and status

        return wait_for(ended, "the backfill", seconds=700, pause=2)


@contextmanager
def running_ui(home, folder, **settings):
    (folder / "sitecustomize.py").write_text(_BRISK_DAEMON)
    ui, variables = Ui(f"http://127.0.0.1:{(port := free_port())}"), environment(home, **settings)
    command = [BIN / "edgar-assets", "ui", "--port", str(port)]
    with (folder / "ui.log").open("w") as log:
        process = subprocess.Popen(
            command, env=variables | {"PYTHONPATH": str(folder)}, cwd=folder, stdout=log, stderr=log
        )
    try:
        wait_for(ui.assets, "the UI", seconds=180, ignoring=httpx.TransportError, pause=1)
        yield ui
    finally:
        for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()
