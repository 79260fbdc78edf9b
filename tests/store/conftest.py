import pytest

from edgar_assets.settings import Settings
from edgar_assets.store import Store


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
