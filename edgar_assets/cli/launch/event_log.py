"""Dagster's SQLite event log, in the same files, with its connections kept open.

Dagster connects, compiles and syncs to disk anew for each event, which is a third of a run that has little to do.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import sqlalchemy as sa
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._serdes import ConfigurableClassData


def with_open_event_log(reference: InstanceRef) -> InstanceRef:
    log = reference.event_storage_data
    if not log or log.class_name != SqliteEventLogStorage.__name__:
        return reference
    ours = ConfigurableClassData(__name__, OpenEventLog.__name__, log.config_yaml)
    return reference._replace(storage_data=None, event_storage_data=ours)


class OpenEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engines: dict[str, sa.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Mapping[str, Any]) -> Self:
        return cls(config_value["base_dir"], inst_data)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sa.Connection]:
        with self._db_lock:
            if shard not in self._engines:
                engine = sa.create_engine(self.conn_string_for_shard(shard), connect_args={"timeout": 120})
                sa.event.listen(engine, "connect", lambda db, _: db.execute("pragma synchronous = normal"))
                self._initdb(engine)
                self._engines[shard] = engine
            with self._engines[shard].begin() as db:
                yield db
            os.utime(self.path_for_shard(shard))  # the UI follows a run by watching its file

    def dispose(self) -> None:
        super().dispose()
        for engine in self._engines.values():
            engine.dispose()
