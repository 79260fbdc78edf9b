"""The project layer: what is extracted from each filing, the projects that it resolves into, and their graph."""

from edgar_assets.store.schema import Relation
from edgar_assets.store.tables.projects import extraction, graph, resolution

RELATIONS: tuple[Relation, ...] = (*extraction.RELATIONS, *resolution.RELATIONS, *graph.RELATIONS)
