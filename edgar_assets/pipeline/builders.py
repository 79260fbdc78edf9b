"""Every stage's builder. The assets, their checks and `status` are derived from this list."""

from edgar_assets.pipeline.builder import PLUGIN_BUILDERS, Builder
from edgar_assets.pipeline.corpus.parse import Parser
from edgar_assets.pipeline.enrichment.fred import FredBuilder
from edgar_assets.pipeline.enrichment.kaggle import DatasetBuilder
from edgar_assets.pipeline.numbers.companyfacts import CompanyFactsBuilder
from edgar_assets.pipeline.numbers.marts.build import ProjectMartBuilder, StatementMartBuilder
from edgar_assets.pipeline.projects.candidates import CandidateBuilder
from edgar_assets.pipeline.projects.companies import ProjectBuilder, ProjectEmbeddingBuilder
from edgar_assets.pipeline.projects.mentions import MentionBuilder
from edgar_assets.pipeline.semantic.embed import EmbeddingBuilder
from edgar_assets.pipeline.semantic.factors import ExposureBuilder, ScoreBuilder
from edgar_assets.pipeline.semantic.item_changes import ItemChangeBuilder
from edgar_assets.store.schema import Stage

BUILT_IN: list[type[Builder]] = [
    Parser,
    CompanyFactsBuilder,
    StatementMartBuilder,
    FredBuilder,
    DatasetBuilder,
    EmbeddingBuilder,
    ScoreBuilder,
    ExposureBuilder,
    ItemChangeBuilder,
    CandidateBuilder,
    MentionBuilder,
    ProjectBuilder,
    ProjectEmbeddingBuilder,
    ProjectMartBuilder,
]


def builders() -> dict[Stage, type[Builder]]:
    """With those of the plugins that are loaded. A stage that only fetches has none."""
    return {stage: each for each in BUILT_IN + PLUGIN_BUILDERS for stage in (each.stage, *each.committed_with)}
