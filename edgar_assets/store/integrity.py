"""Checks of the declared keys and references."""

from collections.abc import Iterator, Sequence

import duckdb

from edgar_assets.store.schema import Relation, column_list
from edgar_assets.store.store import Store
from edgar_assets.store.tables import needed_by, stages_under


def names_needed(relation: Relation) -> str:
    return " ".join([relation.name, *relation.references.values()])


def row_problems(
    store: Store, db: duckdb.DuckDBPyConnection, relation: Relation, companies: Sequence[str] | None = None
) -> list[str]:
    """A stale row may refer to one that has since been replaced, so references hold only where nothing is stale."""
    with db.cursor() as cursor:
        store.attach(cursor, names_needed(relation), companies=companies)
        keys, references = [*_key_problems(cursor, relation)], [*_reference_problems(cursor, relation)]
        if references and (stale := _stale_companies(store, relation)):
            tables = needed_by(relation.name)
            for statement in store.snapshot(tables, without_companies=stale).views(tables, temporary=True):
                cursor.execute(statement)
            referring = column_list(sorted(set().union(*relation.references)))
            cursor.execute(f"create temporary table current_rows as select {referring} from {relation.name}")
            store.attach(cursor, names_needed(relation))
            references = [*_reference_problems(cursor, relation, "current_rows")]
    return keys + references


def _stale_companies(store: Store, relation: Relation) -> list[str]:
    stages = stages_under(*needed_by(names_needed(relation)))
    stages |= {above for stage in stages for above in stage.upstream if above.inputs}
    stale = {company for stage in stages for company in store.ledger.stale_units(stage).values()}
    return sorted(filter(None, stale | {unit.company for stage in stages for unit in store.ledger.losses(stage)}))


def _key_problems(db: duckdb.DuckDBPyConnection, relation: Relation) -> Iterator[str]:
    key = column_list(relation.key)
    repeated = f"select {key} from {relation.name} group by all having count(*) > 1"
    if key and (found := _count(db, repeated)):
        yield f"{relation.name} has {found:,} repeated value(s) of its key ({', '.join(relation.key)})"


def _reference_problems(db: duckdb.DuckDBPyConnection, relation: Relation, rows: str | None = None) -> Iterator[str]:
    for names, target in relation.references.items():
        columns = column_list(names)
        given = " and ".join(f'"{name}" is not null' for name in names)
        referring = f"select {columns} from {rows or relation.name} where {given}"
        if found := _count(db, f"from ({referring}) anti join {target} using ({columns})"):
            yield f"{relation.name} has {found:,} row(s) whose {', '.join(names)} is not in {target}"


def _count(db: duckdb.DuckDBPyConnection, query: str) -> int:
    return int(db.execute(f"select count(*) from ({query})").fetchall()[0][0])
