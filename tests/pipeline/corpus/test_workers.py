import pytest

from edgar_assets.errors import StoreError
from edgar_assets.pipeline.workers import JOBS_PER_WORKER, Workers
from edgar_assets.settings import Settings
from tests.pipeline.corpus.misbehaving import job


def test_a_job_that_misbehaves_is_set_aside_with_the_reason():
    with Workers(job, Settings(workers=2, filing_timeout_seconds=3, filing_memory_mb=1024)) as workers:
        outcomes = dict(workers.map(["hang", "crash", "eat", "bug", "fine"]))
    assert "more than 3 s" in str(outcomes["hang"])
    assert "crashed" in str(outcomes["crash"])
    assert "1024 MB" in str(outcomes["eat"])
    assert "KeyError" in str(outcomes["bug"])
    assert isinstance(outcomes["fine"], int)


def test_an_outage_stops_the_stage_rather_than_failing_each_filing():
    with Workers(job, Settings(workers=1)) as workers, pytest.raises(StoreError, match="S3 is away"):
        list(workers.map(["outage"]))


def test_workers_are_recycled():
    with Workers(job, Settings(workers=1)) as workers:
        assert len({pid for _, pid in workers.map(["fine"] * (JOBS_PER_WORKER + 1))}) == 2
