import itertools
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edgar_assets.errors import RunError
from edgar_assets.settings import Settings
from edgar_assets.sources import budget as budget_module
from edgar_assets.sources.budget import RateLimitStore, RequestBudget, file_store
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store
from tests.pipeline.acquisition.conftest import AGENT

CLIENT = """
import sys
from concurrent.futures import ThreadPoolExecutor
from edgar_assets.settings import Settings
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store

home, address, agent = sys.argv[1:]
with Store(Settings(home=home, sec_url=address, user_agent=agent), create=True) as store, Sec(store) as sec:
    print(flush=True)
    input()
    list(ThreadPoolExecutor(7).map(lambda _: sec.get("/page", bytes), range(7)))
"""


def test_four_processes_with_two_data_folders_share_one_budget(edgar, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    edgar.files["/page"] = b"text"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    commands = ([sys.executable, "-c", CLIENT, tmp_path / home, edgar.address, AGENT] for home in "aabb")
    clients = [subprocess.Popen(command, **pipes) for command in commands]
    for client in clients:
        client.stdout.readline()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda client: client.communicate(b"\n", timeout=120), clients))
    assert len(edgar.hits) == 28
    assert edgar.peak() <= 8


def test_the_limit_holds_where_requests_arrive_however_long_each_takes_to_get_there(store, edgar):
    delays = itertools.chain([0, 0.4, 0.3], itertools.repeat(0))
    edgar.transit = lambda: next(delays)
    edgar.files["/page"] = b"text"
    with Sec(store) as sec, ThreadPoolExecutor(12) as threads:
        list(threads.map(lambda _: sec.get("/page", bytes, live=True), range(20)))
    assert edgar.peak() <= 8


def test_a_steady_latency_does_not_lengthen_a_slot(tmp_path):
    limits = file_store(tmp_path / "budget.json")
    budget = RequestBudget([limits])
    budget.mark_answered(token := budget.acquire(), 0.4)
    with limits.edit() as state:
        assert state["slots"][token] <= time.time() + 1 - 0.4 + budget_module.ROUND_TRIP_MARGIN


def test_machines_that_share_only_a_catalog_share_its_slots(store, tmp_path):
    shared = RateLimitStore(lambda: store.state.edit("budget"))
    one, other = (RequestBudget([file_store(tmp_path / f"{name}.json"), shared]) for name in "ab")
    tokens = [one.acquire(live=True) for _ in range(8)]
    with ThreadPoolExecutor(1) as thread:
        ninth = thread.submit(lambda: (other.acquire(live=True), time.time()))
        time.sleep(0.2)
        released = time.time()
        one.mark_answered(tokens[0], 0.05)
        assert ninth.result()[1] >= released + 1


def test_a_live_request_goes_before_a_waiting_backfill(tmp_path):
    backfill, live = (RequestBudget([file_store(tmp_path / "budget.json")]) for _ in range(2))
    backfill.cool_down(0.5)
    order = []
    waiting = threading.Thread(target=lambda: (backfill.acquire(), order.append("backfill")))
    waiting.start()
    live.acquire(live=True)
    order.append("live")
    waiting.join()
    assert order == ["live", "backfill"]


def test_stopping_does_not_wait_out_a_cool_down(tmp_path):
    budget = RequestBudget([file_store(tmp_path / "budget.json")])
    budget.cool_down(600)
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(budget.acquire)
        with budget.cancel_waits(), pytest.raises(RunError):
            waiting.result(timeout=10)


def test_a_cool_down_reaches_another_machine_through_postgresql(tmp_path, postgres_url, monkeypatch):
    with Store(Settings(home=tmp_path / "data", catalog_url=postgres_url), create=True) as store:
        machines = []
        for name in "ab":
            (cache := tmp_path / name).mkdir()
            monkeypatch.setattr(budget_module, "user_cache_path", lambda *_, cache=cache, **__: cache)
            machines.append(RequestBudget.for_store(store, "http://127.0.0.1:9"))
        started = time.time()
        machines[0].cool_down(0.6)
        machines[1].acquire()
        assert time.time() - started >= 0.5
