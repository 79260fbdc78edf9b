"""Temporary."""

from edgar_assets.settings import Settings
from edgar_assets.store import digest_of
from edgar_assets.store.schema import Stage


def version_of(stage: Stage, settings: Settings) -> str:
    from edgar_assets.pipeline.numbers.marts.definitions import load_definitions
    from edgar_assets.pipeline.numbers.marts.project import source_files

    return digest_of(sorted(source_files().items()), sorted(load_definitions(settings.metrics_file).items()))
