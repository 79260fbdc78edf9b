"""The ledger of units: what each stage has done, and so what is missing or stale."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from edgar_assets.store.catalog import Catalog, batches, head, in_slices, units
from edgar_assets.store.schema import Stage

UnitState = Literal["done", "failed", "withdrawn", "retired"]


@dataclass(frozen=True, slots=True)
class Unit:
    """One stage's work on one filing, company or series."""

    key: str  # the value of the stage's unit column, as text
    company: str | None = None  # its company_id
    version: str = ""  # of the code, model and settings that made it
    basis: int = 0  # the commit up to which its inputs were read
    revision: str = ""  # where several results compete, the highest wins; between equals, the later basis
    digest: str | None = None  # of its inputs or rows; a result with the same digest and version changes nothing
    state: UnitState = "done"
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Shards:
    """Some of the shards into which companies are split."""

    chosen: frozenset[int]
    count: int

    def __contains__(self, company: object) -> bool:
        return shard_of(str(company), self.count) in self.chosen


ALL_SHARDS = Shards(frozenset([0]), 1)


def shard_of(company: str, count: int) -> int:
    """A hash spreads the old, low CIKs, which are the large filers; ranges would not."""
    return int.from_bytes(hashlib.sha256(company.encode()).digest()[:8]) % count


def digest_of(*parts: object) -> str:
    """A short hash of values whose `repr` is stable, for a unit's version or digest."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def unit_of(row: sa.Row[Any]) -> Unit:
    return Unit(row.key, row.company, row.version, row.basis, row.revision, row.digest, row.state, row.reason)


@dataclass(frozen=True)
class Ledger:
    catalog: Catalog

    def seq(self) -> int:
        """The number of the latest commit."""
        with self.catalog.reading() as db:
            return int(db.execute(sa.select(head.c.seq)).scalar_one())

    def pending(
        self, stage: Stage, version: str, shards: Shards = ALL_SHARDS, *, retry_failed: bool = False
    ) -> list[Unit]:
        """The units that a stage has not built from its present inputs with this version, company by company."""
        with self.catalog.reading() as db:
            basis: int = db.execute(sa.select(head.c.seq)).scalar_one()
            stale = db.execute(_stale(stage, version, retry_failed)).all()
            batched = sa.select(batches.c.staged_units).where(
                batches.c.state == "staged", batches.c.stage == stage.name
            )
            offered = (
                unit for batch in db.execute(batched.order_by(batches.c.changed_at)) for unit in batch.staged_units
            )
            staged = {unit["key"]: unit["basis"] for unit in offered if unit["version"] == version}
        found = {row.key: row.company for row in stale if staged.get(row.key, -1) < row.seq}
        work = (Unit(key, company, version, basis) for key, company in found.items() if (company or key) in shards)
        return sorted(work, key=lambda unit: (unit.company or "", unit.key))

    def waiting(self, stage: Stage) -> int:
        """How many units are missing or have newer inputs, whatever version made them."""
        with self.catalog.reading() as db:
            return len(set(db.scalars(_stale(stage, None, retry_failed=False))))

    def units(
        self, stage: Stage, keys: Sequence[str] | None = None, *, state: UnitState | None = None
    ) -> dict[str, Unit]:
        query = sa.select(units).where(units.c.stage == stage.name, units.c.state == state if state else sa.true())
        queries = [query] if keys is None else [query.where(units.c.key.in_(some)) for some in in_slices(keys)]
        with self.catalog.reading() as db:
            return {row.key: unit_of(row) for each in queries for row in db.execute(each)}

    def changed_since(self, stage: Stage, seq: int) -> list[Unit]:
        """The units that a later commit added, replaced or took down. Read `seq()` first for the next cursor."""
        query = sa.select(units).where(units.c.stage == stage.name, units.c.seq > seq)
        with self.catalog.reading() as db:
            return [unit_of(row) for row in db.execute(query.order_by(units.c.seq, units.c.key))]

    def companies_changed(self, stages: Collection[Stage], seq: int) -> list[str]:
        names = [stage.name for stage in stages]
        query = sa.select(units.c.company).where(units.c.stage.in_(names), units.c.seq > seq).distinct()
        with self.catalog.reading() as db:
            return [row.company for row in db.execute(query) if row.company]

    def last_change(self, stage: Stage) -> int:
        with self.catalog.reading() as db:
            return db.scalar(sa.select(sa.func.max(units.c.seq)).where(units.c.stage == stage.name)) or 0

    def failures(self, stage: Stage) -> list[Unit]:
        """Units whose last attempt failed, including those that still show the rows of an earlier one."""
        failed = units.c.reason.is_not(None) & units.c.state.in_(["failed", "done"])
        with self.catalog.reading() as db:
            return [unit_of(row) for row in db.execute(sa.select(units).where(units.c.stage == stage.name, failed))]

    def states(self, stage: Stage) -> Counter[str]:
        query = (
            sa.select(units.c.state, sa.func.count().label("n"))
            .where(units.c.stage == stage.name)
            .group_by(units.c.state)
        )
        with self.catalog.reading() as db:
            return Counter({row.state: row.n for row in db.execute(query)})


def _stale(stage: Stage, version: str | None, retry_failed: bool) -> sa.Select[Any] | sa.CompoundSelect[Any]:
    source, built = units.alias("source"), units.alias("built")
    link = source.c.company if stage.per_company else source.c.key
    failed = built.c.reason.is_not(None) & (built.c.state != "withdrawn") if retry_failed else sa.false()
    query = (
        sa.select(link.label("key"), source.c.company, source.c.seq)
        .join_from(source, built, (built.c.stage == stage.name) & (built.c.key == link), isouter=True)
        .where(source.c.stage.in_([each.name for each in stage.inputs]), link.is_not(None))
        .where(
            built.c.key.is_(None)
            | (built.c.state == "retired")
            | failed
            | (built.c.basis < source.c.seq)
            | (sa.false() if version is None else built.c.version != version)
        )
    )
    if not stage.per_company:
        return query.where(source.c.state == "done")
    # A company whose only filing moved to another has no input left to point at it.
    own = sa.select(units.c.key, units.c.company, units.c.seq)
    return sa.union_all(query, own.where(units.c.stage == stage.name, units.c.state == "retired"))
