"""ATTRIBUTION.md: whose data a snapshot holds, and on what terms."""

import re

import duckdb

from edgar_assets.store.tables.enrichment import FRED_NOTICE, FRED_TERMS

_EDGAR = """\
## SEC EDGAR

Filings, and all that is computed from them, come from the EDGAR system of the U.S. Securities and Exchange Commission
(https://www.sec.gov/edgar). The SEC neither made nor endorses this dataset. Cite a filing by its `accession`."""
_DEMO = "## Invented sample\n\nThe companies and filings in this snapshot are invented. None of it is from EDGAR."
_PLACES = """\
## GeoNames

The coordinates of places come from GeoNames (https://www.geonames.org), under CC-BY-4.0."""


def attribution(db: duckdb.DuckDBPyConnection, *, is_demo: bool) -> str:
    """`db` has the snapshot's views."""
    parts = ["# Attribution", _DEMO if is_demo else _EDGAR, _PLACES]
    fred = db.sql("select publisher, title, series_id, source_url from series where source = 'fred' order by 3")
    if cited := _citations("- {}, {} [{}], via FRED: <{}>", fred):
        parts += ["## FRED", f"{FRED_NOTICE} Its terms of use: <{FRED_TERMS}>", cited]
    releases = db.sql("select title, release_id, licence, source_url from dataset_releases order by dataset, version")
    if cited := _citations("- {} ({}), under {}: <{}>", releases):
        terms = "Rows taken from these datasets were reshaped, and stay under their licences."
        parts += ["## Other datasets", terms, cited]
    return "\n\n".join(parts) + "\n"


def _citations(line: str, sources: duckdb.DuckDBPyRelation) -> str:
    return "\n".join(line.format(*map(_plain, texts), address) for *texts, address in sources.fetchall())


def _plain(text: str) -> str:
    """A title from outside stays text in markdown."""
    return re.sub(r"[\\`*_<>\[\]]", r"\\\g<0>", " ".join(text.split()))
