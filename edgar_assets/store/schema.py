"""The vocabulary of declarations. Arrow schemas, views, checks and the data dictionary are all derived from these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa

# Columns whose values, unless NULL, are found in the same columns of another relation.
References = dict[tuple[str, ...], str]


class Column(NamedTuple):
    name: str
    type: str  # as DuckDB spells it
    description: str


@dataclass(frozen=True, eq=False)
class Stage:
    """A step whose output is written, and replaced, one unit at a time: a filing, a company, a series."""

    name: str
    unit: str | None  # the column that names the unit in each of its tables; None if it only ever appends
    # Every stage whose tables it reads. A stage that works by filing has a unit for each that the first has done.
    inputs: tuple["Stage", ...] = ()

    @property
    def per_filing(self) -> bool:
        return self.unit == "accession"

    @property
    def per_company(self) -> bool:
        return self.unit in ("company_id", "cik")

    @property
    def upstream(self) -> set["Stage"]:
        """Its inputs, theirs, and so on."""
        return {stage for each in self.inputs for stage in (each, *each.upstream)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Relation:
    name: str
    description: str  # begins with the grain: "One row per ..."
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    references: References = field(default_factory=dict)

    @cached_property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def arrow_schema(self) -> "pa.Schema":
        nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in self.columns)
        with scratch_database().cursor() as db:
            return db.sql(f"select {nulls}").to_arrow_table().schema

    def from_tuples(self, rows: Iterable[Sequence[Any]]) -> "pa.Table":
        """Rows given in the order of `columns`."""
        return self._from_rows([tuple(row) for row in rows])

    def from_dicts(self, rows: Iterable[dict[str, Any]]) -> "pa.Table":
        """Rows given by column name; a column that is left out is NULL."""
        return self._from_rows(list(rows))

    def _from_rows(self, rows: list[Any]) -> "pa.Table":
        import pyarrow as pa

        return pa.Table.from_struct_array(pa.array(rows, pa.struct(self.arrow_schema)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Relation):
    """Rows kept in Parquet batches."""

    stage: Stage
    # The column that says when a row became known: by default `known_at`, or else `filed_at`. None for no history.
    known_at: str | None = ""
    # For a log of our own work on filings: the tables that say when an accession became known.
    known_with: tuple[str, ...] = ()
    # In a table kept by company: the columns that name every filing which a row was made from. When one of those is
    # revised or withdrawn, the row goes at once. By default `input_accessions`; with none, the company's rows all go.
    made_from: tuple[str, ...] = ()
    # Columns that tell how a row was made. A change in these alone makes nothing stale.
    provenance: tuple[str, ...] = ()
    rows_per_group: int = 122_880  # fewer for long text, so that reading one filing decodes little else

    def __post_init__(self) -> None:
        if self.known_at == "":
            object.__setattr__(self, "known_at", "known_at" if "known_at" in self.column_names else "filed_at")
        if not self.made_from and "input_accessions" in self.column_names:
            object.__setattr__(self, "made_from", ("input_accessions",))


@dataclass(frozen=True, eq=False, kw_only=True)
class View(Relation):
    """A query over relations declared before it. Under `as_of` it runs on their rows as known then."""

    sql: str
    whole: bool = False  # its rows depend on other companies', so it cannot be read for only some


def column_list(names: Iterable[str]) -> str:
    """For SQL, in quotes."""
    return ", ".join(f'"{name}"' for name in names)


def declared_in(*modules: ModuleType) -> tuple[Relation, ...]:
    """The tables and views that these modules name, once each and in order."""
    values = (value for module in modules for value in vars(module).values())
    return tuple(dict.fromkeys(value for value in values if isinstance(value, Relation)))


@cache
def scratch_database() -> duckdb.DuckDBPyConnection:
    """One empty database for the process, since starting one takes far longer than asking it."""
    db = duckdb.connect(config={"threads": 1})
    db.execute("set global TimeZone = 'UTC'")
    return db
