"""The list of macro series, and a series' page."""

from functools import partial

import polars as pl

from edgar_assets.dataset import Dataset
from edgar_assets.queries.macro import observations
from edgar_assets.queries.registry import Row
from edgar_assets.web import charts, formats
from edgar_assets.web.links import slug
from edgar_assets.web.pages.page import Listing, Page

OBSERVATIONS_SHOWN = 24
_COLUMNS_DRAWN = 600
_SIZES = {"wide": (1100, 340), "narrow": (330, 240)}


def series_list(listing: Listing, *, withheld: int = 0) -> Page:
    return Page("macro", "macro.html", "Macro series", {"listing": listing, "withheld": withheld})


def series_page(data: Dataset, series: Row) -> Page:
    values = observations.run(data, series["series_id"])
    known = values.filter(pl.col("value").is_finite()).reverse()
    # A long series is thinned to the lowest and highest value in each stretch, so that no spike is lost.
    stretch, value = pl.int_range(pl.len()) * _COLUMNS_DRAWN // pl.len(), pl.col("value")
    ranks = [value.rank("ordinal", descending=descending).over(stretch) == 1 for descending in (False, True)]
    drawn = known.filter(pl.any_horizontal(ranks)).select("date", "value")
    points = [charts.Point(day, amount, str(day.year)) for day, amount in drawn.iter_rows()]
    title = series["title"] or series["series_id"]
    draw = partial(charts.lines, title, {title: points}, partial(formats.compact, digits=5), including=())
    context = {
        "series": series,
        "charts": {name: draw(size=size) for name, size in _SIZES.items()} if points else {},
        "observations": values.head(OBSERVATIONS_SHOWN).to_dicts(),
        "count": len(values),
    }
    return Page(f"macro/{slug(series['series_id'])}", "series.html", title, context)
