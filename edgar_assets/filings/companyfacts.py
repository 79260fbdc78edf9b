"""The SEC's companyfacts JSON: every total that a company has tagged with a standard concept, in every filing."""

import json
from collections import Counter, defaultdict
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
    value: int | Decimal | None
    unit: str
    filing_date: date


class CitedFiling(NamedTuple):
    accession: str
    form: str | None
    filing_date: date
    period_end: date


class CompanyFacts(NamedTuple):
    cik: int
    name: str | None
    facts: list[ListedFact]

    def filings(self) -> list[CitedFiling]:
        """The filings that the facts cite. Each one's period ends on its last date that has many facts."""
        dates: dict[str, list[date]] = defaultdict(list)
        for fact in self.facts:
            dates[fact.accession].append(fact.period_end)
        cited = {fact.accession: fact for fact in self.facts}.values()
        return [
            CitedFiling(each.accession, each.form, each.filing_date, _latest_frequent_date(dates[each.accession]))
            for each in cited
        ]


def read_companyfacts(body: bytes) -> CompanyFacts:
    """`fy`, `fp` and `frame` are left out: they describe the filing, or change when a later one arrives."""
    try:
        content = json.loads(body, parse_float=Decimal)
        cik = int(content["cik"])
        if not 0 < cik < 10**10:
            raise ValueError(f"{cik} is not a CIK")
        return CompanyFacts(cik, str(content.get("entityName") or "") or None, _facts(content["facts"]))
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


def _number(value: object) -> int | Decimal | None:
    if value is None or (type(value) is int and abs(value) < 10**18):  # nearly all are, and a Decimal is slow to make
        return value
    if not isinstance(value, int | Decimal):
        raise ValueError(f"{str(value)[:80]!r} is not a number")
    return storable(Decimal(value))


def _latest_frequent_date(dates: list[date]) -> date:
    counts = Counter(dates)
    most = max(counts.values())
    return max(day for day, count in counts.items() if 3 * count >= most)
