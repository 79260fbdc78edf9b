"""Reported facts, ownership, and the marts built on them."""

from edgar_assets.store.schema import Relation
from edgar_assets.store.tables.numbers import facts, holdings, insiders, marts, profiles, quality, segments

RELATIONS: tuple[Relation, ...] = (
    *facts.RELATIONS,
    *marts.RELATIONS,
    *segments.RELATIONS,
    *insiders.RELATIONS,
    *holdings.RELATIONS,
    *profiles.RELATIONS,
    *quality.RELATIONS,
)
