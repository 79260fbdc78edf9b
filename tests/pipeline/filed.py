"""Invented filings, put into a store through the real row builders."""

import json
from collections import defaultdict
from dataclasses import asdict, replace
from datetime import date
from decimal import Decimal

import pyarrow as pa

from edgar_assets.clock import instant
from edgar_assets.filings.records import Fact, Filing, Header
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.pipeline.numbers.facts import fact_rows
from edgar_assets.store import Unit
from edgar_assets.store.tables.corpus import FILINGS, PARSED


def fact(concept, period, value, unit="USD", **more):
    """`period` is "2023-12-31", "2023-01-01 2023-12-31" or a tuple of dates."""
    *start, end = map(date.fromisoformat, period.split()) if isinstance(period, str) else period
    name = concept if ":" in concept else f"us-gaap:{concept}"
    number = None if value is None else Decimal(str(value))
    return Fact(name, start[0] if start else None, end, number, unit, **{"dimensions": {}, **more})


def lines(period, unit="USD", **values):
    return [fact(concept.replace("ifrs_", "ifrs-full:"), period, value, unit) for concept, value in values.items()]


def shown(chunk, facts):
    """The facts as inline XBRL would show them."""
    for each in facts:
        each.document, each.chunk = 0, chunk
    return facts


def identity(company, number, form, filed):
    """`company` is a CIK or a name, and `filed` a time, a date or None."""
    at = filed and instant(filed)
    cik = company if isinstance(company, int) else None
    day = filed and date.fromisoformat(str(filed)[:10])
    return Identity(f"{company}-{number:03}", cik, str(company), None, form, at, None, day, None)


def report(company, number, form, filed, *facts, **overrides):
    who = replace(identity(company, number, form, filed), **overrides)
    rows = fact_rows(Filing(Header("txt"), [], [], [each for some in facts for each in some], b""), who)
    return who, rows | {FILINGS: FILINGS.from_dicts([asdict(who)])}


def commit(store, *filings):
    parts = defaultdict(list)
    for _, rows in filings:
        for table, data in rows.items():
            parts[table].append(data)
    units = [Unit(who.accession, who.company_id, basis=store.ledger.seq()) for who, _ in filings]
    store.commit(PARSED, units, {table: pa.concat_tables(data) for table, data in parts.items()})


def companyfacts(cik, *rows):
    """Each row is (concept, end, value, accession, filed)."""
    concepts = defaultdict(lambda: {"units": {"USD": []}})
    for concept, end, value, accession, filed in rows:
        row = {"end": end, "val": value, "accn": accession, "filed": filed, "form": "10-K", "fy": 1999, "fp": "FY"}
        concepts[concept]["units"]["USD"].append(row)
    return json.dumps({"cik": cik, "entityName": "Invented", "facts": {"us-gaap": concepts}}).encode()
