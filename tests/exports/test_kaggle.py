import io
from functools import partial

import polars as pl
import pytest

from edgar_assets.demo.loopback import Reply
from edgar_assets.errors import InputError, SourceError
from edgar_assets.exports.kaggle import publish_snapshot
from edgar_assets.settings import Settings
from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import FETCH_OUTCOMES, PARSE_OUTCOMES, PARSED, RAW
from tests.commands import edgar_assets
from tests.exports.samples import add_filings, add_fred
from tests.stand_ins.fred import KEY
from tests.stand_ins.kaggle import QUICK_RETRIES, TOKEN, kaggle, reply  # noqa: F401

SLUG = "someone/filings"


@pytest.fixture
def remote(kaggle):  # noqa: F811
    return kaggle


@pytest.fixture
def settings(tmp_path, remote):
    return Settings(home=tmp_path / "data")


@pytest.fixture
def publish(store):
    add_filings(store, "a")
    return partial(publish_snapshot, store, SLUG, tables=["filings"], retries=QUICK_RETRIES)


def test_a_new_dataset_is_private_and_a_second_publish_uploads_nothing(publish, remote):
    assert publish().version == 1
    dataset = remote.datasets[SLUG]
    assert dataset.is_private
    assert dataset.versions[0].polls_left < 0
    assert set(dataset.versions[0].files) == {
        "filings.parquet",
        "MANIFEST.json",
        "ATTRIBUTION.md",
        "data_dictionary.md",
    }
    remote.calls.clear()
    again = publish()
    assert (again.version, again.changes) == (1, [])
    assert set(remote.calls) == {"GetDataset", "GetDatasetStatus", "DownloadDataset", "get"}


def test_the_notes_are_the_difference_and_a_dry_run_uploads_nothing(publish, remote, store):
    assert publish(dry_run=True).changes == ["First version: 1 rows in 1 table"]
    assert not remote.blobs
    publish()
    add_filings(store, "b")
    assert publish(tables=["filings", "documents"]).version == 2
    assert remote.datasets[SLUG].versions[1].notes.splitlines() == [
        "data_dictionary.md: changed",
        "documents.parquet: added, 0 rows",
        "filings.parquet: 1 → 2 rows",
    ]


@pytest.mark.parametrize(
    ("call", "fault", "problem"),
    [
        ("CreateDataset", reply({"status": "error", "error": "Quota exceeded"}), "refused the upload: Quota exceeded"),
        ("CreateDataset", reply({"code": 400, "message": "Bad title"}), "answered 400: Bad title"),
        ("StartBlobUpload", reply({"code": 400, "message": "Too large"}), "answered 400: Too large"),
        ("put", Reply(status=400), "answered 400"),
    ],
)
def test_a_failure_is_an_error_and_the_next_publish_makes_up_for_it(publish, remote, call, fault, problem):
    remote.faults[call] = [fault]
    with pytest.raises(SourceError, match=problem):
        publish()
    assert publish().changes


def test_a_version_that_kaggle_fails_to_process_is_sent_again(publish, remote):
    remote.outcome = "FAILED"
    with pytest.raises(SourceError, match="failed to process version 1"):
        publish()
    remote.outcome = "READY"
    assert publish().version == 2


def test_another_dataset_or_a_bad_name_is_refused(publish, remote, store):
    remote.release(SLUG, {"theirs.csv": "a,b"})
    with pytest.raises(InputError, match="some other dataset"):
        publish()
    for slug, problem in [("filings", "owner/name"), ("someone/sec", "6 to 50 characters")]:
        with pytest.raises(InputError, match=problem):
            publish_snapshot(store, slug)
    assert not remote.blobs


def test_nothing_private_is_in_a_snapshot_or_an_upload(store, remote, tmp_path, monkeypatch):
    contact, openai_key = "planted@example.com", "sk-planted-key"
    secrets = [KEY, TOKEN, openai_key, contact, str(tmp_path), "UNCLEARED", "31337.25"]
    monkeypatch.setenv("FRED_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", openai_key)
    add_filings(store, "a")
    add_fred(store, {"OPEN": "1.5", "UNCLEARED": "31337.25"})
    failure = {"accession": "b", "status": "failed", "reason": " ".join(secrets), "origin": str(tmp_path)}
    for stage, table in [(RAW, FETCH_OUTCOMES), (PARSED, PARSE_OUTCOMES)]:
        store.commit(stage, [Unit("b", state="failed", reason=failure["reason"])], {table: table.from_dicts([failure])})
    where = {"home": store.home, "user_agent": f"Someone {contact}", "fred_cleared_series": "OPEN"}
    edgar_assets("snapshot", "--csv", "--out", tmp_path / "out", **where)
    assert "(private)" in edgar_assets("kaggle", "publish", "--dataset", SLUG, "--csv", **where).stdout

    uploaded = remote.datasets[SLUG].versions[0].files
    assert uploaded == {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    decoded = [pl.read_parquet(io.BytesIO(body)).rows() for name, body in uploaded.items() if ".parquet" in name]
    everything = repr((uploaded, decoded, remote.datasets[SLUG].description, remote.datasets[SLUG].title))
    assert "OPEN" in everything
    assert [secret for secret in secrets if secret in everything] == []
