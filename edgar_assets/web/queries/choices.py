"""Filters that take one of a set of names. A misspelt name is an error, where no rows would look like an answer."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from importlib.resources import files

import polars as pl

from edgar_assets.errors import InputError

_LINES = tomllib.loads(files("dbt_project").joinpath("lines.toml").read_text(encoding="utf-8"))
STATEMENT_LINES = [metric for statement in _LINES.values() for metric in statement]  # in the order of the statements


def chosen(frame: pl.DataFrame, column: str, value: str | None, also: Collection[str] = ()) -> pl.Expr:
    """The condition for a value. `also` are names that are valid although the frame may have no row with them."""
    if not value or not value.strip():
        return pl.lit(True)
    name = re.sub(r"[\s-]+", "_", value.strip().lower())
    if name not in also and not frame.is_empty():
        known = {*also, *frame[column].drop_nulls().unique()}
        name = {each.lower(): each for each in known}.get(name, name)
        if name not in known:
            near = get_close_matches(name, known, 1)
            cure = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(sorted(known))}."
            raise InputError(f"{value!r} is not a {column.replace('_', ' ')} in this dataset. {cure}")
    return pl.col(column) == name
