"""A pool of processes in which one job that hangs, crashes or eats memory harms no other."""

import multiprocessing
import os
import resource
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Generic, Self, TypeVar

from pebble import ProcessExpired, ProcessPool

from edgar_assets.errors import DamageError, EdgarAssetsError, FilingError
from edgar_assets.settings import Settings
from edgar_assets.store.plugin_tables import load_plugins

JOBS_PER_WORKER = 500  # restarting a process is cheaper than finding what native parsers leak
_IMPORTED_LATE_BY_PYARROW = ["dateutil.parser", "fsspec", "pandas"]  # one that is not installed is ignored

Job = TypeVar("Job")
Result = TypeVar("Result")
T = TypeVar("T")


class Workers(Generic[Job, Result]):
    def __init__(self, function: Callable[[Job], Result], settings: Settings, *, urgent: bool = False) -> None:
        """Unless they are `urgent`, workers give way to downloads, queries and the live feed."""
        self.function, self.settings = function, settings
        # New workers are forked from a process that has done the imports once, and that has none of our threads.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([function.__module__, *_IMPORTED_LATE_BY_PYARROW])
        self.pool = ProcessPool(
            settings.workers,
            JOBS_PER_WORKER,
            _prepare_worker,
            [settings.filing_memory_mb, urgent, settings.plugins],
            context,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.stop()  # type: ignore[no-untyped-call]
        self.pool.join()

    def map(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Result | FilingError]]:
        """Results in order, with a few jobs queued ahead. What a job itself caused comes back as a FilingError."""
        running: deque[tuple[Job, Future[Result]]] = deque()
        for job in jobs:
            running.append((job, self.schedule(self.function, job)))
            if len(running) > 8 * self.settings.workers:
                yield self._outcome(*running.popleft())
        while running:
            yield self._outcome(*running.popleft())

    def schedule(self, function: Callable[..., T], *arguments: object) -> "Future[T]":
        return self._started_pool.schedule(function, list(arguments), timeout=self.settings.filing_timeout_seconds)

    @cached_property
    def _started_pool(self) -> ProcessPool:
        """A process that met Ctrl-C while starting would print a trace, so a thread that is deaf to it starts them."""
        with ThreadPoolExecutor(1, "start", signal.pthread_sigmask, (signal.SIG_BLOCK, [signal.SIGINT])) as thread:
            thread.submit(lambda: self.pool.active).result()
        return self.pool

    def _outcome(self, job: Job, future: "Future[Result]") -> tuple[Job, Result | FilingError]:
        match future.exception():
            case None:
                return job, future.result()
            case FilingError() as error:
                return job, error
            case DamageError() as error:
                return job, FilingError(str(error))
            case EdgarAssetsError() as error:  # the store or a setting is at fault, and every job would fail
                raise error
            case TimeoutError():
                reason = f"took more than {self.settings.filing_timeout_seconds:g} s (FILING_TIMEOUT_SECONDS)"
            case MemoryError():
                reason = f"needed more than {self.settings.filing_memory_mb} MB of memory (FILING_MEMORY_MB)"
            case ProcessExpired() as error:
                reason = f"crashed its worker (exit code {error.exitcode})"
            case error:
                where = "edgar-assets or a plugin" if self.settings.plugins else "edgar-assets"
                reason = f"met a bug in {where} ({type(error).__name__}: {error})"
        return job, FilingError(f"Reading it {reason}.")


def _prepare_worker(memory_mb: int, urgent: bool, plugins: Iterable[str]) -> None:
    load_plugins(plugins)
    os.nice(0 if urgent else 5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    with suppress(ValueError):  # macOS refuses, and a lower hard limit may be in force already
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
