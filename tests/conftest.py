import gc
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from edgar_assets import settings as edgar_assets_settings
from edgar_assets.settings import PREFIX, Settings
from edgar_assets.store import Store
from tests.commands import edgar_assets
from tests.servers import S3, Postgres

CORPUS = Path(os.environ.get("EDGAR_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
NOWHERE = "http://127.0.0.1:9"
QUICK_FOLDERS = {"filings", "items", "tickers", "spid", "queries", "semantic", "enrichment", "corpus", "numbers"}

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


def pytest_configure():
    """Whatever the developer has set, no test sees a real store or key, and every service is on loopback."""
    for name in list(os.environ):
        if name.startswith((PREFIX, "OPENAI_", "FRED_", "KAGGLE_", "DAGSTER_")):
            del os.environ[name]
    for service in ("SEC", "SEC_DATA", "ISHARES", "FRED", "KAGGLE"):
        os.environ[f"{PREFIX}{service}_URL"] = NOWHERE
    os.environ |= {"OPENAI_BASE_URL": NOWHERE, "AWS_ENDPOINT_URL": NOWHERE, "AWS_EC2_METADATA_DISABLED": "true"}
    gc.set_threshold(100_000)  # as the command does; Dagster and dbt make each full collection slow
    edgar_assets_settings.FILE = Path(__file__).with_name("no-such-settings.toml")


def pytest_collection_modifyitems(items):
    """Quick files last, so that no test process is left with a long one while the others are idle."""
    items.sort(key=lambda item: item.path.parent.name in QUICK_FOLDERS)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("EDGAR_REQUIRE_ALL"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "MANIFEST.csv").exists():
        pytest.skip("needs the corpus of real filings; set EDGAR_CORPUS to its folder")
    return CORPUS


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "data", user_agent="edgar-assets tests tests@example.com")


@pytest.fixture
def store(settings):
    with Store(settings, create=True) as store:
        yield store


@pytest.fixture(params=["laptop", "cluster"])
def any_store(request, tmp_path):
    """SQLite with a folder, then PostgreSQL with S3."""
    addresses = {}
    if request.param == "cluster":
        addresses = {
            "catalog_url": request.getfixturevalue("postgres_url"),
            "storage_url": request.getfixturevalue("s3_url"),
        }
    with Store(Settings(home=tmp_path / "it's [a] home=1", **addresses), create=True) as store:
        yield store


@pytest.fixture
def small_disk(tmp_path):
    (path := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", path], capture_output=True).returncode:
        pytest.skip("needs permission to mount a small tmpfs")

    def fill(spare):
        """Leave this many bytes free, or with None all that can be."""
        with (path / "filler").open("wb", buffering=0) as filler:
            if spare is not None:
                os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(path).free - spare)

    yield SimpleNamespace(path=path, fill=fill)
    subprocess.run(["umount", "--lazy", path], check=True)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture
def s3_url(s3):
    return s3.new_prefix()


@pytest.fixture(scope="session")
def demo_store(tmp_path_factory):
    """The demo, built once by its command for all test processes. Copy the folder before changing it."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(home.with_suffix(".lock")):
        if not home.exists() and (built := os.environ.get("EDGAR_DEMO")):  # saves the build while working on one test
            shutil.copytree(built, home, symlinks=True)
        if not home.exists():
            edgar_assets("demo", home=home)
    with Store(Settings(home=home)) as store:
        yield store
