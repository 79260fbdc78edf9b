"""Macro series and their observations."""

from typing import Annotated

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.registry import Row, RowSchema, described, query
from edgar_assets.store.schema import Column

_LATEST = [Column("last_date", "DATE", "The date of its latest value."), Column("last_value", "DOUBLE", "That value.")]


@query("/series", RowSchema("Series", "series", _LATEST))
def list_series(data: Dataset) -> pl.DataFrame:
    """Macro series."""
    return data.query(
        """
        from series left join (
            select series_id, max(date) as last_date, arg_max(value, date) as last_value
            from series_observations where value is not null group by series_id
        ) using (series_id)
        order by source, title, series_id
        """
    )


@query("/observations", RowSchema("Observation", "series_observations", without=["raw_sha256"]))
def observations(data: Dataset, series_id: Annotated[str, described("The series.", "UNRATE")]) -> pl.DataFrame:
    """A series' values as last known, the latest first."""
    sql = "select * exclude (raw_sha256) from series_observations where series_id = ? order by date desc"
    return data.query(sql, find_series(data, series_id)["series_id"])


def find_series(data: Dataset, series_id: str) -> Row:
    """Whatever the case of its id."""
    found = list_series.run(data).filter(pl.col("series_id").str.to_lowercase() == series_id.lower())
    if found.is_empty():
        raise data.not_found(f"series {series_id!r}")
    return found.row(0, named=True)
