"""A batch: the units that a builder is given at one time, and the view of the store that it may read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

import duckdb

from edgar_assets.errors import DeclarationError
from edgar_assets.store import Store, Unit
from edgar_assets.store.schema import Stage
from edgar_assets.store.store import Scope
from edgar_assets.store.tables import named_in, stages_under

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

        It sees only tables of the stage's inputs, since a change in any other would not rebuild the result.
        """
        allowed = {self.stage, *self.stage.inputs}
        missing = {each.name: stages_under(each) - allowed for each in named_in(sql)}
        scope = Scope(accessions=self.keys) if self.stage.per_filing else Scope(companies=self.keys)
        with self.store.reading(" ".join(name for name in missing if not missing[name]), **scope) as db:
            try:
                return cast("pl.DataFrame", db.sql(sql, params=parameters).pl())
            except duckdb.CatalogException as error:
                for name, stages in missing.items():
                    if stages and f"name {name} does not exist" in str(error).lower():
                        raise DeclarationError(
                            f"The stage {self.stage.name} reads {name}, which comes from a stage that is not among "
                            f"its inputs: {', '.join(sorted(stage.name for stage in stages))}."
                        ) from None
                raise

    def update(self, key: str, **fields: Any) -> None:
        """Change what the ledger will record of a unit."""
        self.units[key] = replace(self.units[key], **fields)

    def fail(self, key: str, reason: object) -> None:
        """Record a unit as failed. It keeps any rows that it had, and `reprocess` tries it again."""
        self.update(key, state="failed", reason=str(reason))

    def skip(self, key: str) -> None:
        """Leave a unit as it is in the ledger."""
        del self.units[key]
