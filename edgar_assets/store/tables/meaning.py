"""Passage vectors and the scores built on them."""

from edgar_assets.store.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
