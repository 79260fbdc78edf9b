"""The stages that work a company at a time: resolution with timelines, project vectors, and the graph's links."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import pyarrow as pa

from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.projects.boundary import Outcome, as_our_errors
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.store import Store, Unit, digest_of
from edgar_assets.store.catalog import in_slices
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables.projects.graph import LINKED, MENTION_LINKS
from edgar_assets.store.tables.projects.resolution import (
    MENTION_ASSIGNMENTS,
    PROJECT_EMBEDDING_VERSIONS,
    PROJECT_EVENT_VERSIONS,
    PROJECT_VERSIONS,
    PROJECTS_EMBEDDED,
    RESOLVED,
)
from spid.graph import GRAPH_VERSION, links_of
from spid.overrides import Overrides, load_overrides
from spid.records import Report
from spid.resolution import RESOLUTION_VERSION, Resolver
from spid.taxonomy import load_taxonomy
from spid.timeline import History, follow

COMPANIES_PER_COMMIT = 200

# A project is described anew only when its label changes, so most filings embed nothing.
_DESCRIPTIONS = """
    with described as (
        select
            project_id, step, v.company_id, known_at,
            title || '. ' || replace(v.project_type, '_', ' ') || '. ' || left(quote, 240) as text
        from project_versions v join extracted_mentions on mention_id = first_mention_id
    )
    from described qualify text is distinct from lag(text) over (partition by project_id order by step)
    order by project_id, step
"""


def resolve_projects(store: Store) -> Outcome:
    embedder = load_embedder(store.settings)
    with as_our_errors():
        taxonomy = load_taxonomy(store.settings.taxonomy_file)
        overrides = load_overrides(store.settings.project_overrides_file)
    outcome = Outcome(notices=_check_overrides(store, overrides))
    resolver = Resolver(taxonomy, embedder.embed, overrides)
    version = digest_of(RESOLUTION_VERSION, taxonomy.digest, embedder.model, overrides)
    for units in _stale_companies(store, RESOLVED, version, "Resolving projects"):
        history = History()
        for _, reports in groupby(_reports(store, units), key=lambda report: report.company_id):
            follow(resolver.resolve(reports), history)
        rows = {
            MENTION_ASSIGNMENTS: MENTION_ASSIGNMENTS.from_dicts(history.assignments),
            PROJECT_VERSIONS: PROJECT_VERSIONS.from_dicts(history.versions),
            PROJECT_EVENT_VERSIONS: PROJECT_EVENT_VERSIONS.from_dicts(history.events),
        }
        outcome.counts["companies"] += store.commit(RESOLVED, units, rows)
    return outcome


def embed_projects(store: Store) -> Outcome:
    embedder, outcome = load_embedder(store.settings), Outcome()
    for units in _stale_companies(store, PROJECTS_EMBEDDED, embedder.model, "Embedding projects"):
        companies = [unit.key for unit in units]
        described = store.query(_DESCRIPTIONS, companies=companies).to_arrow()
        same_model = [
            key
            for key, unit in store.ledger.units(PROJECTS_EMBEDDED, companies).items()
            if unit.version == embedder.model
        ]
        held = store.query("select text, vector from project_embedding_versions", companies=same_model)
        vectors: dict[str, Any] = dict(zip(held["text"], held["vector"].to_numpy(), strict=True))
        texts = described["text"].to_pylist()
        new = sorted(set(texts) - vectors.keys())
        vectors.update(zip(new, embedder.embed(new), strict=True))
        column = pa.array([vectors[text] for text in texts], pa.list_(pa.float32()))
        store.commit(PROJECTS_EMBEDDED, units, {PROJECT_EMBEDDING_VERSIONS: described.append_column("vector", column)})
        outcome.counts["embedded"] += len(new)
    return outcome


def link_projects(store: Store) -> Outcome:
    outcome = Outcome()
    for units in _stale_companies(store, LINKED, str(GRAPH_VERSION), "Linking projects"):
        links = MENTION_LINKS.from_dicts(
            link._asdict()
            | {"node_id": link.node_id, "mention_id": report.mention_id}
            | {"company_id": report.company_id, "filed_at": report.filed_at}
            for report in _reports(store, units)
            for link in links_of(report)
        )
        outcome.counts["companies"] += store.commit(LINKED, units, {MENTION_LINKS: links})
    return outcome


def _stale_companies(store: Store, stage: Stage, version: str, description: str) -> Iterator[Sequence[Unit]]:
    with store.leases.hold(stage.name):
        pending = store.ledger.pending(stage, version)
        with progress(description, len(pending)) as advance:
            for units in in_slices(pending, COMPANIES_PER_COMMIT):
                yield units
                advance(len(units))


def _reports(store: Store, units: Sequence[Unit]) -> Iterator[Report]:
    query = f"select {', '.join(Report._fields)} from extracted_mentions order by company_id, mention_id"
    return map(Report._make, store.query(query, companies=[unit.key for unit in units]).iter_rows())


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
