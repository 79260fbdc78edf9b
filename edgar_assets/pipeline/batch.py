"""A batch: the units that a builder is given at one time, and the view of the store that it may read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

import duckdb

from edgar_assets.errors import DeclarationError
from edgar_assets.store import Store, Unit
from edgar_assets.store.schema import Relation, Stage, View
from edgar_assets.store.store import Scope
from edgar_assets.store.tables import named_in, read_by, stages_under

if TYPE_CHECKING:
    import polars as pl


@dataclass
class Batch:
    store: Store
    stage: Stage
    units: dict[str, Unit]  # by key: an accession, a company_id
    counts: Counter[str] = field(default_factory=Counter)  # anything worth reporting, such as "embedded"

    @property
    def keys(self) -> list[str]:
        return list(self.units)

    def query(self, sql: str, parameters: Sequence[Any] | None = None) -> "pl.DataFrame":
        """Run SQL on the rows of these filings or companies alone.

        It sees only what the stage's inputs made, since a change in anything else would not rebuild the result.
        """
        refused = {each.name: self._why_unreadable(each) for each in named_in(sql)}
        scope = Scope(accessions=self.keys) if self.stage.per_filing else Scope(companies=self.keys)
        with self.store.reading(" ".join(name for name in refused if not refused[name]), **scope) as db:
            try:
                return cast("pl.DataFrame", db.sql(sql, params=parameters).pl())
            except duckdb.CatalogException as error:  # a name in the SQL may be only a column's, so DuckDB decides
                for name, reason in refused.items():
                    if reason and f"name {name} does not exist" in str(error).lower():
                        raise DeclarationError(f"The stage {self.stage.name} reads {name}, which {reason}.") from None
                raise

    def _why_unreadable(self, relation: Relation) -> str | None:
        if others := sorted(stage.name for stage in stages_under(relation) - {self.stage, *self.stage.inputs}):
            return f"comes from a stage that is not among its inputs: {', '.join(others)}"
        if isinstance(relation, View) and (self.stage.per_filing or relation.whole):  # as where an amendment counts
            tables = ", ".join(each.name for each in read_by(relation))
            return f"is a view whose rows depend on filings outside the batch. Read what it is made from: {tables}"
        return None

    def update(self, key: str, **fields: Any) -> None:
        """Change what the ledger will record of a unit."""
        self.units[key] = replace(self.units[key], **fields)

    def fail(self, key: str, reason: object) -> None:
        """Record a unit as failed. It keeps any rows that it had, and `reprocess` tries it again."""
        self.update(key, state="failed", reason=str(reason))

    def skip(self, key: str) -> None:
        """Leave a unit as it is in the ledger."""
        del self.units[key]
