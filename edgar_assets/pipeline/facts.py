"""XBRL facts into rows: from a filing that has been read, and from stored companyfacts files."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from edgar_assets.clock import end_of_day
from edgar_assets.errors import FilingError
from edgar_assets.filings.companyfacts import read_companyfacts
from edgar_assets.filings.findings import Finding, storable
from edgar_assets.filings.records import Fact, Filing
from edgar_assets.pipeline.identity import Identity
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.workers import Workers
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.extracts import Extract
from edgar_assets.store.ledger import Unit
from edgar_assets.store.raw import RawObjects
from edgar_assets.store.schema import Table
from edgar_assets.store.tables.numbers.facts import COMPANY_FACTS, COMPANYFACTS, FILING_FACTS
from edgar_assets.store.tables.numbers.quality import FILING_FINDINGS

if TYPE_CHECKING:
    from edgar_assets.store import Store

SOURCE, KIND = "edgar", "companyfacts"
COMPANYFACTS_VERSION = "1"
COMPANIES_PER_BATCH = 40


def fact_rows(filing: Filing, identity: Identity) -> dict[Table, pa.Table]:
    """One row for each distinct fact, and a finding for each that could not be read or was tagged inconsistently."""
    occurrences: dict[tuple[Any, ...], list[Fact]] = {}
    for fact in filing.facts:
        key = (fact.concept, fact.period_start, fact.period_end, fact.unit, _as_json(tuple(fact.dimensions.items())))
        occurrences.setdefault(key, []).append(fact)
    if not occurrences:
        return {}
    rows, findings = [], []
    document_id = cache(identity.document_id)
    for index, (key, alike) in enumerate(occurrences.items()):
        fact = shown = alike[0]
        if len(alike) > 1:
            fact = max(alike, key=_precision)
            shown = next((each for each in alike if each.chunk is not None and each.value == fact.value), fact)
            if (other := next((each for each in alike if _disagree(fact, each)), None)) and fact.value is not None:
                explanation = "The filing tags this fact with values that disagree. The most precise is shown."
                values = storable(fact.value), storable(other.value or Decimal(0))
                findings.append(Finding("conflicting_facts", _subject(key), explanation, *values))
        value, text = None if fact.value is None else storable(fact.value), fact.text
        if fact.problem:
            findings.append(Finding("unreadable_fact", _subject(key), f"The value is NULL: {fact.problem}"))
        elif value != fact.value:
            text = str(fact.value)
            findings.append(Finding("inexact_fact", _subject(key), "It has too many digits for value; see text."))
        decimals = fact.decimals if fact.decimals is None or abs(fact.decimals) < 2**31 else None
        rows.append((*key, value, decimals, text, index, document_id(shown.document), shown.chunk))
    names = "concept period_start period_end unit dimensions value decimals text fact_idx document_id chunk_idx"
    columns = dict(zip(names.split(), zip(*rows, strict=True), strict=True))
    return {FILING_FACTS: arrow_rows(FILING_FACTS, columns, of_filing(identity))} | finding_rows(findings, identity)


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
    distinct = {finding[:2]: finding for finding in findings}.values()
    if not distinct:
        return {}
    columns = dict(zip(Finding._fields, zip(*distinct, strict=True), strict=True))
    return {FILING_FINDINGS: arrow_rows(FILING_FINDINGS, columns, of_filing(identity))}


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


def _subject(key: tuple[Any, ...]) -> str:
    return " ".join(str(part) for part in key if part not in (None, "{}"))


def import_companyfacts(store: "Store", body: bytes, **extract_fields: Any) -> Extract:
    """Keep a companyfacts file for `load_companyfacts`. Raises `FilingError` if it is not one."""
    if held := store.extracts.holding(SOURCE, KIND, hashlib.sha256(body).hexdigest()):
        key, last_filed = held[0].key, held[0].details.get("last_filed", "")
    else:
        cik, facts = read_companyfacts(body)
        key, last_filed = str(cik), str(max((fact.filing_date for fact in facts), default=""))
    return store.extracts.put(SOURCE, KIND, key, body, details={"last_filed": last_filed}, **extract_fields)


def load_companyfacts(store: "Store") -> dict[str, int]:
    """Turn each company's newest stored file into rows, unless that has been done."""
    basis, done = store.ledger.seq(), store.ledger.units(COMPANYFACTS)
    pending = []
    for cik, versions in sorted(store.extracts.versions(SOURCE, KIND).items()):
        # By content first, so that importing an old download does not take away newer facts.
        newest = max(versions, key=lambda each: (each.details.get("last_filed", ""), each.fetched_at))
        old = done.get(cik)
        if not old or old.state != "done" or (old.digest, old.version) != (newest.sha256, COMPANYFACTS_VERSION):
            pending.append(newest)
    if not pending:
        return {"companies": 0, "failed": 0}
    failed = 0
    with Workers(_listed_rows, store.settings) as workers, progress("Loading companyfacts", len(pending)) as advance:
        results = workers.map((store.raw, extract.sha256) for extract in pending)
        for some in in_slices(pending, COMPANIES_PER_BATCH):
            units, parts = [], [COMPANY_FACTS.arrow_schema.empty_table()]
            for extract, (_, rows) in zip(some, results, strict=False):
                unit = Unit(extract.key, extract.key, COMPANYFACTS_VERSION, basis, digest=extract.sha256)
                if isinstance(rows, FilingError):
                    unit = replace(unit, state="failed", reason=str(rows), digest=None)
                    failed += 1
                else:
                    parts.append(rows)
                units.append(unit)
                advance(1)
            store.commit(COMPANYFACTS, units, {COMPANY_FACTS: pa.concat_tables(parts)})
    return {"companies": len(pending) - failed, "failed": failed}


def _listed_rows(job: tuple[RawObjects, str]) -> pa.Table:
    """Runs in a worker."""
    raw, sha256 = job
    cik, facts = read_companyfacts(raw.get(sha256))
    if not facts:
        return COMPANY_FACTS.arrow_schema.empty_table()
    columns: dict[str, Sequence[Any]] = dict(zip(facts[0]._fields, zip(*facts, strict=True), strict=True))
    columns["filed_at"] = list(map(cache(end_of_day), columns["filing_date"]))
    return arrow_rows(COMPANY_FACTS, columns, {"cik": cik, "company_id": str(cik), "raw_sha256": sha256})
