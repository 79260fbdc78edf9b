"""The project layer: what is extracted from each filing, the projects that it resolves into, their graph and marts."""

from edgar_assets.store.schema import declared_in
from edgar_assets.store.tables.projects import extraction, graph, marts, resolution

RELATIONS = declared_in(extraction, resolution, graph, marts)
