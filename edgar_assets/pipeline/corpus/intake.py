"""How a filing's bytes enter the store. Backfill, the live feed and `ingest` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.store import Extract, Store, Unit, digest_of
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.tables.corpus import FETCH_OUTCOMES, RAW

SOURCE, KIND = "edgar", "filing"


@dataclass(frozen=True, slots=True)
class Arrival:
    """The outcome of getting one filing. Its CIK decides which shard parses it."""

    accession: str
    cik: int | None
    form: str | None
    origin: str  # an address or a file name
    failure: str | None = None


def store_filing(store: Store, accession: str, body: bytes, hints: Hints, **fields: Any) -> Extract:
    """Keep one version of a filing: a `.txt`, an `.nc`, a correction header or a lone document."""
    (extract,) = note_versions(store, [put_version(store, accession, body, hints, **fields)])
    return extract


def put_version(store: Store, accession: str, body: bytes, hints: Hints, **fields: Any) -> Extract:
    """Keep the bytes alone. They count for nothing until `note_versions`, which takes many in one transaction."""
    return Extract(SOURCE, KIND, accession, store.raw.put(body), len(body), details=_details(hints), **fields)


def note_versions(store: Store, new: Sequence[Extract]) -> list[Extract]:
    """Each keeps what was known of its filing before, since noting the same bytes again replaces their record."""
    held = versions_of(store, [each.key for each in new])
    noted = [replace(each, details=_details(hints_of([*held.get(each.key, []), each]))) for each in new]
    store.extracts.record(noted)
    return noted


def versions_of(store: Store, accessions: Sequence[str]) -> dict[str, list[Extract]]:
    return store.extracts.versions(SOURCE, KIND, accessions)


def hints_of(versions: Sequence[Extract]) -> Hints:
    return reduce(lambda older, version: Hints(**version.details).over(older), versions, Hints())


def hashes_to_read(versions: Sequence[Extract]) -> list[str]:
    """Of all versions but the downloads that the SEC has since replaced at the same place."""
    replaced = [each for each in versions if each.url and not each.parent_sha256][:-1]
    return sorted(each.sha256 for each in versions if each not in replaced)


def inputs_digest(versions: Sequence[Extract]) -> str:
    return digest_of(hashes_to_read(versions), hints_of(versions).model_dump_json())


def record_arrivals(store: Store, arrivals: Sequence[Arrival]) -> list[Unit]:
    """Tell the ledger about stored filings and failures. Returns the stored ones, as `Parser.parse` takes them.

    A filing whose bytes and hints have not changed is not made stale, and a failure never hides a stored filing.
    """
    chosen = {each.accession: each for each in sorted(arrivals, key=lambda each: not each.failure)}
    if not chosen:
        return []
    basis, versions = store.ledger.seq(), versions_of(store, list(chosen))
    units, rows = [], []
    for accession, arrival in chosen.items():
        unit = Unit(accession, accession if arrival.cik is None else str(arrival.cik), basis=basis)
        if accession in versions:
            units.append(replace(unit, digest=inputs_digest(versions[accession])))
        else:
            units.append(replace(unit, state="failed", reason=arrival.failure, digest=digest_of(arrival.failure)))
        status = "fetched" if accession in versions else "failed"
        rows.append((accession, arrival.cik, arrival.form, arrival.origin, status, units[-1].reason))
    store.commit(RAW, units, {FETCH_OUTCOMES: FETCH_OUTCOMES.from_tuples(rows)})
    basis = store.ledger.seq()
    return [Unit(unit.key, unit.company, basis=basis) for unit in units if unit.state == "done"]


def recover_arrivals(store: Store) -> None:
    """Record again the filings whose bytes are held but whose record was lost to damage."""
    retired = list(store.ledger.units(RAW, state="retired"))
    for some in in_slices(retired):
        arrivals = []
        for accession, versions in versions_of(store, some).items():
            hints = hints_of(versions)
            arrivals.append(Arrival(accession, hints.cik, hints.form, versions[-1].url or accession))
        record_arrivals(store, arrivals)


def _details(hints: Hints) -> dict[str, Any]:
    return hints.model_dump(mode="json", exclude_none=True)
