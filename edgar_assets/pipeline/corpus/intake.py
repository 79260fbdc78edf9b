"""How a filing's bytes enter the store. Backfill, the live feed and `ingest` all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal
from urllib.parse import urlsplit

from edgar_assets.pipeline.corpus.identity import Hints
from edgar_assets.pipeline.corpus.revisions import Version
from edgar_assets.store import Extract, Store, Unit, digest_of
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.ledger import RAW_BYTES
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


def store_filing(store: Store, accession: str, body: bytes, hints: Hints, **fields: Any) -> None:
    """Keep one version of a filing: a `.txt`, an `.nc`, a correction header or a lone document."""
    note_versions(store, [put_version(store, accession, body, hints, **fields)])


def put_version(store: Store, accession: str, body: bytes, hints: Hints, **fields: Any) -> Extract:
    """Keep the bytes alone. They count for nothing until `note_versions`, which takes many in one transaction."""
    return Extract(SOURCE, KIND, accession, store.raw.put(body), len(body), details=_details(hints), **fields)


def note_versions(store: Store, new: Sequence[Extract]) -> None:
    """Each keeps what was known of its filing before, since noting the same bytes again replaces their record."""
    held = versions_of(store, [each.key for each in new])
    noted = [replace(each, details=_details(hints_of([*held.get(each.key, []), each]))) for each in new]
    store.extracts.record(noted)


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


def expected_hashes(versions: Sequence[Extract]) -> list[str]:
    """Those to read, but for any that was lost before the filing last came."""
    came_at = max((each.fetched_at for each in versions if not each.lost_at), default=None)
    given_up = {each.sha256 for each in versions if each.lost_at and came_at and each.lost_at < came_at}
    return [sha256 for sha256 in hashes_to_read(versions) if sha256 not in given_up]


def held_as(store: Store, versions: Sequence[Extract]) -> Literal["submission", "document"] | None:
    """The most that the stored bytes have of a filing. A correction's header alone is nothing of it.

    Nor is a version that has only outlived a lost one, which may have been a later edition.
    """
    to_read = [each for each in versions if each.sha256 in hashes_to_read(versions)]
    lost_at = max((each.lost_at for each in to_read if each.lost_at), default=None)
    since_loss = (each.sha256 for each in to_read if not lost_at or each.fetched_at > lost_at)
    read = (Version.of(sha256, store.raw.get(sha256)) for sha256 in since_loss if store.raw.locations(sha256))
    dialects = {version.header.dialect for version in read if not version.is_only_a_correction}
    return "submission" if dialects - {"document"} else "document" if dialects else None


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
        unit = _with_outcome(store, unit, versions.get(accession, []), arrival.failure)
        status = "lost" if unit.lost else "fetched" if unit.state == "done" else "failed"
        reason = "Its raw bytes are lost." if unit.lost else None if unit.state == "done" else unit.reason
        units.append(unit)
        rows.append((accession, arrival.cik, arrival.form, arrival.origin, status, reason))
    store.commit(RAW, units, {FETCH_OUTCOMES: FETCH_OUTCOMES.from_tuples(rows)})
    basis = store.ledger.seq()
    return [Unit(unit.key, unit.company, basis=basis) for unit in units if unit.state == "done"]


def _with_outcome(store: Store, unit: Unit, versions: Sequence[Extract], failure: str | None) -> Unit:
    if not versions:
        return replace(unit, state="failed", reason=failure, digest=digest_of(failure), output=failure)
    has_lost_some = any(each.lost_at for each in versions)
    held = held_as(store, versions) if failure or has_lost_some else "submission"
    return replace(
        unit,
        digest=(digest := inputs_digest(versions)),
        output=digest,
        lost=RAW_BYTES if has_lost_some and not held else None,
        reason=None if held == "submission" else failure,
    )


def restate_arrivals(store: Store, accessions: Sequence[str]) -> None:
    """Write these filings' rows of `fetch_outcomes` again from the catalog, as after a loss of them or of bytes."""
    for keys in in_slices(accessions):
        some = store.ledger.units(RAW, keys, state="done") | store.ledger.units(RAW, keys, state="failed")
        stored = versions_of(store, keys)
        said = store.query("select accession, cik, form, origin from fetch_outcomes", accessions=keys).rows()
        forms = dict(store.query("select accession, form from filings", accessions=keys).rows())
        arrivals = {row[0]: Arrival(*row) for row in said}
        for unit in some.values():
            versions = stored.get(unit.key, [])
            cik = int(unit.company) if unit.company and unit.company.isdecimal() else None
            origin = urlsplit(versions[-1].url or unit.key).path if versions else unit.key
            known = arrivals.get(unit.key) or Arrival(unit.key, cik, forms.get(unit.key), origin)
            arrivals[unit.key] = replace(known, failure=unit.reason)
        record_arrivals(store, list(arrivals.values()))


def _details(hints: Hints) -> dict[str, Any]:
    return hints.model_dump(mode="json", exclude_none=True)
