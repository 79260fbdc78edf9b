"""The SEC's companyfacts JSON: every total that a company has tagged with a standard concept, in every filing."""

import json
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from edgar_assets.errors import FilingError
from edgar_assets.filings.findings import storable


class ListedFact(NamedTuple):
    accession: str
    form: str | None
    concept: str
    period_start: date | None
    period_end: date
    value: Decimal | None
    unit: str
    filing_date: date


class CompanyFacts(NamedTuple):
    cik: int
    facts: list[ListedFact]


def read_companyfacts(body: bytes) -> CompanyFacts:
    """`fy`, `fp` and `frame` are left out: they describe the filing, or change when a later one arrives."""
    try:
        content = json.loads(body, parse_float=Decimal)
        cik = int(content["cik"])
        if not 0 < cik < 10**10:
            raise ValueError(f"{cik} is not a CIK")
        return CompanyFacts(cik, _facts(content["facts"]))
    except KeyError as error:
        raise FilingError(f"This is not a whole companyfacts file: it lacks the field {error}.") from None
    except (ValueError, OverflowError, TypeError, AttributeError, RecursionError) as error:
        raise FilingError(f"This is not a whole companyfacts file: {error}.") from None


def _facts(taxonomies: dict[str, Any]) -> list[ListedFact]:
    day = cache(date.fromisoformat)
    found: dict[tuple[object, ...], ListedFact] = {}
    for taxonomy, concepts in taxonomies.items():
        for name, described in concepts.items():
            concept = f"{taxonomy}:{name}"
            for unit, rows in described["units"].items():
                for row in rows:
                    start, end, accession = row.get("start"), row["end"], str(row["accn"])
                    found[accession, concept, unit, start, end] = ListedFact(
                        accession,
                        str(row["form"]) if row.get("form") else None,
                        concept,
                        day(start) if start else None,
                        day(end),
                        _number(row["val"]),
                        unit,
                        day(row["filed"]),
                    )
    return list(found.values())


def _number(value: object) -> Decimal | None:
    if not isinstance(value, int | Decimal | None):
        raise ValueError(f"{str(value)[:80]!r} is not a number")
    return None if value is None else storable(Decimal(value))
