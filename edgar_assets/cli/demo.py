import os
import shlex
from pathlib import Path

import click

from edgar_assets.cli.launch import launch, print_summary, skip_option
from edgar_assets.errors import InputError

OWN_FOLDER = "demo-data"


@click.command()
@skip_option
def demo(skip: tuple[str, ...]) -> None:
    """Run the whole graph on a small invented sample, served on this machine.

    It builds into EDGAR_ASSETS_HOME if that is empty or already holds the demo, and into ./demo-data if it is unset.
    """
    home = _prepare_store()
    click.echo(f"Building the demo in {home}. Its companies and filings are invented.", err=True)
    failed = launch(skip=skip)
    steps = [
        f"export EDGAR_ASSETS_HOME={shlex.quote(str(home))}",
        'edgar-assets sql "select name, project_type, location, status from projects"',
        'edgar-assets search "supply chain"',
        "edgar-assets serve    # the explorer; `edgar-assets ui` is Dagster",
    ]
    print_summary(failed, steps)


def _prepare_store() -> Path:
    from edgar_assets.settings import PREFIX, load_settings
    from edgar_assets.store import Store
    from edgar_assets.store.store import CATALOG_FILE

    settings = load_settings()
    home = settings.home if "home" in settings.model_fields_set else Path(OWN_FOLDER).resolve()
    # Whatever else is configured, invented rows reach no shared store and cost no money.
    overrides = {"HOME": str(home), "EXTRACTION_BACKEND": "rules"}
    if settings.catalog_url or settings.storage_url:
        overrides |= {"CATALOG_URL": f"sqlite:///{home / CATALOG_FILE}", "STORAGE_URL": str(home)}
        os.environ.pop("DAGSTER_HOME", None)
    os.environ.update({PREFIX + name: value for name, value in overrides.items()})
    occupied = InputError(
        f"{home} holds other data. For the demo, set EDGAR_ASSETS_HOME to an empty folder or unset it."
    )
    if home.is_dir() and any(home.iterdir()) and not (home / CATALOG_FILE).exists():
        raise occupied
    with Store(create=True) as store:
        if not store.is_demo and store.ledger.seq():
            raise occupied
        with store.state.edit("demo") as marker:
            marker["invented"] = True
    return home
