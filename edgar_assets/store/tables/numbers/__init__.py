"""Reported facts, ownership, and the marts built on them."""

from edgar_assets.store.schema import declared_in
from edgar_assets.store.tables.numbers import facts, holdings, insiders, marts, profiles, quality, segments

RELATIONS = declared_in(facts, marts, segments, insiders, holdings, profiles, quality)
