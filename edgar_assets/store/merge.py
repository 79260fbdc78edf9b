"""The merge: one transaction that makes a batch's units current, and retracts what a revised filing had given."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.store.batches import write_batch
from edgar_assets.store.catalog import batches, in_slices, retracted, select_in, superseded, units, upsert
from edgar_assets.store.ledger import Unit
from edgar_assets.store.plugin_tables import require_plugins
from edgar_assets.store.schema import Stage
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import STAGES
from edgar_assets.store.tables.corpus import CHANGE_LOG, CHANGES, PARSED

Record = Mapping[Any, Any]
Filings = Collection[tuple[str, str]]  # each a company and an accession

_RETIRED = {"state": "retired", "batch_id": None, "digest": None, "output": None, "reason": None, "lost": None}


@dataclass
class Merge:
    db: sa.Connection
    seq: int
    storage: Storage
    _changes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_plugins(self.db)  # one may have been added since this process began

    def take(self, stage: Stage, batch_id: str, offered: Sequence[Record]) -> int:
        """Insert each unit if it is absent, and replace it only with a better one. Returns how many were taken."""
        stored = self._find(stage, [unit["key"] for unit in offered])
        taken, kept, replaced, revised = [], [], [], set[tuple[str, str]]()
        for unit in ({**asdict(Unit("")), **each} for each in offered):  # an older format staged fewer fields
            old = stored.get(unit["key"])
            if old and not _replaces(stage, unit, old):
                kept += _ledger_update(stage, unit, old)
                replaced += [(batch_id, unit["key"])] if unit["has_rows"] else []
                continue
            is_recovered = old and old["lost"] and not unit["lost"]
            has_changed = not old or is_recovered or not _has_same_output(stage, unit, old)
            taken.append(
                _as_row(stage, unit)
                | {"batch_id": batch_id if unit["has_rows"] else None}
                | {"seq": old["seq"] if old and not has_changed else self.seq}
                | {"retracted_seq": old["retracted_seq"] if old else 0}
            )
            if old:
                replaced.append((old["batch_id"], old["key"]))
            if stage is PARSED and has_changed:
                self._log_change(unit, old)
                revised.update((company, unit["key"]) for company in _companies_to_retract_from(unit, old))
        upsert(self.db, units, taken + kept)
        self._supersede(replaced)
        self._retract_from_dependants(stage, revised)
        return len(taken)

    def finish(self) -> None:
        """Add this commit's filings to the `changes` table, inside the commit so that a cursor misses none."""
        if self._changes:
            rows = [(self.seq, accession, change, now()) for accession, change in self._changes.items()]
            write_batch(self.storage, CHANGE_LOG, [], {CHANGES: CHANGES.from_tuples(rows)}).register(self.db, "live")

    def retire(self, stage: Stage, keys: Collection[str]) -> None:
        """Retire filings' units, and retract what was built on them, until their stage builds them again."""
        self._retract(stage, {(row["company"], key) for key, row in self._find(stage, list(keys)).items()})

    def _retract(self, stage: Stage, filings: Filings) -> None:
        """A filing's own unit goes whole. A company's unit loses the rows that were made from the filing."""
        by_unit = defaultdict(list)
        for company, accession in filings:
            by_unit[company if stage.per_company else accession].append((company, accession))
        stored = self._find(stage, list(by_unit))
        # Even an absent unit is marked, since work on it may be under way with the old rows in hand.
        rows = [
            {**_as_row(stage, asdict(Unit(key, some[0][0]))), **_RETIRED, "seq": 0, **stored.get(key, {})}
            for key, some in by_unit.items()
        ]
        done = [row for row in rows if row["state"] == "done"]
        if stage.per_company:
            marks = [
                {"batch_id": row["batch_id"], "key": row["key"], "accession": accession}
                for row in done
                for _, accession in by_unit[row["key"]]
                if row["batch_id"]
            ]
            upsert(self.db, retracted, marks)
        replaced = [] if stage.per_company else [(row["batch_id"], row["key"]) for row in rows]
        for row in rows:
            row |= {"seq": self.seq} if row["state"] == "done" else {}
            row |= {"digest": None, "output": None} if stage.per_company else _RETIRED
            row["retracted_seq"] = self.seq
        upsert(self.db, units, rows)
        self._supersede(replaced)
        self._retract_from_dependants(stage, [filing for row in done for filing in by_unit[row["key"]]])

    def _retract_from_dependants(self, stage: Stage, filings: Filings) -> None:
        for dependant in STAGES.values():
            if filings and stage in dependant.inputs:
                self._retract(dependant, filings)

    def _supersede(self, replaced: Iterable[tuple[str | None, str]]) -> None:
        rows = [{"batch_id": batch_id, "key": key} for batch_id, key in replaced if batch_id]
        upsert(self.db, superseded, rows)
        in_use = sa.exists().where(units.c.batch_id == batches.c.id)
        for some in in_slices(sorted({row["batch_id"] for row in rows})):
            unused = sa.select(batches.c.id).where(batches.c.id.in_(some), ~in_use)
            retire_batches(self.db, self.db.scalars(unused).all())

    def _log_change(self, unit: Record, old: Record | None) -> None:
        was_shown = old is not None and old["state"] == "done"
        if unit["state"] == "done":
            self._changes[unit["key"]] = self._changes.get(unit["key"], "revised" if was_shown else "added")
        elif was_shown:
            self._changes[unit["key"]] = "withdrawn"

    def _find(self, stage: Stage, keys: Sequence[str]) -> dict[str, Record]:
        query = sa.select(units).where(units.c.stage == stage.name)
        return {row.key: row._mapping for row in select_in(self.db, query, units.c.key, keys)}


def retire_batches(db: sa.Connection, ids: Sequence[str]) -> None:
    """Their files stay through the grace period, for readers that still hold older views."""
    db.execute(batches.update().where(batches.c.id.in_(ids)).values(state="retired", changed_at=now()))
    for table in (superseded, retracted):
        db.execute(table.delete().where(table.c.batch_id.in_(ids)))


def _as_row(stage: Stage, unit: Record) -> dict[str, Any]:
    return {"stage": stage.name} | {name: value for name, value in unit.items() if name in units.c}


def _replaces(stage: Stage, new: Record, old: Record) -> bool:
    is_worse = _is_late(stage, new, old) or _is_a_failed_retry(new, old) or _rank(new) < _rank(old)
    return not is_worse and not _is_same(stage, new, old)


def _ledger_update(stage: Stage, new: Record, old: Record) -> list[Record]:
    """What the ledger learns from a result whose rows are not taken."""
    if _is_late(stage, new, old):
        return []
    if _is_a_failed_retry(new, old):
        return [{**old, "reason": new["reason"]}] if new["basis"] >= old["basis"] else []
    return [{**old, "basis": new["basis"], "reason": new["reason"]}] if _rank(new) >= _rank(old) else []


def _is_late(stage: Stage, new: Record, old: Record) -> bool:
    """Whether the work began before one of its filings was retracted."""
    return bool(stage.inputs) and new["basis"] < old["retracted_seq"]


def _is_a_failed_retry(new: Record, old: Record) -> bool:
    return new["state"] == "failed" and old["state"] in ("done", "withdrawn")


def _rank(unit: Record) -> tuple[str, int]:
    return unit["revision"], unit["basis"]


def _is_same(stage: Stage, new: Record, old: Record) -> bool:
    return _has_same_output(stage, new, old) and _agree(new, old, "digest", "version", "lost")


def _has_same_output(stage: Stage, new: Record, old: Record) -> bool:
    """A stage that has no inputs also knows its output by the digest of what it was given."""
    was_given_the_same = not stage.inputs and bool(new["digest"]) and _agree(new, old, "digest", "version", "state")
    return was_given_the_same or (bool(new["output"]) and _agree(new, old, "output"))  # format 1 kept none


def _agree(new: Record, old: Record, *fields: str) -> bool:
    return all(new[name] == old[name] for name in fields)


def _companies_to_retract_from(new: Record, old: Record | None) -> set[str]:
    """None, if the same bytes were only read by another version: what was built on them is then stale, not wrong."""
    if old and new["digest"] and _agree(new, old, "digest", "state", "company"):
        return set()
    return {*new["cited_by"], *([old["company"]] if old and old["state"] == "done" else [])}
