import time

import dagster as dg
import pytest

from edgar_assets import demo
from edgar_assets.settings import Settings
from edgar_assets.store import Store
from edgar_assets.store.tables.corpus import PARSED
from tests.cluster.cluster import Cluster
from tests.commands import edgar_assets
from tests.servers import S3, Postgres, Redis, wait_for
from tests.tables import contents


@pytest.fixture
def files(tmp_path):
    (tmp_path / "files").mkdir()
    for accession, body in demo.submissions().items():
        (tmp_path / "files" / f"{accession}.txt").write_bytes(body)
    return tmp_path / "files"


@pytest.mark.timeout(1200)
def test_a_backfill_on_two_workers_survives_faults_and_equals_one_machine(tmp_path, files, monkeypatch):
    """Its servers are its own, since it stops them."""
    with (
        Postgres() as postgres,
        Redis() as redis,
        S3() as s3,
        monkeypatch.context() as patch,
    ):
        for name, value in s3.environment.items():
            patch.setenv(name, value)
        with (
            Cluster(tmp_path, postgres, redis, s3, shards=2, workers=1, embedding_queue="gpu") as cluster,
            cluster.instance(patch) as instance,
            Store(Settings(home=tmp_path / "analyst", **cluster.settings), create=True) as store,
        ):

            def running(asset):
                """Waits for a worker to be in a run of the asset, and returns both."""

                def find():
                    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
                        lease = store.state.get(f"lease:run:{run.run_id}")
                        if lease and dg.AssetKey(asset) in (run.asset_selection or ()):
                            return next(((run, w) for w in cluster.workers if w.runs_process(lease["pid"])), None)
                    assert cluster.client.process.poll() is None, cluster.client.log.read_text()
                    return None

                return wait_for(find, f"a run of {asset}", seconds=300)

            cluster.start_webserver()
            cluster.client.start(["edgar-assets", "ingest", files])
            wait_for(lambda: "now has backfill" in cluster.client.log.read_text(), "the backfill", seconds=300)
            cluster.webserver.kill()
            wait_for(lambda: "Waiting for the cluster" in cluster.client.log.read_text(), "the notice of the outage")
            cluster.start_webserver()
            cluster.start()

            killed, worker = running("parsed_filings")
            worker.kill()
            with store.state.edit(f"lease:run:{killed.run_id}") as lease:
                lease["host"] = "another machine"  # so that only its silence can tell that it is dead
            cluster.start_worker(worker)

            running("merge")
            s3.stop()
            time.sleep(10)
            s3.start()

            _, worker = running("embeddings")
            assert worker.folder.name == "gpu"
            postgres.stop()
            postgres.start()

            assert cluster.client.process.wait(400) == 0, cluster.client.log.read_text()
            assert "✓ embeddings" in cluster.client.log.read_text()
            assert instance.get_run_by_id(killed.run_id).status == dg.DagsterRunStatus.FAILURE
            assert store.ledger.states(PARSED) == {"done": len(demo.submissions())}
            assert s3.keys("dagster-logs/")
            edgar_assets("ingest", files, home=tmp_path / "laptop", catalog_url="", storage_url="", shards=8)
            with Store(Settings(home=tmp_path / "laptop", catalog_url=None, storage_url=None)) as laptop:
                assert contents(store) == contents(laptop)
