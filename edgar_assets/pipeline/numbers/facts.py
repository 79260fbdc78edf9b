"""A filing's XBRL facts, and the findings about them, as rows."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from edgar_assets.clock import end_of_day
from edgar_assets.filings.findings import Finding, storable
from edgar_assets.filings.records import Fact, Filing
from edgar_assets.pipeline.corpus.identity import Identity
from edgar_assets.store.schema import Table
from edgar_assets.store.tables.numbers.facts import BACKDATED_FILINGS, FILING_FACTS
from edgar_assets.store.tables.numbers.quality import FILING_FINDINGS

_Key = tuple[str, date | None, date | None, str | None, str]  # the first five of these
_FACT_COLUMNS = (
    *("concept", "period_start", "period_end", "unit", "dimensions"),
    *("value", "decimals", "text", "fact_idx", "document_id", "chunk_idx"),
)


def fact_rows(filing: Filing, identity: Identity) -> dict[Table, pa.Table]:
    """One row for each distinct fact, and a finding for each that could not be read or was tagged inconsistently."""
    occurrences: dict[_Key, list[Fact]] = defaultdict(list)
    for fact in filing.facts:
        dimensions = _as_json(tuple(fact.dimensions.items()))
        occurrences[fact.concept, fact.period_start, fact.period_end, fact.unit, dimensions].append(fact)
    if not occurrences:
        return {}
    rows, findings = [], list[Finding]()
    document_id = cache(identity.document_id)
    for index, (key, alike) in enumerate(occurrences.items()):
        fact, shown = (alike[0], alike[0]) if len(alike) == 1 else _best_of(alike, key, findings)
        value, text = None if fact.value is None else storable(fact.value), fact.text
        if fact.problem:
            findings.append(Finding("unreadable_fact", _subject(key), f"The value is NULL: {fact.problem}"))
        elif value != fact.value:
            text = str(fact.value)
            findings.append(Finding("inexact_fact", _subject(key), "It has too many digits for value; see text."))
        decimals = fact.decimals if fact.decimals is None or abs(fact.decimals) < 2**31 else None
        rows.append((*key, value, decimals, text, index, document_id(shown.document), shown.chunk))
    columns = dict(zip(_FACT_COLUMNS, zip(*rows, strict=True), strict=True))
    facts = arrow_rows(FILING_FACTS, columns, of_filing(identity))
    return {FILING_FACTS: facts} | finding_rows(findings, identity) | _backdating(identity)


def _best_of(alike: list[Fact], key: _Key, findings: list[Finding]) -> tuple[Fact, Fact]:
    """Of the occurrences of one fact, the most precise, and the first that shows its value to a reader."""
    fact = max(alike, key=_precision)
    other = next((each.value for each in alike if _disagree(fact, each)), None)
    if fact.value is not None and other is not None:
        explanation = "The filing tags this fact with values that disagree. The most precise is shown."
        findings.append(Finding("conflicting_facts", _subject(key), explanation, storable(fact.value), storable(other)))
    return fact, next((each for each in alike if each.chunk is not None and each.value == fact.value), fact)


def _backdating(identity: Identity) -> dict[Table, pa.Table]:
    """The SEC can give a filing an earlier date than the day on which it arrived, as after an outage."""
    if identity.filed_at and identity.filing_date and identity.filed_at > (dated := end_of_day(identity.filing_date)):
        return {BACKDATED_FILINGS: BACKDATED_FILINGS.from_tuples([(identity.accession, identity.filed_at, dated)])}
    return {}


def of_filing(identity: Identity) -> dict[str, Any]:
    """The values that all of a filing's rows share."""
    return {name: getattr(identity, name) for name in identity.__slots__} | {"known_at": identity.filed_at}


def arrow_rows(table: Table, columns: Mapping[str, Sequence[Any]], constants: Mapping[str, Any]) -> pa.Table:
    """A table from whole columns, and from values that every row has. Any other column is NULL."""
    length = len(next(iter(columns.values())))
    arrays = [
        pa.array(columns[field.name], field.type)
        if field.name in columns
        else pa.repeat(pa.scalar(constants.get(field.name), field.type), length)
        for field in table.arrow_schema
    ]
    return pa.Table.from_arrays(arrays, schema=table.arrow_schema)


def finding_rows(findings: Iterable[Finding], identity: Identity) -> dict[Table, pa.Table]:
    distinct = {(each.finding, each.subject): each for each in findings}
    columns = columns_of(list(distinct.values()))
    return {FILING_FINDINGS: arrow_rows(FILING_FINDINGS, columns, of_filing(identity))} if columns else {}


@lru_cache(maxsize=4096)
def _as_json(dimensions: tuple[tuple[str, str], ...]) -> str:
    return json.dumps(dict(sorted(dimensions)), separators=(",", ":"), ensure_ascii=False)


def _precision(fact: Fact) -> tuple[bool, float]:
    return fact.value is not None or bool(fact.text), math.inf if fact.decimals is None else fact.decimals


def _disagree(precise: Fact, other: Fact) -> bool:
    """Whether the less precise value is no rounding of the more precise one."""
    if precise.value is None or other.value is None or precise.value == other.value:
        return False
    if other.decimals is None or other.decimals == precise.decimals:
        return True
    return 2 * abs(precise.value - other.value) > Decimal(10) ** -max(-40, min(other.decimals, 40))


def _subject(key: _Key) -> str:
    return " ".join(str(part) for part in key if part not in (None, "{}"))


def columns_of(records: Sequence[NamedTuple]) -> dict[str, Sequence[Any]]:
    return dict(zip(records[0]._fields, zip(*records, strict=True), strict=True)) if records else {}
