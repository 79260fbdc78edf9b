"""A cluster on loopback, from docker/dagster.yaml and the commands of docker/compose.yaml. Nodes share no folder."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import dagster as dg
import httpx
import psutil
import yaml

from tests.commands import BIN
from tests.servers import free_port, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]


class Node:
    def __init__(self, folder, environment):
        self.folder, self.process = folder, None
        for name in ("dagster", "tmp"):
            (folder / name).mkdir(parents=True)
        shutil.copy(ROOT / "docker" / "dagster.yaml", folder / "dagster")
        shutil.copy(ROOT / "workspace.yaml", folder)
        own = {"DAGSTER_HOME": folder / "dagster", "EDGAR_ASSETS_HOME": folder / "data"}
        self.environment = environment | {name: str(path) for name, path in own.items()}
        self.log = folder.with_suffix(".log")

    def start(self, command):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [BIN / command[0], *command[1:]], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )

    def kill(self):
        if self.process and self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()

    def runs_process(self, pid):
        return any(child.pid == pid for child in psutil.Process(self.process.pid).children(recursive=True))


class Cluster:
    def __init__(self, folder, postgres, redis, s3, **settings):
        self.settings = {"catalog_url": postgres.new_database(), "storage_url": s3.new_prefix(), **settings}
        self.url = f"http://127.0.0.1:{free_port()}"
        self.environment = {
            **{f"EDGAR_ASSETS_{name.upper()}": str(value) for name, value in self.settings.items()},
            "EDGAR_ASSETS_DAGSTER_URL": self.url,
            "DAGSTER_POSTGRES_URL": postgres.new_database(),
            "DAGSTER_LOGS_BUCKET": s3.bucket,
            "CELERY_BROKER_URL": redis.url,
            "CELERY_RESULT_BACKEND": redis.url,
        }
        names = ("client", "webserver", "daemon", "cpu", "gpu")
        self.nodes = [Node(folder / name, os.environ | self.environment) for name in names]
        self.client, self.webserver, self.daemon, *self.workers = self.nodes

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.kill()

    def start(self):
        self.daemon.start(SERVICES["daemon"]["command"])
        for worker in self.workers:
            self.start_worker(worker)

    def start_webserver(self):
        swaps = {"0.0.0.0": "127.0.0.1", "3000": str(httpx.URL(self.url).port)}
        self.webserver.start([swaps.get(word, word) for word in SERVICES["webserver"]["command"]])
        wait_for(lambda: httpx.get(f"{self.url}/server_info"), "the webserver", 300, httpx.TransportError, pause=1)

    def start_worker(self, worker):
        *command, queues = SERVICES["worker"]["command"]
        queues += ",gpu" if worker.folder.name == "gpu" else ""
        worker.start([*command, queues, "--hostname", worker.folder.name, "--loglevel", "info"])

    def instance(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)
        return dg.DagsterInstance.from_config(str(self.client.folder / "dagster"))
