"""The project layer."""

from edgar_assets.store.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
