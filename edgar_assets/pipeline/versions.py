"""The version with which each stage would build a unit now, given the code and the settings. Others are stale."""

from collections.abc import Callable

from edgar_assets.settings import Settings
from edgar_assets.store import digest_of
from edgar_assets.store.schema import Stage
from edgar_assets.store.tables.corpus import PARSED
from edgar_assets.store.tables.meaning import COMPARED, EMBEDDED, EXPOSED, SCORED
from edgar_assets.store.tables.numbers.marts import MARTS
from edgar_assets.store.tables.projects.extraction import EXTRACTED, GATED
from edgar_assets.store.tables.projects.graph import LINKED
from edgar_assets.store.tables.projects.marts import SUMMARIZED
from edgar_assets.store.tables.projects.resolution import PROJECTS_EMBEDDED, RESOLVED

# Raise one when its stage's output changes. The reader's are in corpus/parse.py, and the project layer's in `spid`.
PASSAGES_VERSION = 1
SCORES_VERSION = "1"
COMPARISON_VERSION = "3"


def current_versions(stage: Stage, settings: Settings) -> list[str] | None:
    """None for a stage that works from what it fetches."""
    if stage is PARSED:
        from edgar_assets.pipeline.corpus.parse import reader_versions

        return list(reader_versions())
    return [version_of(stage, settings)] if stage in _VERSIONS else None


def version_of(stage: Stage, settings: Settings) -> str:
    return _VERSIONS[stage](settings)


def _model(settings: Settings) -> str:
    from edgar_assets.semantic.embedder import load_embedder

    return load_embedder(settings).model


def _embeddings(settings: Settings) -> str:
    return f"{digest_of(PASSAGES_VERSION, settings.passage_tokens, settings.passage_overlap)} {_model(settings)}"


def _scores(settings: Settings) -> str:
    from edgar_assets.semantic.anchors import load_anchors

    return digest_of(SCORES_VERSION, load_anchors(settings.anchors_file))


def _marts(settings: Settings) -> str:
    from edgar_assets.pipeline.numbers.marts.definitions import load_definitions
    from edgar_assets.pipeline.numbers.marts.project import source_files

    return digest_of(sorted(source_files().items()), sorted(load_definitions(settings.metrics_file).items()))


def _gate(settings: Settings) -> str:
    from edgar_assets.pipeline.projects.boundary import taxonomy_of
    from spid.gate import GATE_VERSION

    return digest_of(GATE_VERSION, taxonomy_of(settings).digest)


def _extraction(settings: Settings) -> str:
    """The backend is part of it, so another backend's rows replace a filing's rows and never add to them."""
    from edgar_assets.pipeline.projects.boundary import taxonomy_of
    from spid.checking import CHECKS_VERSION
    from spid.llm.prompt import Prompt
    from spid.rules import RULES_VERSION

    taxonomy, model = taxonomy_of(settings), settings.openai_model
    maker = (model, Prompt(taxonomy, model).digest) if settings.extraction_backend == "openai" else RULES_VERSION
    return digest_of(maker, CHECKS_VERSION, taxonomy.digest)


def _resolution(settings: Settings) -> str:
    from edgar_assets.pipeline.projects.boundary import overrides_of, taxonomy_of
    from spid.resolution import RESOLUTION_VERSION

    return digest_of(RESOLUTION_VERSION, taxonomy_of(settings).digest, _model(settings), overrides_of(settings))


def _graph(_: Settings) -> str:
    from spid.graph import GRAPH_VERSION

    return str(GRAPH_VERSION)


_VERSIONS: dict[Stage, Callable[[Settings], str]] = {
    EMBEDDED: _embeddings,
    SCORED: _scores,
    EXPOSED: lambda _: SCORES_VERSION,
    COMPARED: lambda _: COMPARISON_VERSION,
    MARTS: _marts,
    GATED: _gate,
    EXTRACTED: _extraction,
    RESOLVED: _resolution,
    LINKED: _graph,
    PROJECTS_EMBEDDED: _model,
    SUMMARIZED: _marts,
}
