"""Reported facts, ownership, macro series and the marts built on them."""

from edgar_assets.store.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
