import sys
from collections.abc import Iterator
from typing import Any

import click

from edgar_assets.cli.output import as_of_option, format_option, print_rows
from edgar_assets.errors import InputError

TABLE_ROWS = 1000


@click.command()
@click.argument("query")
@as_of_option
@format_option
def sql(query: str, as_of: str | None, output_format: str) -> None:
    """Run a read-only DuckDB query. `show tables` lists what there is, and - reads the query from standard input."""
    import duckdb

    from edgar_assets.store import connect

    query = sys.stdin.read() if query == "-" else query
    if not query.strip():
        raise InputError("The query is empty.")
    with connect(as_of) as db:

        def rows() -> Iterator[tuple[Any, ...]]:
            while some := db.fetchmany(2048):
                yield from some

        try:
            columns = [column[0] for column in db.execute(query).description or ()]
            if output_format != "table":
                return print_rows(columns, rows(), output_format)
            print_rows(columns, db.fetchmany(TABLE_ROWS))
            if db.fetchone():
                click.echo(f"Only the first {TABLE_ROWS:,} rows are shown. --format csv or json gives all.", err=True)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
