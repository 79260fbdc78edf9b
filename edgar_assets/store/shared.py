"""What processes and machines share through the catalog: named state, a cache, and leases."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import sqlalchemy as sa

from edgar_assets.errors import StoreError
from edgar_assets.store.catalog import Catalog, cache, select_in, state, upsert

LEASE_SECONDS = 30.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class State:
    """Named JSON objects: cursors, budgets, the scope of the last run."""

    catalog: Catalog

    def get(self, name: str) -> dict[str, Any]:
        with self.catalog.reading() as db:
            return db.scalar(sa.select(state.c.value).where(state.c.name == name)) or {}

    @contextmanager
    def edit(self, name: str) -> Iterator[dict[str, Any]]:
        """Change an object in place while every other editor waits. Keep it short, and write nothing else inside."""
        with self.catalog.writing() as db:
            value = None
            while value is None:  # a lease's row can be deleted between the two statements
                upsert(db, state, [{"name": name, "value": {}}], unchanged=("value",))
                value = db.scalar(sa.select(state.c.value).where(state.c.name == name).with_for_update())
            yield value
            db.execute(state.update().where(state.c.name == name).values(value=value))


@dataclass(frozen=True)
class Cache:
    """JSON values that cost money or time to get again. The first value for a key stays."""

    catalog: Catalog

    def get(self, namespace: str, keys: Sequence[str]) -> dict[str, Any]:
        query = sa.select(cache.c.key, cache.c.value).where(cache.c.namespace == namespace)
        with self.catalog.reading() as db:
            return {row.key: row.value for row in select_in(db, query, cache.c.key, keys)}

    def put(self, namespace: str, values: Mapping[str, Any]) -> None:
        rows = [{"namespace": namespace, "key": key, "value": value} for key, value in values.items()]
        with self.catalog.writing() as db:
            upsert(db, cache, rows, unchanged=("value",))


@dataclass(frozen=True)
class Leases:
    """Named locks in the catalog that expire if their holder dies.

    A lease only saves effort. The merge is what keeps a holder that returns late from overwriting newer work.
    """

    state: State

    def is_held(self, name: str) -> bool:
        return _is_alive(self.state.get(f"lease:{name}"))

    def writing(self) -> AbstractContextManager[None]:
        """A lease that no one waits for. It shows that this process is at work on the dataset."""
        return self.hold(f"writer:{uuid4().hex}")

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        """Wait for the lease, and renew it until the block ends."""
        holder = {"token": uuid4().hex, "host": socket.gethostname(), "pid": os.getpid()}
        while not self._claim(name, holder):
            time.sleep(0.2)
        done = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(name, holder, done), daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            self._release(name, holder)

    def _claim(self, name: str, holder: Mapping[str, Any]) -> bool:
        with self.state.edit(f"lease:{name}") as lease:
            if lease.get("token") != holder["token"] and _is_alive(lease):
                return False
            lease.update(holder, expires=time.time() + LEASE_SECONDS)
            return True

    def _release(self, name: str, holder: Mapping[str, Any]) -> None:
        ours = (state.c.name == f"lease:{name}") & (state.c.value["token"].as_string() == holder["token"])
        with suppress(StoreError), self.state.catalog.writing() as db:  # if the catalog is away, the lease runs out
            db.execute(state.delete().where(ours))

    def _renew(self, name: str, holder: Mapping[str, Any], done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / 3):
            try:
                self._claim(name, holder)
            except StoreError as error:
                log.warning("Could not renew the lease on %s: %s", name, error)


def live_holders(db: sa.Connection) -> set[str]:
    """The processes that hold a lease, and so are at work on the dataset."""
    leases: Iterable[dict[str, Any]] = db.scalars(sa.select(state.c.value).where(state.c.name.startswith("lease:")))
    return {f"process {lease['pid']} on {lease['host']}" for lease in leases if _is_alive(lease)}


def _is_alive(lease: Mapping[str, Any]) -> bool:
    import psutil

    if lease.get("expires", 0) <= time.time():
        return False
    return bool(lease["host"] != socket.gethostname() or psutil.pid_exists(lease["pid"]))
