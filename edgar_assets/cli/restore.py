from pathlib import Path

import click

from edgar_assets.cli.output import progress_bars


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--force", is_flag=True, help="Replace the dataset that is there. Its paid model replies are kept.")
def restore(file: Path, force: bool) -> None:
    """Verify a backup, and restore it to the data folder, catalog and storage that the settings name."""
    from edgar_assets.cli.status import headline
    from edgar_assets.exports.restore import restore_backup
    from edgar_assets.settings import load_settings
    from edgar_assets.store import Store

    with progress_bars():
        restored = restore_backup(file, load_settings(), replace=force)
    if restored.holds == "snapshot":
        click.echo(f"The backup holds just a snapshot. Its files are in {restored.folder}.")
        return
    with Store() as store:
        click.echo(f"Restored {headline(store)}")
    if restored.set_aside:
        click.echo(f"The catalog that was there is damaged, and is now {restored.set_aside}.")
    if restored.raw_absent:
        click.echo(
            f"{restored.raw_absent:,} raw objects were not in the backup. Every table is whole and runs go on from "
            "here, but `reprocess` cannot read those filings, and `status --verify` counts them as missing. To get "
            "them back, use `status --repair` and then `run` or `ingest`."
        )
