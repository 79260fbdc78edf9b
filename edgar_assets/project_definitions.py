"""The taxonomy and overrides that the settings name, with `spid`'s errors turned into ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from edgar_assets.errors import ConfigurationError
from edgar_assets.settings import Settings
from spid.errors import DefinitionError
from spid.overrides import Overrides, load_overrides
from spid.taxonomy import Taxonomy, load_taxonomy


@contextmanager
def as_our_errors() -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        raise ConfigurationError(str(error)) from None


def taxonomy_of(settings: Settings) -> Taxonomy:
    with as_our_errors():
        return load_taxonomy(settings.taxonomy_file)


def overrides_of(settings: Settings) -> Overrides:
    with as_our_errors():
        return load_overrides(settings.project_overrides_file)
