"""The extract catalog: what each raw object is, where it came from, and when its source was last asked."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.store.catalog import Catalog, extracts, select_in, upsert
from edgar_assets.store.raw import RawObjects


@dataclass(frozen=True, slots=True)
class Extract:
    source: str  # edgar, fred, kaggle, ...
    kind: str  # filing, submissions, companyfacts, ...
    key: str  # an accession, a CIK, a series id, ...
    sha256: str
    bytes: int
    content_type: str | None = None
    url: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    source_updated_at: datetime | None = None
    parent_sha256: str | None = None  # of the archive that it came out of
    details: Mapping[str, Any] = field(default_factory=dict)
    fetched_at: datetime = field(default_factory=now)  # when the source last gave or confirmed these bytes
    stored_at: datetime = field(default_factory=now)
    lost_at: datetime | None = None  # when a repair found its bytes missing or damaged


@dataclass(frozen=True)
class Extracts:
    catalog: Catalog
    raw: RawObjects

    def put(self, source: str, kind: str, key: str, body: bytes | Path, **fields: Any) -> Extract:
        """Store a body as the current version of an object. Bytes that are already held are not written again."""
        size = len(body) if isinstance(body, bytes) else body.stat().st_size
        extract = Extract(source, kind, key, self.raw.put(body), size, **fields)
        self.record([extract])
        return extract

    def record(self, records: Sequence[Extract]) -> None:
        """Note objects that are in the raw store. For one already noted, all but `stored_at` is updated."""
        rows = list({(r.source, r.kind, r.key, r.sha256): asdict(r) for r in records}.values())
        with self.catalog.writing() as db:
            upsert(db, extracts, rows, unchanged=("stored_at",))

    def current(self, source: str, kind: str, key: str) -> Extract | None:
        versions = self.versions(source, kind, [key]).get(key)
        return versions[-1] if versions else None

    def versions(self, source: str, kind: str, keys: Sequence[str] | None = None) -> dict[str, list[Extract]]:
        """Every stored version of the given objects, or of all of a kind; the current one is last."""
        of_kind = (extracts.c.source == source) & (extracts.c.kind == kind)
        query = sa.select(extracts).where(of_kind).order_by(extracts.c.fetched_at)
        found = defaultdict(list)
        with self.catalog.reading() as db:
            for row in select_in(db, query, extracts.c.key, keys):
                found[row.key].append(Extract(**row._mapping))
        return dict(found)

    def holding(self, source: str, kind: str, sha256: str) -> list[Extract]:
        """The objects that have had exactly these bytes."""
        found = self.catalog.rows(sa.select(extracts).where(extracts.c.sha256 == sha256))
        return [Extract(**row._mapping) for row in found if (row.source, row.kind) == (source, kind)]
