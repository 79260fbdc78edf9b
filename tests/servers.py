"""Real PostgreSQL, Redis and SeaweedFS (S3) servers on loopback."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import boto3
import pytest
import s3fs
import sqlalchemy as sa
from botocore.exceptions import BotoCoreError, ClientError


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on the PATH; .ci/run installs it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=120, ignoring=(), pause=0.1):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except ignoring:
            pass
        time.sleep(pause)
    raise TimeoutError(f"gave up waiting for {what}")


class Server:
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="edgar-assets-server-"))
        self.port = free_port()

    def __enter__(self):
        try:
            self.start()
        except TimeoutError:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(),
                stdout=log,
                stderr=log,
                cwd=self.folder,
                user=self.user,
                env=os.environ | self.environment,
            )
        starting = (OSError, BotoCoreError, ClientError, sa.exc.OperationalError)
        wait_for(self.is_ready, f"the server that logs to {self.folder}", seconds=60, ignoring=starting)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @property
    def environment(self):
        return {}

    def is_ready(self):
        with socket.create_connection(("127.0.0.1", self.port)):
            return True


class Redis(Server):
    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # an immediate shutdown, which the next start has to recover from

    def __init__(self):
        initdb = program("initdb")
        super().__init__()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.user = pwd.getpwnam("nobody").pw_uid
            os.chown(self.folder, self.user, -1)
        command = [initdb, "--no-sync", "--auth=trust", "--username=edgar", "--encoding=UTF8", "--no-locale", "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off", "-c", "max_connections=200"]
        return [program("postgres"), "-D", "data", *options]

    def is_ready(self):
        return self._execute("select 1")

    def new_database(self):
        name = f"test_{uuid4().hex}"
        self._execute(f"create database {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql+psycopg2://edgar@127.0.0.1:{self.port}/{database}"

    def _execute(self, statement):
        with sa.create_engine(
            self._url("postgres"), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool
        ).connect() as db:
            return db.execute(sa.text(statement))


class S3(Server):
    bucket = "edgar"

    def __init__(self):
        program("weed")
        super().__init__()
        services = ("master", "volume", "filer")
        self.ports = {f"{name}.port{kind}": free_port() for name in services for kind in ("", ".grpc")}
        self.ports |= {"s3.port": self.port, "s3.port.grpc": free_port()}
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self):
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"]
        options += ["-dir=.", "-volume.max=100", "-master.volumeSizeLimitMB=256", "-master.electionTimeout=1s"]
        return [program("weed"), "server", *options, *(f"-{name}={port}" for name, port in self.ports.items())]

    def __exit__(self, *_):
        super().__exit__()
        s3fs.S3FileSystem.clear_instance_cache()

    def is_ready(self):
        s3fs.S3FileSystem.clear_instance_cache()  # a cached client keeps the address of an earlier server
        Server.is_ready(self)
        if not self._client().list_buckets()["Buckets"]:
            self._client().create_bucket(Bucket=self.bucket)
        return self._client().put_object(Bucket=self.bucket, Key="ready", Body=b"ready" * 1000)

    def keys(self, prefix):
        return [each["Key"] for each in self._client().list_objects_v2(Bucket=self.bucket, Prefix=prefix)["Contents"]]

    def _client(self):
        keys = {name.lower(): value for name, value in self.environment.items() if "KEY" in name}
        return boto3.client("s3", endpoint_url=self.url, region_name="us-east-1", **keys)

    @property
    def environment(self):
        keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
        return {"AWS_ENDPOINT_URL": self.url, **keys}

    def new_prefix(self):
        return f"s3://{self.bucket}/{uuid4().hex}"
