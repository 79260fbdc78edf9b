"""The merge: one transaction that makes a batch's units current and takes down whatever they replace."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from edgar_assets.clock import now
from edgar_assets.store.batches import write_batch
from edgar_assets.store.catalog import batches, in_slices, superseded, units, upsert
from edgar_assets.store.schema import Stage
from edgar_assets.store.storage import Storage
from edgar_assets.store.tables import STAGES
from edgar_assets.store.tables.corpus import CHANGE_LOG, CHANGES, PARSED

Record = Mapping[Any, Any]


@dataclass
class Merge:
    db: sa.Connection
    seq: int
    storage: Storage
    _changes: dict[str, str] = field(default_factory=dict)

    def take(self, stage: Stage, batch_id: str, offered: Sequence[Record]) -> int:
        """Insert each unit if it is absent, and replace it only with a better one. Returns how many were taken."""
        held = {row["key"]: row for row in self._find(stage, [unit["key"] for unit in offered])}
        voided = self._voided_at(stage, [unit["key"] for unit in offered])
        taken, updated, dead, retracted = [], [], [], []
        for unit in offered:
            old = held.get(unit["key"])
            if unit["basis"] < max(voided.get(unit["key"], 0), _retired_at(old)):
                pass
            elif old and unit["state"] == "failed" and old["state"] in ("done", "withdrawn"):
                if unit["basis"] >= old["basis"]:  # a failed retry is noted, but must not cost the rows we have
                    updated.append({**old, "reason": unit["reason"]})
            elif old and _rank(unit) < _rank(old):
                pass
            elif old and _is_same(unit, old):
                updated.append({**old, "basis": unit["basis"], "reason": unit["reason"]})
            else:
                retracts = bool(old and old["state"] == "done" and stage.cascades)
                taken.append(
                    {name: value for name, value in unit.items() if name != "has_rows"}
                    | {"stage": stage.name, "seq": self.seq, "batch_id": batch_id if unit["has_rows"] else None}
                    | {"retracted_seq": self.seq if retracts else old["retracted_seq"] if old else 0}
                )
                if old:
                    dead.append((old["batch_id"], old["key"]))
                if old and retracts:
                    retracted.append(old)
                if stage is PARSED:
                    self._log_change(unit, old)
                continue
            if unit["has_rows"]:
                dead.append((batch_id, unit["key"]))
        upsert(self.db, units, taken + updated)
        self._supersede(dead)
        self._retire_dependants(stage, retracted)
        return len(taken)

    def finish(self) -> None:
        """Add this commit's filings to the `changes` table, inside the commit so that a cursor misses none."""
        if self._changes:
            rows = [(self.seq, accession, change, now()) for accession, change in self._changes.items()]
            write_batch(self.storage, CHANGE_LOG, [], {CHANGES: CHANGES.from_tuples(rows)}).register(self.db, "live")

    def retire(self, stage: Stage, keys: Collection[str], *, dependants: bool = True) -> None:
        """Take units down, with everything built on them, until their stage builds them again."""
        rows = [row for row in self._find(stage, list(keys)) if row["state"] != "retired"]
        retired = {"state": "retired", "batch_id": None, "digest": None, "reason": None}
        upsert(self.db, units, [{**row, **retired, "seq": self.seq, "retracted_seq": self.seq} for row in rows])
        self._supersede((row["batch_id"], row["key"]) for row in rows)
        self._retire_dependants(stage, rows if dependants else [])

    def _retire_dependants(self, stage: Stage, rows: Sequence[Record]) -> None:
        for dependant in STAGES.values():
            if rows and stage in dependant.inputs:
                self.retire(dependant, {row["company" if dependant.per_company else "key"] for row in rows})

    def _voided_at(self, stage: Stage, keys: Sequence[str]) -> dict[str, int]:
        """For each unit, the last commit that replaced one of its inputs. Work begun before then is out of date."""
        link = units.c.company if stage.per_company else units.c.key
        inputs = units.c.stage.in_([each.name for each in stage.inputs])
        query = (
            sa.select(link.label("key"), sa.func.max(units.c.retracted_seq).label("seq")).where(inputs).group_by(link)
        )
        return {row.key: row.seq for some in in_slices(keys) for row in self.db.execute(query.where(link.in_(some)))}

    def _supersede(self, dead: Iterable[tuple[str | None, str]]) -> None:
        rows = [{"batch_id": batch_id, "key": key} for batch_id, key in dead if batch_id]
        upsert(self.db, superseded, rows)
        in_use = sa.exists().where(units.c.batch_id == batches.c.id)
        for some in in_slices(sorted({row["batch_id"] for row in rows})):
            retire_batches(
                self.db, self.db.scalars(sa.select(batches.c.id).where(batches.c.id.in_(some), ~in_use)).all()
            )

    def _log_change(self, unit: Record, old: Record | None) -> None:
        was_shown = old is not None and old["state"] == "done"
        if unit["state"] == "done":
            self._changes[unit["key"]] = self._changes.get(unit["key"], "revised" if was_shown else "added")
        elif was_shown:
            self._changes[unit["key"]] = "withdrawn"

    def _find(self, stage: Stage, keys: Sequence[str]) -> list[Record]:
        query = sa.select(units).where(units.c.stage == stage.name)
        return [
            row for some in in_slices(keys) for row in self.db.execute(query.where(units.c.key.in_(some))).mappings()
        ]


def retire_batches(db: sa.Connection, ids: Sequence[str]) -> None:
    """Their files stay through the grace period, for readers that still hold older views."""
    db.execute(batches.update().where(batches.c.id.in_(ids)).values(state="retired", changed_at=now()))
    db.execute(superseded.delete().where(superseded.c.batch_id.in_(ids)))


def _retired_at(unit: Record | None) -> int:
    """Work begun before a unit was taken down may rest on an input that has since moved to another company."""
    return int(unit["seq"]) if unit and unit["state"] == "retired" and STAGES[unit["stage"]].inputs else 0


def _rank(unit: Record) -> tuple[str, int]:
    return unit["revision"], unit["basis"]


def _is_same(new: Record, old: Record) -> bool:
    return new["digest"] is not None and all(new[name] == old[name] for name in ("digest", "version", "state"))
