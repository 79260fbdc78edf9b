"""The one request budget: at most eight requests in any second, whoever sends them, and one shared cool-down.

There are eight slots. A request takes one, and gives it back a second after the SEC must have seen it, so a request
that is held up, in its process or on its way, cannot bunch up with later ones.
"""

import hashlib
import json
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from filelock import FileLock
from platformdirs import user_cache_path

from edgar_assets.errors import RunError
from edgar_assets.store import Store

REQUESTS_PER_SECOND = 8
TRANSIT_SECONDS = 0.5  # allowed for an unanswered request to arrive
ROUND_TRIP_MARGIN = 0.1  # by how much a round trip may be quicker than any of the recent ones
ROUND_TRIPS_KEPT = 32
SLOT_TIMEOUT = 30.0  # a slot whose holder died comes back after this
SPACING = 0.11  # spreads a backfill's slots over the second, so that a live request never waits long for one
LIVE_PRIORITY_SECONDS = 0.3  # how long past its expected slot a live request keeps backfills out

_PAUSE_WARNING = (
    "The SEC asked for a pause. Requests resume in %d seconds. It also answers so to a made-up contact address, so if "
    "this is your first request, check EDGAR_ASSETS_USER_AGENT."
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RateLimitStore:
    """Times of recent SEC requests, shared between processes through a file or the catalog."""

    edit: Callable[[], AbstractContextManager[dict[str, Any]]]
    clock_skew: float = 0.0  # seconds by which its clock is ahead of ours


class RequestBudget:
    """Hands out request slots that are free in every one of its stores. With no stores, it sets no limit."""

    def __init__(self, stores: Sequence[RateLimitStore]) -> None:
        self._stores = stores
        self._queues = {live: threading.Lock() for live in (False, True)}
        self._cancelled = threading.Event()
        self._round_trips: deque[float] = deque(maxlen=ROUND_TRIPS_KEPT)

    @classmethod
    def for_store(cls, store: Store, address: str) -> "RequestBudget":
        """Shared with every data folder of this user on this machine, and with every machine on the same catalog."""
        name = f"budget-{hashlib.sha256(address.encode()).hexdigest()[:12]}"
        stores = [file_store(_cache_folder(store) / f"{name}.json")]
        if not store.catalog.is_sqlite:
            with store.catalog.reading() as db:
                server_time: float = db.execute(sa.text("select extract(epoch from clock_timestamp())")).scalar_one()
                clock_skew = float(server_time) - time.time()
            stores.append(RateLimitStore(lambda: store.state.edit(name), clock_skew))
        return cls(stores)

    def acquire(self, *, live: bool = False) -> str:
        """Wait for a slot. Give the result to `mark_sent` and then to `mark_answered`."""
        token, warned = uuid4().hex, False
        with self._queues[live]:
            while not self._cancelled.is_set():
                with self._edit_states() as states:
                    wait = max((_seconds_to_wait(state, now, live) for state, now in states), default=0)
                    for state, now in states:
                        _reserve(state, now, token, wait, live)
                if wait <= 0:
                    return token
                if wait > SLOT_TIMEOUT and not warned:
                    log.warning(_PAUSE_WARNING, wait)
                    warned = True
                # A slot that is held comes back sooner than its entry says.
                self.sleep(min(wait, 1.0 if wait > SLOT_TIMEOUT else SPACING))
        raise RunError("The run was stopped.")

    def mark_sent(self, token: str) -> None:
        with self._edit_states() as states:
            for state, now in states:
                state["slots"][token] = now + TRANSIT_SECONDS + 1

    def mark_answered(self, token: str, round_trip: float) -> None:
        """A reply proves that the request has arrived, so the slot's second starts now.

        The quickest round trip is taken off: the reply has spent part of it, and the next request will spend the rest.
        """
        with self._edit_states() as states:
            self._round_trips.append(round_trip)
            travelled = max(min(self._round_trips) - ROUND_TRIP_MARGIN, 0)
            for state, now in states:
                state["slots"][token] = min(state["slots"].get(token, 0), now + 1 - travelled)

    def cool_down(self, seconds: float) -> None:
        with self._edit_states() as states:
            for state, now in states:
                state["quiet_until"] = max(state.get("quiet_until", 0), now + seconds)

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)

    @contextmanager
    def cancel_waits(self) -> Iterator[None]:
        """Make every waiting thread give up, so that stopping does not have to wait out a cool-down."""
        self._cancelled.set()
        try:
            yield
        finally:
            self._cancelled.clear()

    @contextmanager
    def _edit_states(self) -> Iterator[list[tuple[dict[str, Any], float]]]:
        with ExitStack() as stack:
            states = [stack.enter_context(each.edit()) for each in self._stores]
            times = [time.time() + each.clock_skew for each in self._stores]
            for state, now in zip(states, times, strict=True):
                # The upper bounds keep a clock that was set back from stopping all requests.
                slots = state.get("slots", {}).items()
                state["slots"] = {token: min(free_at, now + SLOT_TIMEOUT) for token, free_at in slots if free_at > now}
                state["backfill_at"] = min(state.get("backfill_at", 0), now + SPACING + LIVE_PRIORITY_SECONDS)
            yield list(zip(states, times, strict=True))


def file_store(path: Path) -> RateLimitStore:
    lock = FileLock(path.with_suffix(".lock"))

    @contextmanager
    def edit() -> Iterator[dict[str, Any]]:
        with lock.acquire(poll_interval=0.002):
            try:
                state = json.loads(path.read_bytes())
            except (FileNotFoundError, ValueError):
                state = {}
            yield state
            draft = path.with_suffix(".new")
            draft.write_text(json.dumps(state))
            draft.replace(path)

    return RateLimitStore(edit)


def _cache_folder(store: Store) -> Path:
    with suppress(OSError):
        if os.access(folder := user_cache_path("edgar-assets", ensure_exists=True), os.W_OK):
            return folder
    return store.home  # in a container whose user has no home


def _seconds_to_wait(state: dict[str, Any], now: float, live: bool) -> float:
    slots = state["slots"].values()
    ready_at: float = max(
        state.get("quiet_until", 0),
        min(slots) if len(slots) >= REQUESTS_PER_SECOND else 0,
        0 if live else state["backfill_at"],
    )
    return ready_at - now


def _reserve(state: dict[str, Any], now: float, token: str, wait: float, live: bool) -> None:
    if wait <= 0:
        state["slots"][token] = now + SLOT_TIMEOUT
        state["backfill_at"] = (now if live else max(state["backfill_at"], now - 2 * SPACING)) + SPACING
    elif live:
        state["backfill_at"] = now + SPACING + LIVE_PRIORITY_SECONDS
