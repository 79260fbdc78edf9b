import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor


def test_concurrent_edits_of_state_lose_no_update(any_store):
    def add(_):
        with any_store.state.edit("counter") as counter:
            counter["n"] = counter.get("n", 0) + 1

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, range(40)))
    assert any_store.state.get("counter") == {"n": 40}


def test_the_first_cached_value_stays(any_store):
    any_store.cache.put("replies", {"a": {"n": 1}})
    any_store.cache.put("replies", {"a": {"n": 2}, "b": [3]})
    assert any_store.cache.get("replies", ["a", "b", "c"]) == {"a": {"n": 1}, "b": [3]}


def test_one_holder_at_a_time(any_store):
    inside = []

    def work(name):
        with any_store.leases.hold("work"):
            inside.append(name)
            time.sleep(0.05)
            return inside.pop(), len(inside)

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(work, "abc")) == [("a", 0), ("b", 0), ("c", 0)]


def test_the_lease_of_a_dead_process_is_free_at_once(store):
    process = subprocess.Popen(["sleep", "60"])
    with store.state.edit("lease:work") as lease:
        lease.update(token="other", host=socket.gethostname(), pid=process.pid, expires=time.time() + 600)
    assert store.leases.is_held("work")
    process.kill()
    process.wait()
    assert not store.leases.is_held("work")
