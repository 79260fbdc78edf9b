from pathlib import Path

import click

from edgar_assets.cli.output import progress_bars


@click.command()
@click.option("--out", type=click.Path(path_type=Path), help="The .tar.zst file.  [default: in HOME/backups]")
@click.option("--with-raw", is_flag=True, help="Add the filings and other bytes as fetched, which `reprocess` needs.")
@click.option("--clean-only", is_flag=True, help="Keep just a snapshot, from which no store can be rebuilt.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def backup(out: Path | None, with_raw: bool, clean_only: bool, force: bool) -> None:
    """Save the catalog and tables in one file. Runs may go on meanwhile."""
    from rich.filesize import decimal

    from edgar_assets.exports.backup import write_backup, write_clean_backup
    from edgar_assets.store import Store

    if with_raw and clean_only:
        raise click.UsageError("Give --with-raw or --clean-only, not both.")
    with Store() as store, progress_bars():
        if clean_only:
            made = write_clean_backup(store, out, replace=force)
        else:
            made = write_backup(store, out, with_raw=with_raw, replace=force)
    click.echo(
        f"{made.path}\n{made.files:,} files, {made.raw_objects:,} raw objects, {decimal(made.path.stat().st_size)}."
    )
    if made.raw_left_out:
        raise click.ClickException(
            f"The backup lacks {made.raw_left_out:,} raw objects that are missing or damaged in the store. "
            "`edgar-assets status --verify` says how to repair that."
        )
