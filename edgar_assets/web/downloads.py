"""Frames as CSV and JSON files."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import polars as pl
import polars.selectors as cs
from pydantic_core import to_json

from edgar_assets.spreadsheet import FORMULA_START, PLAIN_NUMBER

MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


def as_file(frame: pl.DataFrame, extension: str) -> bytes:
    return as_csv(frame) if extension == "csv" else frame.write_json().encode()


def as_zip(frame: pl.DataFrame, name: str) -> bytes:
    """The frame in each format. The files carry no time, so the same rows give the same bytes."""
    with ZipFile(body := BytesIO(), "w") as archive:
        for extension in MEDIA_TYPES:
            archive.writestr(ZipInfo(f"{name}.{extension}"), as_file(frame, extension), ZIP_DEFLATED)
    return body.getvalue()


def as_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def as_csv(frame: pl.DataFrame) -> bytes:
    text = cs.string()
    is_formula = text.str.contains(FORMULA_START) & ~text.str.contains(PLAIN_NUMBER)
    flat = frame.lazy().with_columns(cs.list(cs.string()).list.join("; ")).drop(cs.nested())
    safe = flat.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep()).collect()
    return safe.write_csv(datetime_format="%Y-%m-%dT%H:%M:%S%.f%:z", float_scientific=False).encode()
