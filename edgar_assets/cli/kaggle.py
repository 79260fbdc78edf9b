from typing import Any

import click

from edgar_assets.cli.output import format_option, print_rows, printable, progress_bars
from edgar_assets.cli.snapshot import content_options
from edgar_assets.errors import ConfigurationError


@click.group()
def kaggle() -> None:
    """Publish a snapshot to Kaggle, or pull the datasets on your allowlist."""


@kaggle.command()
@click.option("--themes", multiple=True, metavar="A,B", help="Of company, industry, market, economy.  [default: all]")
@format_option
def identify(themes: tuple[str, ...], output_format: str) -> None:
    """Compare the allowlist with what the tables lack. Downloads nothing."""
    from edgar_assets.pipeline.enrichment import claims
    from edgar_assets.sources.kaggle.allowlist import chosen_themes
    from edgar_assets.store import Store

    chosen = chosen_themes(themes)
    with Store() as store:
        found = [candidate for candidate in claims.identify(store) if candidate.theme in chosen]
    print_rows(claims.Candidate._fields, found, output_format)


@kaggle.command()
@click.argument("slugs", nargs=-1)
def pull(slugs: tuple[str, ...]) -> None:
    """Download the allowlist's datasets, or just SLUGS, where they have changed, and map them to tables."""
    from edgar_assets.pipeline.enrichment.kaggle import DatasetBuilder, pull_datasets
    from edgar_assets.settings import load_settings
    from edgar_assets.store import Store

    if not load_settings().kaggle_sources_file:
        raise ConfigurationError(
            "Only datasets on your allowlist are pulled. Write one as docs/enrichment.md shows, and name it in "
            "EDGAR_ASSETS_KAGGLE_SOURCES_FILE."
        )
    with Store(create=True) as store, store.leases.writing(), progress_bars():
        store.refuse_demo()
        pulled, mapped = pull_datasets(store, slugs), DatasetBuilder.run(store)
        store.publish()
    counts = (pulled.counts + mapped.counts).items()
    click.echo(f"{', '.join(f'{count:,} {name}' for name, count in counts) or 'The allowlist is empty'}.")
    if problems := pulled.problems + mapped.problems:
        raise click.ClickException("\n".join(map(printable, problems)))


@kaggle.command()
@click.option("--dataset", required=True, metavar="OWNER/NAME", help="It is created, private, if it does not exist.")
@click.option("--title", help="For a new dataset.  [default: its name]")
@click.option("--dry-run", is_flag=True, help="Say what would change, and upload nothing.")
@content_options
def publish(dataset: str, dry_run: bool, **options: Any) -> None:
    """Take a snapshot, and upload it as a new version if it differs from the last."""
    from rich.filesize import decimal

    from edgar_assets.exports.kaggle import publish_snapshot
    from edgar_assets.sources.kaggle import version_url
    from edgar_assets.store import Store

    with Store() as store, progress_bars():
        done = publish_snapshot(store, dataset, dry_run=dry_run, **options)
    page = f"{version_url(dataset, done.version)} ({'private' if done.is_private else 'public'})"
    if not done.changes:
        click.echo(f"Nothing was uploaded: the same snapshot is at {page}.")
        return
    click.echo(f"{'Would upload' if dry_run else 'Uploaded'} {decimal(done.snapshot.bytes)} to {page}:")
    for change in done.changes:
        click.echo(f"  {printable(change)}")
