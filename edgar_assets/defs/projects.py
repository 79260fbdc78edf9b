"""From filings to projects: the gate, extraction, resolution, timelines and the graph."""

from collections.abc import Iterator

import dagster as dg

from edgar_assets.defs.common import BY_SHARD, PROJECTS, StoreParam, report, shards
from edgar_assets.store.tables.projects import graph, resolution
from edgar_assets.store.tables.projects.extraction import EXTRACTED, GATED


class ExtractionConfig(dg.Config):
    offline: bool = False


@dg.asset(**BY_SHARD, group_name="projects", tags=PROJECTS, deps=["merge"], kinds={"python"})
def project_candidates(context: dg.AssetExecutionContext, store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per focus window: the sentences of a paragraph that may describe a project."""
    from edgar_assets.pipeline.projects.candidates import gate_filings

    return report(store, GATED, **gate_filings(store, shards(context)).metadata)


@dg.asset(**BY_SHARD, group_name="projects", tags=PROJECTS, deps=[project_candidates], kinds={"python", "openai"})
def project_mentions(
    context: dg.AssetExecutionContext, store: StoreParam, config: ExtractionConfig
) -> dg.MaterializeResult[None]:
    """One row per mention of a project, with a checked quote, from the rules or, if it is chosen, from a model."""
    from edgar_assets.pipeline.projects.mentions import extract_mentions

    return report(store, EXTRACTED, **extract_mentions(store, shards(context), offline=config.offline).metadata)


@dg.multi_asset(
    group_name="projects",
    specs=[
        dg.AssetSpec(view.name, deps=[source], description=view.description, tags=PROJECTS, kinds={"python"})
        for view, source in ((resolution.PROJECTS, "project_mentions"), (resolution.PROJECT_TIMELINE, "projects"))
    ],
)
def resolved_projects(store: StoreParam) -> Iterator[dg.MaterializeResult[None]]:
    """One pass makes both, since a project's state is where its timeline ends."""
    from edgar_assets.pipeline.projects.companies import resolve_projects

    metadata = resolve_projects(store).metadata
    store.publish()
    for name, rows in store.count(resolution.PROJECTS, resolution.PROJECT_TIMELINE).items():
        yield dg.MaterializeResult(asset_key=name, metadata={**metadata, "dagster/row_count": rows})
        metadata = {}


@dg.asset(group_name="projects", tags=PROJECTS, deps=["projects"], kinds={"python"})
def project_embeddings(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per project, with a vector for finding similar ones."""
    from edgar_assets.pipeline.projects.companies import embed_projects

    return report(store, resolution.PROJECTS_EMBEDDED, **embed_projects(store).metadata)


@dg.asset(group_name="projects", tags=PROJECTS, deps=["project_timeline"], kinds={"python", "duckdb"})
def knowledge_graph(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per node in `kg_nodes` and per edge in `kg_edges`; each edge cites a mention."""
    from edgar_assets.pipeline.projects.companies import link_projects

    return report(store, graph.LINKED, **link_projects(store).metadata)
