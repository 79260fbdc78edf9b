"""Loading the plugins that the settings name, and guarding the tables of those that are not loaded."""

import sys
import threading
import traceback
from collections.abc import Iterable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import sqlalchemy as sa

from edgar_assets.errors import ConfigurationError, EdgarAssetsError, InputError
from edgar_assets.store.catalog import Catalog, batches, files, retracted, superseded, units
from edgar_assets.store.tables import RELATIONS, STAGES, TABLES
from edgar_assets.store.tables.corpus import PARSED

_LOADING = threading.RLock()


def load_plugins(plugins: Iterable[str]) -> None:
    """Import each Python file or module once, which registers what it declares."""
    for plugin in plugins:
        try:
            with _LOADING:
                _import_file(Path(plugin)) if plugin.endswith(".py") else import_module(plugin)
        except EdgarAssetsError:
            raise
        except Exception as error:
            lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.name == "<module>"]
            place = f" at line {lines[0]}" if lines else ""
            raise ConfigurationError(
                f"Cannot load the plugin {plugin}{place}: {type(error).__name__}: {error}"
            ) from error


def _import_file(path: Path) -> None:
    if loaded := sys.modules.get(path.stem):
        if Path(loaded.__file__ or "").resolve() != path.resolve():
            raise ConfigurationError(f"Rename the plugin {path}: Python has another module called {path.stem}.")
        return
    spec = spec_from_file_location(path.stem, path)
    assert spec
    assert spec.loader
    sys.modules[path.stem] = module = module_from_spec(spec)
    declared = len(RELATIONS)
    try:
        spec.loader.exec_module(module)
        if len(RELATIONS) == declared:
            raise ConfigurationError(f"The plugin {path} registers nothing. It should end with a call of `register`.")
    except BaseException:
        del sys.modules[path.stem]
        raise


def unregistered_tables(db: sa.Connection) -> list[str]:
    """Tables that have files here, and that no loaded plugin declares."""
    return sorted(db.scalars(sa.select(files.c.table_name).where(files.c.table_name.not_in(TABLES)).distinct()))


def require_plugins(db: sa.Connection) -> None:
    """A writer that did not know a table would leave a withdrawn filing's rows in it, or compact them away."""
    if names := unregistered_tables(db):
        raise ConfigurationError(
            f"This dataset has tables from a plugin that is not loaded: {', '.join(names)}. Name it in "
            f"EDGAR_ASSETS_PLUGINS, or remove them with `edgar-assets reprocess --drop {' --drop '.join(names)}`."
        )


def drop_table(catalog: Catalog, name: str) -> None:
    """Forget a table whose plugin is gone, and any stage that then has no table. Clean-up deletes the files later."""
    with catalog.committing() as (db, _):
        if name not in unregistered_tables(db):
            raise InputError(f"{name} cannot be dropped: only a stored table whose plugin is not loaded can.")
        holding = sa.select(files.c.batch_id).where(files.c.table_name == name)
        stage = db.scalar(sa.select(batches.c.stage).where(batches.c.id.in_(holding)))
        db.execute(files.delete().where(files.c.table_name == name))
        own = sa.select(batches.c.id).where(batches.c.stage == stage)
        if stage not in STAGES and not db.scalar(sa.select(sa.exists().where(files.c.batch_id.in_(own)))):
            db.execute(units.delete().where(units.c.stage == stage))
            for marks in (superseded, retracted):
                db.execute(marks.delete().where(marks.c.batch_id.in_(own)))
            db.execute(batches.delete().where(batches.c.stage == stage))
        elif stage != PARSED.name:  # so that the rows are made again if the table comes back
            db.execute(units.update().where(units.c.stage == stage).values(version=""))
