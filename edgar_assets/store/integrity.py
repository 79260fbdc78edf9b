"""Checks of the declared keys and references."""

from collections.abc import Iterator

import duckdb

from edgar_assets.store.schema import Relation


def names_needed(relation: Relation) -> str:
    return " ".join([relation.name, *relation.references.values()])


def key_problems(db: duckdb.DuckDBPyConnection, relation: Relation) -> Iterator[str]:
    key = ", ".join(f'"{name}"' for name in relation.key)
    repeated = f"select {key} from {relation.name} group by all having count(*) > 1"
    if key and (found := _count(db, repeated)):
        yield f"{relation.name} has {found:,} repeated value(s) of its key ({', '.join(relation.key)})"


def reference_problems(db: duckdb.DuckDBPyConnection, relation: Relation) -> Iterator[str]:
    for names, target in relation.references.items():
        columns = ", ".join(f'"{name}"' for name in names)
        given = " and ".join(f'"{name}" is not null' for name in names)
        dangling = f"from (select {columns} from {relation.name} where {given}) anti join {target} using ({columns})"
        if found := _count(db, dangling):
            yield f"{relation.name} has {found:,} row(s) whose {', '.join(names)} is not in {target}"


def _count(db: duckdb.DuckDBPyConnection, query: str) -> int:
    return int(db.execute(f"select count(*) from ({query})").fetchall()[0][0])
