"""What a page is, and how it becomes HTML."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from edgar_assets.queries.registry import Row, Rows
from edgar_assets.store.tables.enrichment import FRED_NOTICE, FRED_TERMS
from edgar_assets.undated import undated_note
from edgar_assets.web import formats, prose
from edgar_assets.web.links import Links, external, slug

# No page has an inline script or style, and none loads anything from another host.
POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)


@dataclass(frozen=True)
class Page:
    path: str  # with no leading slash or extension
    template: str
    title: str
    context: Mapping[str, Any] = field(default_factory=dict)

    def render(self, links: Links, *, is_demo: bool, undated: int = 0, **extra: Any) -> str:
        """`undated` counts the filings that the page's dates leave out."""
        template = templates().get_template(self.template)
        note = undated_note(undated)
        return template.render(self.context, page=self, links=links, is_demo=is_demo, undated_note=note, **extra)


@dataclass(frozen=True)
class Listing:
    """Some rows of a longer list."""

    rows: list[Row]
    total: int
    offset: int
    limit: int
    filters: Mapping[str, str]  # as the user gave them

    @classmethod
    def of(cls, rows: Rows, offset: int, limit: int, filters: Mapping[str, str] | None = None) -> "Listing":
        return cls(rows.slice(offset, limit).to_dicts(), len(rows), offset, limit, filters or {})


class Grouped(dict[str, pl.DataFrame]):
    """A frame split by one column. A value that it lacks gives an empty frame."""

    def __init__(self, frame: pl.DataFrame, column: str) -> None:
        super().__init__({key: part for (key,), part in frame.partition_by(column, as_dict=True).items()})
        self._empty = frame.clear()

    def __missing__(self, key: str) -> pl.DataFrame:
        return self._empty


def rows_by(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("edgar_assets.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(formats.FILTERS, plain=prose.plain, external=external, slug=slug)
    environment.globals.update(
        POLICY=POLICY,
        FRED_NOTICE=FRED_NOTICE,
        FRED_TERMS=FRED_TERMS,
        highlighted=prose.highlighted,
        redline=prose.redline,
    )
    return environment
