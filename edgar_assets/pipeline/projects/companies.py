"""The stages that work a company at a time: resolution with timelines and the graph's links, and project vectors."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

import pyarrow as pa

from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.batch import Batch
from edgar_assets.pipeline.builder import Builder
from edgar_assets.project_definitions import overrides_of, taxonomy_of
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.batches import Rows
from edgar_assets.store.tables.projects.graph import KG_EDGES, KG_NODES, LINKED, MENTION_LINKS
from edgar_assets.store.tables.projects.resolution import (
    MENTION_ASSIGNMENTS,
    PROJECT_EMBEDDING_VERSIONS,
    PROJECT_EMBEDDINGS,
    PROJECT_EVENT_VERSIONS,
    PROJECT_TIMELINE,
    PROJECT_VERSIONS,
    PROJECTS,
    PROJECTS_EMBEDDED,
    RESOLVED,
    RESOLVED_MENTIONS,
)
from spid.graph import GRAPH_VERSION, links_of
from spid.overrides import Overrides
from spid.records import StoredMention
from spid.resolution import RESOLUTION_VERSION, Resolver
from spid.timeline import History, build_history

# A project is described anew only when its label changes, so most filings embed nothing.
_DESCRIPTIONS = """
    with described as (
        select
            v.project_id, step, v.company_id, known_at, input_accessions,
            title || '. ' || replace(v.project_type, '_', ' ') || '. ' || left(quote, 240) as text
        from project_versions v join project_mentions on mention_id = first_mention_id
    )
    from described qualify text is distinct from lag(text) over (partition by project_id order by step)
    order by project_id, step
"""


class ProjectBuilder(Builder):
    """A company's mentions, projects, timelines and links change in one commit, since the views join them."""

    stage = RESOLVED
    committed_with = (LINKED,)
    version = f"{RESOLUTION_VERSION}.{GRAPH_VERSION}"
    activity = "Resolving projects"
    assets: ClassVar = {
        "projects": [PROJECTS],
        "project_timeline": [PROJECT_TIMELINE],
        "knowledge_graph": [KG_EDGES, KG_NODES],
    }
    sharded = False
    skipped_with = "projects"

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        settings = store.settings
        return [
            digest_of(cls.version, taxonomy_of(settings).digest, load_embedder(settings).model, overrides_of(settings))
        ]

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(taxonomy_of(self.settings), load_embedder(self.settings).embed, overrides_of(self.settings))

    def pending(self) -> list[Unit]:
        self.outcome.notices += _check_overrides(self.store, overrides_of(self.settings))
        return super().pending()

    def build(self, batch: Batch) -> Rows:
        mentions = batch.query("from extracted_mentions order by company_id, mention_id")
        reports, history = list(map(StoredMention._make, mentions.select(StoredMention._fields).iter_rows())), History()
        for _, own in groupby(reports, key=lambda report: report.company_id):
            build_history(self.resolver.resolve(own), history)
        return {
            RESOLVED_MENTIONS: mentions,
            MENTION_ASSIGNMENTS: MENTION_ASSIGNMENTS.from_dicts(history.assignments),
            PROJECT_VERSIONS: PROJECT_VERSIONS.from_dicts(history.versions),
            PROJECT_EVENT_VERSIONS: PROJECT_EVENT_VERSIONS.from_dicts(history.events),
            MENTION_LINKS: MENTION_LINKS.from_dicts(_links(reports)),
        }


def copy_resolved_mentions(store: Store) -> None:
    """Projects of format 1 have no copy of their mentions. They need one before any is extracted again."""
    if len(store.query("select 1 from mention_assignments where input_accessions is null limit 1")):
        ProjectBuilder.run(store)


class ProjectEmbeddingBuilder(Builder):
    """One row per project, with a vector for finding similar ones."""

    stage = PROJECTS_EMBEDDED
    version = 1
    activity = "Embedding projects"
    assets: ClassVar = {"project_embeddings": [PROJECT_EMBEDDINGS]}
    sharded = False
    skipped_with = "projects"

    @classmethod
    def versions(cls, store: Store) -> list[str]:
        return [f"{cls.version} {load_embedder(store.settings).model}"]

    def build(self, batch: Batch) -> Rows:
        described = self.store.query(_DESCRIPTIONS, companies=batch.keys).to_arrow()
        built, model = self.store.ledger.units(self.stage, batch.keys), load_embedder(self.settings).model
        same_model = [key for key, unit in built.items() if model in (unit.version, unit.version.partition(" ")[2])]
        held = self.store.query("select text, vector from project_embedding_versions", companies=same_model)
        vectors: dict[str, Any] = dict(zip(held["text"], held["vector"].to_numpy(), strict=True))
        texts = described["text"].to_pylist()
        new = sorted(set(texts) - vectors.keys())
        vectors.update(zip(new, load_embedder(self.settings).embed(new), strict=True))
        batch.counts["embedded"] = len(new)
        column = pa.array([vectors[text] for text in texts], pa.list_(pa.float32()))
        return {PROJECT_EMBEDDING_VERSIONS: described.append_column("vector", column)}


def _links(reports: Sequence[StoredMention]) -> Iterator[dict[str, Any]]:
    for report in reports:
        cited = {name: getattr(report, name) for name in ("mention_id", "accession", "company_id", "filed_at")}
        yield from (link._asdict() | {"node_id": link.node_id} | cited for link in links_of(report))


def _check_overrides(store: Store, overrides: Overrides) -> list[str]:
    """Returns a notice of the ids that this dataset does not hold, which may be of filings that are yet to come."""
    groups = (*overrides.merge, *overrides.split)
    if not (named := sorted({mention for group in groups for mention in group})):
        return []
    query = "select mention_id, company_id from extracted_mentions where mention_id in (select unnest(?::varchar[]))"
    companies = dict(store.query(query, [named]).rows())
    path = store.settings.project_overrides_file
    for group in groups:
        if len({companies[mention] for mention in group if mention in companies}) > 1:
            raise ConfigurationError(
                f"{path} joins projects of different companies: {', '.join(m[1:] for m in group)}."
            )
    unknown = [mention[1:] for mention in named if mention not in companies]
    return [f"{path} has ids that end in {', '.join(unknown)}, which match no project or mention."] if unknown else []
