"""The shapes of the API's replies, for its OpenAPI description. Rows are described by their table's declaration."""

from collections.abc import Sequence
from datetime import date, datetime
from types import GenericAlias
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field, create_model

from edgar_assets.store.schema import Column
from edgar_assets.store.tables import RELATIONS

T = TypeVar("T")

_TYPES: dict[str, Any] = {
    "VARCHAR": str,
    "BOOLEAN": bool,
    "INTEGER": int,
    "BIGINT": int,
    "DATE": date,
    "TIMESTAMPTZ": datetime,
    "STRUCT": dict[str, Any],
}


class Paged(BaseModel, Generic[T]):
    items: list[T]
    total: int | None = Field(description="Rows on all pages; null for a search.")
    next_offset: int | None = Field(description="The offset of the next page; null on the last.")
    notice: str | None = Field(None, description="What must be shown with these rows.")


class Problem(BaseModel):
    detail: str = Field(description="The cause and, where there is one, the cure.")


def row_model(name: str, relation: str, *extra: Column, only: Sequence[str] = (), without: Sequence[str] = ()) -> Any:
    declared = RELATIONS[relation]
    columns = [column for column in declared.columns if column.name in (only or declared.column_names)]
    fields: dict[str, Any] = {
        column.name: (_python_type(column.type) | None, Field(description=column.description))
        for column in (*columns, *extra)
        if column.name not in without
    }
    return create_model(name, __doc__=declared.description, **fields)


def list_of(item: Any) -> Any:
    return GenericAlias(list, item)


def _python_type(sql_type: str) -> Any:
    single = _TYPES.get(sql_type.removesuffix("[]").partition("(")[0], float)
    return list_of(single) if sql_type.endswith("[]") else single
