"""What routes take from a request: the dataset at its `as_of`, a query's arguments, and a page of a list."""

from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from edgar_assets.dataset import Dataset
from edgar_assets.errors import InputError
from edgar_assets.queries import registry

MAX_ROWS = 1000
UNDATED_HEADER = "X-Undated-Filings"

AsOf = Annotated[
    str | None,
    Query(
        max_length=40,
        description="Show only what was known then. A bare date is the end of that Eastern day. "
        f"Filings with no filing time are left out, and the {UNDATED_HEADER} header counts them.",
        examples=["2023-12-31"],
    ),
]
Offset = Annotated[int, Query(ge=0, le=10**9, description="Rows to skip.")]
Limit = Annotated[int, Query(ge=1, le=MAX_ROWS, description="Rows to return.")]


async def _dataset(request: Request, as_of: AsOf = None) -> Dataset:
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
        raise InputError("The address holds a NUL character.")  # which a PostgreSQL catalog cannot be asked for
    data = Dataset.at(request.app.state.store, as_of or None, request.app.state.cache)
    if as_of or request.query_params.get("from_date") or request.query_params.get("to_date"):
        request.state.undated = await run_in_threadpool(data.undated)
    return data


def undated_left_out(request: Request) -> int:
    """How many filings the request's dates leave out for having no filing time."""
    return int(getattr(request.state, "undated", 0))


Data = Annotated[Dataset, Depends(_dataset)]


def result_of(query: registry.Query[..., Any]) -> Any:
    """A dependency that takes the query's parameters from the request, and runs it."""

    def run(data: Dataset, **arguments: Any) -> Any:
        return query.run(data, **arguments)

    parameters = [
        each.replace(annotation=Annotated[each.annotation, Path() if f"{{{each.name}}}" in query.path else Query()])
        for each in query.parameters
    ]
    data = Parameter("data", Parameter.POSITIONAL_OR_KEYWORD, annotation=Data)
    run.__signature__ = Signature([data, *parameters])  # type: ignore[attr-defined]
    return Depends(run)
