"""Who and what EDGAR lists, and how much of it we hold."""

from edgar_assets.store.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
