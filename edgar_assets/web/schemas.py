"""The shapes of the API's replies, for its OpenAPI description. Rows are described by their table's declaration."""

from datetime import date, datetime
from types import GenericAlias
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field, create_model

from edgar_assets.queries.registry import Query, RowSchema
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


def response_model(query: Query[..., Any]) -> Any:
    model: Any = _row_model(query.schema) if isinstance(query.schema, RowSchema) else query.schema
    return Paged[model] if query.is_list else model


def _row_model(schema: RowSchema) -> Any:
    relation = RELATIONS[schema.relation]
    columns = [column for column in relation.columns if column.name in (schema.only or relation.column_names)]
    fields: dict[str, Any] = {
        column.name: (_python_type(column.type) | None, Field(description=column.description))
        for column in (*columns, *schema.extra)
        if column.name not in schema.without
    }
    for name, part in schema.nested.items():
        fields[name] = GenericAlias(list, _row_model(part[0])) if isinstance(part, list) else _row_model(part)
    return create_model(schema.name, __doc__=relation.description, **fields)


def _python_type(sql_type: str) -> Any:
    single = _TYPES.get(sql_type.removesuffix("[]").partition("(")[0], float)
    return GenericAlias(list, single) if sql_type.endswith("[]") else single
