"""The extract catalog as a user reads it: each raw object, where its bytes are, and whether its rows are current."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from edgar_assets.pipeline.corpus import intake
from edgar_assets.pipeline.corpus.parse import pending_filings
from edgar_assets.pipeline.numbers import companyfacts as facts
from edgar_assets.store import Store
from edgar_assets.store.catalog import extracts
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.numbers.facts import COMPANYFACTS


class ExtractRecord(NamedTuple):
    source: str
    kind: str
    key: str
    sha256: str
    bytes: int
    content_type: str | None
    url: str | None
    etag: str | None
    last_modified: str | None
    source_updated_at: datetime | None
    fetched_at: datetime
    stored_at: datetime
    parent_sha256: str | None
    # These two are kept for filings and companyfacts, which a later stage reads. The rest are read as they arrive.
    processor_version: str | None
    stale: bool | None
    locations: list[str]


def extract_records(store: Store, keys: Sequence[str] = ()) -> Iterator[ExtractRecord]:
    """Every stored version of the objects with these keys, or of all. An object's latest is last."""
    stored = extracts.c
    query = sa.select(*(stored[name] for name in ExtractRecord._fields if name in stored))
    query = query.where(stored.key.in_(keys) if keys else sa.true())
    with store.catalog.reading() as db:
        rows = db.execute(query.order_by(stored.source, stored.kind, stored.key, stored.fetched_at)).mappings().all()
    states = dict(_read_states(store, keys or None))
    for row in rows:
        version, stale = states.get((row["source"], row["kind"], row["key"]), (None, None))
        yield ExtractRecord(**row, processor_version=version, stale=stale, locations=store.raw.locations(row["sha256"]))


def _read_states(store: Store, keys: Sequence[str] | None) -> Iterator[tuple[tuple[str, ...], tuple[str | None, bool]]]:
    """By object: the version that last read it, and whether it is due to be read again."""
    filings = {unit.key for unit in pending_filings(store)}
    companies = {extract.key for extract in facts.stale_companyfacts(store, keys)}
    for module, stage, due in ((intake, PARSED, filings), (facts, COMPANYFACTS, companies)):
        versions = {key: unit.version for key, unit in store.ledger.units(stage, keys).items()}
        for key in due | versions.keys():
            yield (module.SOURCE, module.KIND, key), (versions.get(key), key in due)
