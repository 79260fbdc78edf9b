"""A snapshot: the files that make up each table at one commit, and the SQL that reads them."""

import glob
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from edgar_assets.store.catalog import batches, files, retracted, select_in, superseded, units
from edgar_assets.store.schema import Relation, Stage, Table, View
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import read_by

FOLDER = "tables"


def file_name(table: str, batch_id: str) -> str:
    return f"{FOLDER}/{table}/{batch_id}.parquet"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def timestamp(moment: datetime | None) -> str:
    return f"{literal(moment.isoformat()) if moment else 'null'}::timestamptz"


class File(NamedTuple):
    batch_id: str
    columns: str


@dataclass
class Snapshot:
    storage: Storage
    files: dict[str, list[File]]  # by table
    superseded: dict[str, list[str]]  # unit keys, by batch
    retracted: dict[str, list[tuple[str, str]]]  # a unit key and an accession, by batch
    only: dict[Stage, list[str]] = field(default_factory=dict)  # unit keys, where the reader wants just some

    @classmethod
    def take(cls, db: sa.Connection, storage: Storage, relations: Iterable[Relation]) -> "Snapshot":
        tables = [relation for relation in relations if isinstance(relation, Table)]
        live = sa.select(files.c.table_name, files.c.batch_id, files.c.columns).join_from(
            files, batches, (batches.c.id == files.c.batch_id) & (batches.c.state == "live")
        )
        snapshot = cls(storage, defaultdict(list), defaultdict(list), defaultdict(list))
        for row in db.execute(live.where(files.c.table_name.in_([table.name for table in tables]))):
            snapshot.files[row.table_name].append(File(row.batch_id, row.columns))
        stages = batches.c.stage.in_({table.stage.name for table in tables})
        for row in db.execute(sa.select(superseded).where(batches.c.id == superseded.c.batch_id, stages)):
            snapshot.superseded[row.batch_id].append(row.key)
        for row in db.execute(sa.select(retracted).where(batches.c.id == retracted.c.batch_id, stages)):
            snapshot.retracted[row.batch_id].append((row.key, row.accession))
        return snapshot

    def narrow(self, db: sa.Connection, tables: Sequence[Table], by: sa.Column[str], values: Sequence[str]) -> None:
        """Keep only the units with these keys or companies, and so open only the files that hold them."""
        for stage in {table.stage for table in tables}:
            query = sa.select(units.c.key, units.c.batch_id).where(units.c.stage == stage.name)
            found = [row for row in select_in(db, query, by, values) if row.batch_id]
            self.only[stage] = [row.key for row in found]
            self.keep_batches([table for table in tables if table.stage is stage], {row.batch_id for row in found})

    def leave_out(self, db: sa.Connection, tables: Sequence[Table], companies: Sequence[str]) -> None:
        stages = {table.stage.name for table in tables}
        query = sa.select(units.c.batch_id, units.c.key).where(units.c.stage.in_(stages))
        for row in select_in(db, query, units.c.company, companies):
            self.superseded[row.batch_id].append(row.key)

    def keep_batches(self, tables: Iterable[Table], batch_ids: Collection[str]) -> None:
        for table in tables:
            self.files[table.name] = [file for file in self.files[table.name] if file.batch_id in batch_ids]

    def select(self, table: Table) -> str:
        """The query for a table's current rows."""
        groups = defaultdict(list)
        for file in sorted(self.files[table.name]):
            superseded_keys = tuple(sorted(self.superseded.get(file.batch_id, ())))
            path = glob.escape(self.storage.address(file_name(table.name, file.batch_id)))
            groups[file.columns, superseded_keys, tuple(sorted(self.retracted.get(file.batch_id, ())))].append(path)
        scans = []
        for (stored, superseded_keys, filings), paths in groups.items():
            conditions = [f"{table.stage.unit} not in ({_literals(superseded_keys)})"] if superseded_keys else []
            if filings:
                conditions.append(f"not ({_is_made_from(table, stored.split(','), filings)})")
            if table.stage in self.only:
                conditions.append(f"{table.stage.unit} in ({_literals(self.only[table.stage])})")
            scans.append(
                f"select {_typed(table, stored.split(','))} "
                f"from read_parquet([{_literals(paths)}], hive_partitioning = false) "
                f"where {' and '.join(conditions) or 'true'}"
            )
        return "\nunion all ".join(scans) or f"select {_typed(table, ())} where false"

    def views(
        self, relations: Iterable[Relation], as_of: datetime | None = None, *, temporary: bool = False
    ) -> Iterator[str]:
        moment = timestamp(as_of) if as_of else None
        return (self.view(relation, moment, temporary=temporary) for relation in relations)

    def view(self, relation: Relation, moment: str | None, *, temporary: bool = False) -> str:
        """The statement that creates it. `moment` is an SQL expression, which shows every row where it is NULL."""
        if isinstance(relation, View):
            query = _conformed(relation)
        else:
            assert isinstance(relation, Table)
            query = self.select(relation)
            if moment:
                query = f"from ({query}) where {moment} is null or {_is_known(relation, moment)}"
        if temporary:  # bound once, when it is queried, rather than again for each view above it
            return f"create or replace temporary view {relation.name} with (defer_binding) as {query}"
        return f"create or replace view {relation.name} as {query}"


# A bare date means the end of that Eastern day, and a time with no zone is Eastern: see clock.instant.
INSTANT_MACRO = r"""create or replace macro as_of_instant(moment) as case
    when length(trim(moment::varchar)) <= 10
        then timezone('America/New_York', moment::date + time '23:59:59.999999')
    when regexp_matches(moment::varchar, ':\d\d(\.\d+)? ?([zZ]|[+-]\d\d|[A-Za-z])') then moment::timestamptz
    else timezone('America/New_York', moment::timestamp) end"""


def as_of_macro(relation: Relation) -> str:
    """`NAME_as_of(moment)`, for clients that open edgar.duckdb without this package."""
    if isinstance(relation, View):
        query = _conformed(relation)
    else:
        assert isinstance(relation, Table)
        query = f"from main.{relation.name} where {_is_known(relation, 'as_of_instant(moment)')}"
    if inputs := [f"{each.name} as not materialized (from {each.name}_as_of(moment))" for each in read_by(relation)]:
        query = f"with {', '.join(inputs)} {query}"
    return f"create or replace macro {relation.name}_as_of(moment) as table {query}"


def comments(relation: Relation) -> Iterator[str]:
    yield f"comment on view {relation.name} is {literal(relation.description)}"
    for column in relation.columns:
        yield f'comment on column {relation.name}."{column.name}" is {literal(column.description)}'


def _is_known(table: Table, moment: str) -> str:
    if table.known_with:
        return f"accession in ({' union all '.join(f'select accession from {name}' for name in table.known_with)})"
    return f"{table.known_at} <= {moment}" if table.known_at else "true"


def _is_made_from(table: Table, stored: Collection[str], filings: Iterable[tuple[str, str]]) -> str:
    """A row that does not say what it was made from, as in a file older than those columns, may be from any."""
    keys, accessions = (_literals(sorted(set(values))) for values in zip(*filings, strict=True))
    tests = [
        f"list_has_any({name}, [{accessions}])" if kind.endswith("[]") else f"{name} in ({accessions})"
        for name, kind, _ in table.columns
        if name in table.made_from
    ]
    says = bool(tests) and set(table.made_from) <= set(stored)
    return f"{table.stage.unit} in ({keys}) and coalesce({' or '.join(tests) if says else 'null'}, true)"


def _conformed(view: View) -> str:
    return f"select {_typed(view, view.column_names)} from ({view.sql}\n)"


def _typed(relation: Relation, present: Collection[str]) -> str:
    values = (f'"{column.name}"' if column.name in present else "null" for column in relation.columns)
    return ", ".join(f'{value}::{c.type} as "{c.name}"' for value, c in zip(values, relation.columns, strict=True))


def _literals(values: Iterable[str]) -> str:
    return ", ".join(map(literal, values))
