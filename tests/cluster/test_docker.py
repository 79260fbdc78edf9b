"""No Docker engine is needed: the files are validated, and test_cluster.py runs the same configuration and commands."""

import json
import re
import subprocess

import pytest

from tests.cluster.cluster import ROOT
from tests.servers import program

SECRETS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "S3_SECRET_KEY": "c", "EDGAR_ASSETS_USER_AGENT": "d"}


def compose(variables):
    command = [program("docker-compose"), "--env-file", "/dev/null", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT / "docker", env=variables, capture_output=True, text=True)


def test_ports_are_on_loopback_and_nodes_have_what_dagster_reads():
    services = json.loads(compose(SECRETS).stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    needed = set(re.findall(r"env: (\w+)", (ROOT / "docker" / "dagster.yaml").read_text()))
    assert all(needed <= services[name]["environment"].keys() for name in ("webserver", "daemon", "worker"))
    port = services["webserver"]["command"][-1]
    assert services["daemon"]["environment"]["EDGAR_ASSETS_DAGSTER_URL"] == f"http://webserver:{port}"


@pytest.mark.parametrize("missing", SECRETS)
def test_no_password_is_built_in(missing):
    result = compose({name: value for name, value in SECRETS.items() if name != missing})
    assert result.returncode
    assert missing in result.stderr


def test_the_image_is_built_from_files_that_exist_and_does_not_run_as_root():
    lines = [line.split() for line in (ROOT / "docker" / "Dockerfile").read_text().splitlines()]
    copies = [line[1:-1] for line in lines if line[:1] == ["COPY"] and "--from=build" not in line]
    allowed = (ROOT / "docker" / "Dockerfile.dockerignore").read_text().split()
    for source in (word for words in copies for word in words if not word.startswith("--")):
        assert (ROOT / source).exists()
        assert f"!{source}" in allowed
    assert ["USER", "edgar"] in lines
