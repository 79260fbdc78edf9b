"""Macro series and their observations."""

from typing import Any

import polars as pl

from edgar_assets.errors import NotFoundError
from edgar_assets.web.dataset import Dataset
from edgar_assets.web.links import slug


def series(data: Dataset) -> pl.DataFrame:
    return data.query(
        """
        from series left join (
            select series_id, max(date) as last_date, arg_max(value, date) as last_value
            from series_observations where value is not null group by series_id
        ) using (series_id)
        order by source, title, series_id
        """
    )


def find(data: Dataset, key: str) -> dict[str, Any]:
    """By id, in either case, or by the slug in its page's address."""
    listed = series(data)
    for index, series_id in enumerate(listed["series_id"]):
        if key.lower() in (series_id.lower(), slug(series_id).lower()):
            return listed.row(index, named=True)
    raise NotFoundError(data.absent(f"series {key!r}"))


def observations(data: Dataset, series_id: str) -> pl.DataFrame:
    query = "select series_id, date, value, known_at from series_observations where series_id = ? order by date desc"
    return data.query(query, series_id)
