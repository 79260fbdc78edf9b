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
IN_TRANSIT = 0.5  # allowed for an unanswered request to arrive
MARGIN = 0.1  # by how much a round trip may be quicker than any of the recent ones
ROUND_TRIPS_KEPT = 32
HOLD = 30.0  # a slot whose holder died comes back after this
SPACING = 0.11  # spreads a backfill's slots over the second, so that a live request never waits long for one
LIVE_CLAIM = 0.3  # how long past its expected turn a live request keeps backfills out

_PAUSED = (
    "The SEC asked for a pause. Requests resume in %d seconds. It also answers so to a made-up contact address, so if "
    "this is your first request, check EDGAR_ASSETS_USER_AGENT."
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Book:
    """One place where the budget is kept, and how far its clock is ahead of ours."""

    edit: Callable[[], AbstractContextManager[dict[str, Any]]]
    skew: float = 0.0


class Budget:
    """With no books, it sets no limit."""

    def __init__(self, books: Sequence[Book]) -> None:
        self._books = books
        self._turns = {live: threading.Lock() for live in (False, True)}
        self._closed = threading.Event()
        self._round_trips: deque[float] = deque(maxlen=ROUND_TRIPS_KEPT)

    @classmethod
    def of(cls, store: Store, address: str) -> "Budget":
        """Shared with every data folder of this user on this machine, and with every machine on the same catalog."""
        name = f"budget-{hashlib.sha256(address.encode()).hexdigest()[:12]}"
        books = [file_book(_cache_folder(store) / f"{name}.json")]
        if not store.catalog.is_sqlite:
            with store.catalog.reading() as db:
                server_time: float = db.execute(sa.text("select extract(epoch from clock_timestamp())")).scalar_one()
                skew = float(server_time) - time.time()
            books.append(Book(lambda: store.state.edit(name), skew))
        return cls(books)

    def take(self, *, live: bool = False) -> str:
        """Wait for a slot. Give the result to `sent` and then to `answered`."""
        token, warned = uuid4().hex, False
        with self._turns[live]:
            while not self._closed.is_set():
                with self._pages() as pages:
                    wait = max((_wait(page, now, live) for page, now in pages), default=0)
                    for page, now in pages:
                        _book(page, now, token, wait, live)
                if wait <= 0:
                    return token
                if wait > HOLD and not warned:
                    log.warning(_PAUSED, wait)
                    warned = True
                # A slot that is held comes back sooner than its entry says.
                self.sleep(min(wait, 1.0 if wait > HOLD else SPACING))
        raise RunError("The run was stopped.")

    def sent(self, token: str) -> None:
        with self._pages() as pages:
            for page, now in pages:
                page["slots"][token] = now + IN_TRANSIT + 1

    def answered(self, token: str, round_trip: float) -> None:
        """A reply proves that the request has arrived, so the slot's second starts now.

        The quickest round trip is taken off: the reply has spent part of it, and the next request will spend the rest.
        """
        with self._pages() as pages:
            self._round_trips.append(round_trip)
            travelled = max(min(self._round_trips) - MARGIN, 0)
            for page, now in pages:
                page["slots"][token] = min(page["slots"].get(token, 0), now + 1 - travelled)

    def cool_down(self, seconds: float) -> None:
        with self._pages() as pages:
            for page, now in pages:
                page["quiet_until"] = max(page.get("quiet_until", 0), now + seconds)

    def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Make every waiting thread give up, so that stopping does not have to wait out a cool-down."""
        self._closed.set()
        try:
            yield
        finally:
            self._closed.clear()

    @contextmanager
    def _pages(self) -> Iterator[list[tuple[dict[str, Any], float]]]:
        with ExitStack() as stack:
            pages = [stack.enter_context(book.edit()) for book in self._books]
            times = [time.time() + book.skew for book in self._books]
            for page, now in zip(pages, times, strict=True):
                # The upper bounds keep a clock that was set back from stopping all requests.
                slots = page.get("slots", {}).items()
                page["slots"] = {token: min(free_at, now + HOLD) for token, free_at in slots if free_at > now}
                page["backfill_at"] = min(page.get("backfill_at", 0), now + SPACING + LIVE_CLAIM)
            yield list(zip(pages, times, strict=True))


def file_book(path: Path) -> Book:
    lock = FileLock(path.with_suffix(".lock"))

    @contextmanager
    def edit() -> Iterator[dict[str, Any]]:
        with lock.acquire(poll_interval=0.002):
            try:
                page = json.loads(path.read_bytes())
            except (FileNotFoundError, ValueError):
                page = {}
            yield page
            draft = path.with_suffix(".new")
            draft.write_text(json.dumps(page))
            draft.replace(path)

    return Book(edit)


def _cache_folder(store: Store) -> Path:
    with suppress(OSError):
        if os.access(folder := user_cache_path("edgar-assets", ensure_exists=True), os.W_OK):
            return folder
    return store.home  # in a container whose user has no home


def _wait(page: dict[str, Any], now: float, live: bool) -> float:
    slots = page["slots"].values()
    ready_at: float = max(
        page.get("quiet_until", 0),
        min(slots) if len(slots) >= REQUESTS_PER_SECOND else 0,
        0 if live else page["backfill_at"],
    )
    return ready_at - now


def _book(page: dict[str, Any], now: float, token: str, wait: float, live: bool) -> None:
    if wait <= 0:
        page["slots"][token] = now + HOLD
        page["backfill_at"] = (now if live else max(page["backfill_at"], now - 2 * SPACING)) + SPACING
    elif live:
        page["backfill_at"] = now + SPACING + LIVE_CLAIM
