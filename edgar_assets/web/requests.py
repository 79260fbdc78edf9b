"""What routes take from a request: the dataset at its `as_of`, and a place in a list."""

from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from edgar_assets.clock import instant
from edgar_assets.errors import InputError
from edgar_assets.web.dataset import Dataset

MOST_ROWS = 1000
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
Limit = Annotated[int, Query(ge=1, le=MOST_ROWS, description="Rows to return.")]
Text = Annotated[str | None, Query(max_length=200)]


async def _dataset(request: Request, as_of: AsOf = None) -> Dataset:
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
        raise InputError("The address holds a NUL character.")  # which a PostgreSQL catalog cannot be asked for
    data = Dataset(request.app.state.store, request.app.state.memory, instant(as_of) if as_of else None)
    if as_of or request.query_params.get("from_date") or request.query_params.get("to_date"):
        request.state.undated = await run_in_threadpool(data.undated)
    return data


def undated_left_out(request: Request) -> int:
    """How many filings the request's dates leave out for having no filing time."""
    return int(getattr(request.state, "undated", 0))


Data = Annotated[Dataset, Depends(_dataset)]
