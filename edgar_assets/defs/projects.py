"""From filings to projects: the gate, extraction, resolution, timelines and the graph."""

from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from edgar_assets.defs.common import BY_SHARD, CATCH_UP, PROJECTS, StoreParam, report, row_counts, shards
from edgar_assets.store.schema import Relation
from edgar_assets.store.tables.projects import graph, resolution
from edgar_assets.store.tables.projects.extraction import EXTRACTED_MENTIONS, PROJECT_CANDIDATES


class ExtractionConfig(dg.Config):
    offline: bool = Field(False, description="Buy nothing from a model: use only the replies that are held.")


@dg.asset(**BY_SHARD, group_name="projects", tags=PROJECTS, deps=["merge"], kinds={"python"})
def project_candidates(context: dg.AssetExecutionContext, store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per focus window: the sentences of a paragraph that may describe a project."""
    from edgar_assets.pipeline.projects.candidates import gate_filings

    return report(store, PROJECT_CANDIDATES, **gate_filings(store, shards(context)).metadata)


@dg.asset(**BY_SHARD, group_name="projects", tags=PROJECTS, deps=[project_candidates], kinds={"python", "openai"})
def project_mentions(
    context: dg.AssetExecutionContext, store: StoreParam, config: ExtractionConfig
) -> dg.MaterializeResult[None]:
    """One row per mention of a project, with a checked quote, from the rules or, if it is chosen, from a model."""
    from edgar_assets.pipeline.projects.mentions import extract_mentions

    outcome = extract_mentions(store, shards(context), offline=config.offline or context.job_name == CATCH_UP)
    return report(store, EXTRACTED_MENTIONS, **outcome.metadata)


_RESOLVED: dict[str, list[Relation]] = {
    "projects": [resolution.PROJECTS],
    "project_timeline": [resolution.PROJECT_TIMELINE],
    "knowledge_graph": [graph.KG_EDGES, graph.KG_NODES],
}


@dg.multi_asset(
    group_name="projects",
    specs=[
        dg.AssetSpec(name, deps=[source], description=description, tags=PROJECTS, kinds={"python"}, skippable=True)
        for name, source, description in (
            ("projects", "project_mentions", resolution.PROJECTS.description),
            ("project_timeline", "projects", resolution.PROJECT_TIMELINE.description),
            ("knowledge_graph", "project_timeline", "One row per edge in `kg_edges`, between the nodes in `kg_nodes`."),
        )
    ],
    can_subset=True,
)
def resolved_projects(context: dg.AssetExecutionContext, store: StoreParam) -> Iterator[dg.MaterializeResult[None]]:
    """One pass makes all three, since their views join each other's rows."""
    from edgar_assets.pipeline.projects.companies import resolve_projects

    metadata = resolve_projects(store).metadata
    store.publish()
    for name, relations in _RESOLVED.items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=name, metadata=metadata | row_counts(store, *relations))
            metadata = {}


@dg.asset(group_name="projects", tags=PROJECTS, deps=["projects"], kinds={"python"})
def project_embeddings(store: StoreParam) -> dg.MaterializeResult[None]:
    """One row per project, with a vector for finding similar ones."""
    from edgar_assets.pipeline.projects.companies import embed_projects

    return report(store, resolution.PROJECT_EMBEDDINGS, **embed_projects(store).metadata)
