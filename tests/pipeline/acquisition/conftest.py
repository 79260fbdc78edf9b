"""These tests span sources, pipeline, defs and cli, and share a store that points at the EDGAR stand-in."""

import pytest

from edgar_assets.settings import Settings
from edgar_assets.sources import budget
from edgar_assets.sources.sec import RetryPolicy, Sec
from tests.stand_ins.edgar import serving

AGENT = "edgar-assets tests tests@example.com"
BRISK = RetryPolicy(backoff=0.01, timeout=5, after_throttle=0.5, after_unavailable=0.3)


@pytest.fixture
def edgar():
    with serving() as edgar:
        yield edgar


@pytest.fixture
def settings(tmp_path, edgar, monkeypatch):
    monkeypatch.setattr(budget, "user_cache_path", lambda *_, **__: tmp_path)
    return Settings(home=tmp_path / "data", user_agent=AGENT, workers=1, **edgar.settings)


@pytest.fixture
def sec(store, monkeypatch):
    """A client with the rate limit lifted, since only the budget's own tests are about that."""
    monkeypatch.setattr(budget, "REQUESTS_PER_SECOND", 10_000)
    monkeypatch.setattr(budget, "SPACING", 0.001)
    with Sec(store, retries=BRISK) as sec:
        yield sec
