"""How many of the filings that were asked for are held, and which failed."""

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.registry import RowSchema, query
from edgar_assets.store.schema import Column

LAST_UPDATE = "select max(committed_at) from changes"

_COUNTS = {
    "listed": ("is_listed", "in a company's list at the SEC"),
    "fetched": ("is_fetched", "downloaded or imported"),
    "parsed": ("is_parsed", "in the tables"),
    "not_fetched": ("status = 'not_fetched'", "still to be downloaded"),
    "failed": ("status = 'failed'", "that could not be downloaded or read"),
    "withdrawn": ("status = 'withdrawn'", "that the SEC deleted"),
    "waiting": ("status in ('fetched', 'not_fetched')", "still to be downloaded or read"),
}
_COUNT_COLUMNS = [Column(name, "BIGINT", f"Filings {meaning}.") for name, (_, meaning) in _COUNTS.items()]
_FAILURE_COLUMNS = ("accession", "cik", "form", "origin", "reason")


@query("/coverage", RowSchema("FormCoverage", "coverage", _COUNT_COLUMNS, only=["form"]))
def coverage_by_form(data: Dataset) -> pl.DataFrame:
    """By form, how many of the filings that were asked for are listed, fetched and parsed."""
    counts = ", ".join(f"count(*) filter ({condition}) as {name}" for name, (condition, _) in _COUNTS.items())
    order = "order by count(*) desc, form"
    return data.query(f"select form, {counts} from coverage where status <> 'not_requested' group by form {order}")


@query("/coverage/failed", RowSchema("FailedFiling", "coverage", only=_FAILURE_COLUMNS))
def failed_filings(data: Dataset) -> pl.DataFrame:
    """Each filing that could not be downloaded or read, with the reason."""
    return data.query(f"select {', '.join(_FAILURE_COLUMNS)} from coverage where status = 'failed' order by accession")
