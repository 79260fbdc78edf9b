"""The ledger of units: what each stage has done, and so what is missing or stale."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from edgar_assets.store.catalog import UNMERGED, Catalog, batches, head, in_slices, select_in, units
from edgar_assets.store.schema import Stage

RAW_BYTES = "raw bytes"  # what a fetched filing can lose; any other loss is of tables

UnitState = Literal["done", "failed", "withdrawn", "retired"]


@dataclass(frozen=True, slots=True)
class Unit:
    """One stage's work on one filing, company or series."""

    key: str  # the value of the stage's unit column, as text
    company: str | None = None  # its company_id
    version: str = ""  # of the code, model and settings that made it
    basis: int = 0  # the commit up to which its inputs were read
    revision: str = ""  # where several results compete, the highest wins; between equals, the later basis
    digest: str | None = None  # of what it was made from
    state: UnitState = "done"
    reason: str | None = None
    # A digest of its result; one that equals the last makes nothing stale. The store adds the rows to what is given.
    output: str | None = None
    lost: str | None = None  # what damage has taken from it: the names of tables, or its raw bytes
    cited_by: tuple[str, ...] = ()  # for a filing that is withdrawn: companies that may have its figures

    @property
    def lost_tables(self) -> list[str]:
        return self.lost.split(", ") if self.lost and self.lost != RAW_BYTES else []


class Backlog(NamedTuple):
    waiting: int  # units that the stage has yet to build, or to build again
    stale: int  # those of them whose earlier rows are shown meanwhile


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


_STORED_FIELDS = [each.name for each in fields(Unit) if each.name in units.c]


def unit_of(row: sa.Row[Any]) -> Unit:
    return Unit(*(getattr(row, name) for name in _STORED_FIELDS))


@dataclass(frozen=True)
class Ledger:
    catalog: Catalog

    def seq(self) -> int:
        """The number of the latest commit."""
        with self.catalog.reading() as db:
            return int(db.execute(sa.select(head.c.seq)).scalar_one())

    def pending(
        self,
        stage: Stage,
        versions: Sequence[str],
        shards: Shards = ALL_SHARDS,
        *,
        retry_failed: bool = False,
        companies: Collection[str] | None = None,
    ) -> list[Unit]:
        """The units that a stage has not built from its present inputs with one of these versions, by company.

        One whose inputs have lost rows is left out, since what it has is better than what could be built now.
        """
        with self.catalog.reading() as db:
            basis: int = db.execute(sa.select(head.c.seq)).scalar_one()
            due = db.execute(_due(stage, versions, retry_failed=retry_failed, companies=companies)).all()
            offered = (unit for batch in db.execute(_unmerged(stage)) for unit in batch.staged_units)
            staged = {unit["key"]: unit["basis"] for unit in offered if unit["version"] in versions}
        damaged = {
            unit.company if stage.per_company else unit.key
            for each in stage.inputs
            for unit in self.losses(each)
            if unit.lost_tables
        }
        due = [row for row in due if row.key not in damaged or (stage.per_company and row.state != "done")]
        found = {row.key: row.company for row in due if staged.get(row.key, -1) < row.seq}
        work = (Unit(key, owner, versions[0], basis) for key, owner in found.items() if (owner or key) in shards)
        return sorted(work, key=lambda unit: (unit.company or "", unit.key))

    def changed(self, stage: Stage, version: str, digests: Mapping[str, str]) -> list[Unit]:
        """For a stage with no inputs: the units that were not built, with this version, from these digests."""
        basis, built = self.seq(), self.units(stage, list(digests), state="done").values()
        current = {(unit.key, unit.digest) for unit in built if unit.version == version and not unit.reason}
        return [
            Unit(key, key if stage.per_company else None, version, basis, digest=digest)
            for key, digest in digests.items()
            if (key, digest) not in current
        ]

    def make_stale(self, stage: Stage, keys: Sequence[str]) -> None:
        with self.catalog.writing() as db:
            ours = units.update().where(units.c.stage == stage.name)
            for some in in_slices(keys):
                db.execute(ours.where(units.c.key.in_(some)).values(version=""))

    def confirm(self, stage: Stage, unchanged: Sequence[Unit]) -> None:
        """Note that pending units would come out as they are, so that they need not be built."""
        with self.catalog.writing() as db:
            for unit in unchanged:
                is_intact = (units.c.retracted_seq <= units.c.basis) & (units.c.basis < unit.basis)
                ours = units.update().where(units.c.stage == stage.name, units.c.key == unit.key, is_intact)
                db.execute(ours.values(basis=unit.basis))

    def backlog(self, stage: Stage, versions: Collection[str] | None = None) -> Backlog:
        """Without `versions`, a unit is current whatever version made it."""
        states = {row.key: row.state for row in self.catalog.rows(_due(stage, versions))}
        return Backlog(len(states), sum(state == "done" for state in states.values()))

    def stale_units(self, stage: Stage, keys: Sequence[str] | None = None) -> dict[str, str]:
        """The company of each unit whose rows are shown though its inputs have changed, or some rows are lost."""
        due = _due(stage, None).subquery()
        query = sa.select(due.c.key, due.c.company).where(due.c.state == "done")
        with self.catalog.reading() as db:
            return {row.key: row.company for row in select_in(db, query, due.c.key, keys)}

    def retracted_from(self, stage: Stage, companies: Sequence[str]) -> list[str]:
        """Those of the companies whose unit has had a filing retracted since it was built."""
        is_retracted = (units.c.state == "done") & (units.c.retracted_seq > units.c.basis)
        return [unit.key for unit in self._find(_units(stage).where(units.c.key.in_(companies), is_retracted))]

    def unmerged_batches(self, stage: Stage) -> dict[str, set[str]]:
        """The versions in each batch that is staged or held, oldest first."""
        return {row.id: {unit["version"] for unit in row.staged_units} for row in self.catalog.rows(_unmerged(stage))}

    def units(
        self, stage: Stage, keys: Sequence[str] | None = None, *, state: UnitState | None = None
    ) -> dict[str, Unit]:
        query = _units(stage).where(units.c.state == state if state else sa.true())
        with self.catalog.reading() as db:
            return {row.key: unit_of(row) for row in select_in(db, query, units.c.key, keys)}

    def changed_since(self, stage: Stage, seq: int) -> list[Unit]:
        """The units that a later commit added, replaced or retired. Read `seq()` first for the next cursor."""
        return self._find(_units(stage).where(units.c.seq > seq).order_by(units.c.seq, units.c.key))

    def companies_changed(self, stages: Collection[Stage], seq: int) -> list[str]:
        names = [stage.name for stage in stages]
        query = sa.select(units.c.company).where(units.c.stage.in_(names), units.c.seq > seq).distinct()
        return [row.company for row in self.catalog.rows(query) if row.company]

    def last_change(self, stage: Stage) -> int:
        with self.catalog.reading() as db:
            return db.scalar(sa.select(sa.func.max(units.c.seq)).where(units.c.stage == stage.name)) or 0

    def failures(self, stage: Stage) -> list[Unit]:
        """Units whose last attempt failed, including those that still show the rows of an earlier one."""
        return self._find(_units(stage).where(units.c.reason.is_not(None), units.c.state.in_(["failed", "done"])))

    def losses(self, stage: Stage) -> list[Unit]:
        """Units from which damage has taken something that has not been made or fetched again."""
        return self._find(_units(stage).where(units.c.lost.is_not(None)))

    def states(self, stage: Stage) -> Counter[str]:
        query = sa.select(units.c.state, sa.func.count().label("n")).where(units.c.stage == stage.name)
        return Counter({row.state: row.n for row in self.catalog.rows(query.group_by(units.c.state))})

    def _find(self, query: sa.Select[Any]) -> list[Unit]:
        return list(map(unit_of, self.catalog.rows(query)))


def _units(stage: Stage) -> sa.Select[Any]:
    return sa.select(units).where(units.c.stage == stage.name)


def _unmerged(stage: Stage) -> sa.Select[Any]:
    waiting = sa.select(batches).where(batches.c.state.in_(UNMERGED), batches.c.stage == stage.name)
    return waiting.order_by(batches.c.changed_at)


def _due(
    stage: Stage,
    versions: Collection[str] | None,
    *,
    retry_failed: bool = False,
    companies: Collection[str] | None = None,
) -> sa.Select[Any] | sa.CompoundSelect[Any]:
    """Units that are missing or out of date: key, company, the commit that made them so, and their state."""
    source, built, other = units.alias("source"), units.alias("built"), units.alias("other")
    own = sa.select(built.c.key, built.c.company, built.c.seq, built.c.state).where(built.c.stage == stage.name)
    if not stage.inputs:
        return own.where(built.c.lost.is_not(None))
    first, *rest = names = [each.name for each in stage.inputs]
    link = source.c.company if stage.per_company else source.c.key
    is_retracted = built.c.retracted_seq > built.c.basis
    reasons = [built.c.key.is_(None), built.c.state == "retired", built.c.lost.is_not(None)]
    reasons.append(built.c.basis < source.c.seq)
    if versions is not None:
        # A failed rebuild leaves the old version, which is current again once the change is undone. Only a filing's
        # own reading has a revision, and its reason may be a mere note.
        reasons.append(built.c.version.not_in(versions))
        reasons.append((built.c.state == "done") & built.c.reason.is_not(None) & (built.c.revision == ""))
    if retry_failed:
        reasons.append(built.c.reason.is_not(None) & (built.c.state != "withdrawn"))
    if rest and not stage.per_company:
        reasons.append(sa.exists().where(other.c.stage.in_(rest), other.c.key == link, other.c.seq > built.c.basis))
    query = (
        sa.select(link.label("key"), source.c.company, source.c.seq, built.c.state)
        .join_from(source, built, (built.c.stage == stage.name) & (built.c.key == link), isouter=True)
        .where(link.is_not(None), sa.or_(*reasons))
    )
    if companies is not None:
        query, own = query.where(source.c.company.in_(companies)), own.where(built.c.key.in_(companies))
    if not stage.per_company:
        return query.where(source.c.stage == first, source.c.state == "done")
    # A company that has lost a filing may have no input left that points at it.
    return sa.union_all(query.where(source.c.stage.in_(names)), own.where(is_retracted))
