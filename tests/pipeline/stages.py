"""The stages as a run calls them, without Dagster."""

import tempfile
from pathlib import Path

from edgar_assets.pipeline.builders import builders
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.importing.ingest import import_files
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder
from edgar_assets.pipeline.numbers.marts.build import ProjectMartBuilder, StatementMartBuilder
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.companies import ProjectBuilder, ProjectEmbeddingBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.pipeline.semantic.factors import ExposureBuilder, ScoreBuilder
from edgar_assets.pipeline.semantic.item_changes import ItemChangeBuilder
from edgar_assets.store.tables import STAGES

LATER_STAGES = [
    CompanyFactsBuilder.run,
    EmbeddingBuilder.run,
    ScoreBuilder.run,
    ExposureBuilder.run,
    ItemChangeBuilder.run,
    CandidateBuilder.run,
    MentionBuilder.run,
    ProjectBuilder.run,
    ProjectEmbeddingBuilder.run,
    StatementMartBuilder.run,
    ProjectMartBuilder.run,
]


def read(store):
    parsed = Parser.run(store)
    store.merge()
    return parsed


def take_in(store, *bodies):
    with tempfile.TemporaryDirectory() as folder:
        for number, body in enumerate(bodies):
            Path(folder, f"{number}.txt").write_bytes(body)
        assert not import_files(store, [Path(folder)]).failures
    return read(store)


def catch_up(store):
    for stage in LATER_STAGES:
        stage(store)


def stale(store):
    """What `status` shows in that column."""
    versions = {stage: builder.versions(store) for stage, builder in builders().items()}
    backlogs = {name: store.ledger.backlog(each, versions.get(each)) for name, each in STAGES.items()}
    return {name: backlog.stale for name, backlog in backlogs.items() if backlog.stale}
