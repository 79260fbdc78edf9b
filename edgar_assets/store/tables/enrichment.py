"""Claims and series from outside datasets."""

from edgar_assets.store.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
