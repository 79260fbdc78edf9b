"""The stages that work a company at a time: resolution with timelines and the graph's links, and project vectors."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any

import pyarrow as pa

from edgar_assets.errors import ConfigurationError
from edgar_assets.pipeline.progress import progress
from edgar_assets.pipeline.projects.boundary import Outcome, overrides_of, taxonomy_of
from edgar_assets.pipeline.versions import version_of
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.store import Store, Unit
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
    RESOLVED_MENTIONS,
)
from spid.graph import links_of
from spid.overrides import Overrides
from spid.records import Report
from spid.resolution import Resolver
from spid.timeline import History, follow

COMPANIES_PER_COMMIT = 200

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


def resolve_projects(store: Store, only: Collection[str] | None = None) -> Outcome:
    """A company's mentions, projects, timelines and links change in one commit, since the views join them."""
    overrides = overrides_of(store.settings)
    outcome = Outcome(notices=_check_overrides(store, overrides))
    resolver = Resolver(taxonomy_of(store.settings), load_embedder(store.settings).embed, overrides)
    for units in _pending_companies(store, [RESOLVED, LINKED], "Resolving projects", only):
        companies = [unit.key for unit in units[RESOLVED]]
        mentions = store.query("from extracted_mentions order by company_id, mention_id", companies=companies)
        reports, history = list(map(Report._make, mentions.select(Report._fields).iter_rows())), History()
        for _, own in groupby(reports, key=lambda report: report.company_id):
            follow(resolver.resolve(own), history)
        rows = {
            RESOLVED_MENTIONS: mentions.to_arrow(),
            MENTION_ASSIGNMENTS: MENTION_ASSIGNMENTS.from_dicts(history.assignments),
            PROJECT_VERSIONS: PROJECT_VERSIONS.from_dicts(history.versions),
            PROJECT_EVENT_VERSIONS: PROJECT_EVENT_VERSIONS.from_dicts(history.events),
            MENTION_LINKS: MENTION_LINKS.from_dicts(_links(reports)),
        }
        outcome.counts["companies"] += store.commit_together(units, rows)[RESOLVED]
    return outcome


def copy_resolved_mentions(store: Store) -> None:
    """Projects of format 1 have no copy of their mentions. They need one before any is extracted again."""
    if len(store.query("select 1 from mention_assignments where input_accessions is null limit 1")):
        resolve_projects(store)


def embed_projects(store: Store, only: Collection[str] | None = None) -> Outcome:
    embedder, outcome = load_embedder(store.settings), Outcome()
    for units in _pending_companies(store, [PROJECTS_EMBEDDED], "Embedding projects", only):
        companies = [unit.key for unit in units[PROJECTS_EMBEDDED]]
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
        store.commit_together(units, {PROJECT_EMBEDDING_VERSIONS: described.append_column("vector", column)})
        outcome.counts["embedded"] += len(new)
    return outcome


def _pending_companies(
    store: Store, stages: Sequence[Stage], description: str, only: Collection[str] | None
) -> Iterator[dict[Stage, list[Unit]]]:
    """Some companies at a time that any of the stages has yet to build, with a unit for each stage.

    A build of `only` some does not wait for one of all.
    """
    with store.leases.hold(stages[0].name) if only is None else nullcontext():
        versions = {stage: version_of(stage, store.settings) for stage in stages}
        due = (store.ledger.pending(stage, versions[stage], companies=only) for stage in stages)
        pending = {unit.key for units in due for unit in units}
        with progress(description, len(pending)) as advance:
            for keys in in_slices(sorted(pending), COMPANIES_PER_COMMIT):
                basis = store.ledger.seq()
                yield {stage: [Unit(key, key, versions[stage], basis) for key in keys] for stage in stages}
                advance(len(keys))


def _links(reports: Sequence[Report]) -> Iterator[dict[str, Any]]:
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
