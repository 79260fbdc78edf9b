from pathlib import Path
from typing import Any

import click

from edgar_assets.cli.output import Command, as_of_option, progress_bars


def content_options(command: Command) -> Command:
    """What a snapshot holds, whether it is saved or published."""
    csv = click.option("--csv", is_flag=True, help="Add a CSV file of each table, safe to open in a spreadsheet.")
    tables = click.option("--table", "tables", multiple=True, metavar="NAME", help="Only this table. May be repeated.")
    return as_of_option(csv(tables(command)))


@click.command()
@click.option("--out", type=click.Path(path_type=Path), help="A new or empty folder.  [default: HOME/snapshots/ID]")
@content_options
def snapshot(out: Path | None, **contents: Any) -> None:
    """Write a citable copy of the tables: Parquet files, a data dictionary and a manifest."""
    from rich.filesize import decimal

    from edgar_assets.exports.snapshot import save_snapshot
    from edgar_assets.store import Store

    with Store() as store, progress_bars():
        folder, written = save_snapshot(store, out, **contents)
    click.echo(f"{folder}\n{written.contents}, {decimal(written.bytes)}. Cite it as {written.id}.")
    if written.stale:
        click.echo(f"It has stale rows from {', '.join(written.stale)}, which `reprocess` would replace.", err=True)
