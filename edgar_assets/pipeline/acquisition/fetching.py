"""Runs many requests side by side, so that the budget and not the SEC's latency sets the pace."""

from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from pydantic import SecretStr

from edgar_assets.errors import BadReplyError, LimitError, SourceError, ThrottledError
from edgar_assets.pipeline.progress import progress
from edgar_assets.sources.budget import RequestBudget
from edgar_assets.sources.sec import Sec
from edgar_assets.store import Store

THREADS = 16
MAX_CONSECUTIVE_FAILURES = 32

Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def open_sec(store: Store) -> Iterator[Sec]:
    """A demo store is only ever filled from the bundled sample, whatever the SEC's addresses are set to."""
    if not store.is_demo:
        with Sec(store) as sec:
            yield sec
        return
    from edgar_assets import demo

    with demo.serve() as address:
        local = dict.fromkeys(("sec_url", "sec_data_url", "ishares_url"), address)
        settings = store.settings.model_copy(update={**local, "user_agent": SecretStr("demo demo@example.com")})
        with Sec(store, settings, budget=RequestBudget(stores=[])) as sec:  # our own server needs no rate limit
            yield sec


def fetch_each(
    sec: Sec, title: str, fetch: Callable[[Task], Result], tasks: Collection[Task]
) -> Generator[tuple[Task, Result | SourceError], None, None]:
    """Outcomes as they finish, under a progress bar. One task's failure is an outcome; a block or an outage raises."""
    waiting, in_a_row = iter(tasks), 0
    running: dict[Future[Result], Task] = {}
    with progress(title, len(tasks)) as advance, fetch_threads(sec, THREADS) as threads:
        while True:
            running |= {threads.submit(fetch, task): task for task in islice(waiting, 2 * THREADS - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = result_or_error(future)
                in_a_row = in_a_row + 1 if isinstance(outcome, BadReplyError) else 0
                advance(1)
                yield running.pop(future), outcome
                if in_a_row >= MAX_CONSECUTIVE_FAILURES:
                    raise SourceError(f"{in_a_row} requests in a row failed, so the run stops. {outcome}")


@contextmanager
def fetch_threads(sec: Sec, count: int) -> Iterator[ThreadPoolExecutor]:
    """Leaving the block abandons whatever has not been sent."""
    threads = ThreadPoolExecutor(count, "fetch")
    try:
        yield threads
    finally:
        with sec.budget.cancel_waits():
            threads.shutdown(cancel_futures=True)


def result_or_error(future: "Future[Result]") -> Result | SourceError:
    try:
        return future.result()
    except ThrottledError:
        raise
    except SourceError as error:
        return error
    except LimitError as error:
        return SourceError(str(error))
