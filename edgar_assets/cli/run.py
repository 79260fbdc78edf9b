from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.launch import launch, print_summary, skip_option
from edgar_assets.cli.scope_options import revalidate_option, scope_options

if TYPE_CHECKING:
    from edgar_assets.pipeline.acquisition.scope import Scope

_ZIP = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@scope_options
@skip_option
@revalidate_option
@click.option("--submissions-zip", type=_ZIP, help="A copy of the SEC's submissions.zip, read in place of requests.")
@click.option("--companyfacts-zip", type=_ZIP, help="A copy of the SEC's companyfacts.zip.")
@click.option("--one-off", is_flag=True, help="Leave the scope of live runs, schedules and later runs as it is.")
def run(
    asked: "Scope",
    skip: tuple[str, ...],
    revalidate: bool,
    submissions_zip: Path | None,
    companyfacts_zip: Path | None,
    one_off: bool,
) -> None:
    """Build or refresh the dataset from EDGAR.

    With no companies named, it refreshes those of the last run. Nothing that is held is fetched again, so a stopped
    run resumes. The exit status is 1 if any filing could not be fetched or read.
    """
    from edgar_assets.pipeline.acquisition.scope import complete_scope
    from edgar_assets.settings import load_settings
    from edgar_assets.sources.sec import user_agent
    from edgar_assets.store import Store
    from edgar_assets.store.store import CATALOG_FILE

    settings = load_settings()
    if not (settings.home / CATALOG_FILE).exists():
        user_agent(settings)  # before a data folder is made
    with Store(settings, create=True) as store:
        store.refuse_demo()
        user_agent(settings)
        config = complete_scope(store, asked).model_dump(mode="json") | {"revalidate": revalidate}
    configs = {
        "universe": config | {"remember": not one_off, "skip": list(skip)},
        "inventory": {"local_zip": submissions_zip and str(submissions_zip)},
        "raw_companyfacts": {"local_zip": companyfacts_zip and str(companyfacts_zip)},
    }
    print_summary(launch(config=configs, skip=skip))
