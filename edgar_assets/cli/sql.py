import sys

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

    from edgar_assets.cli.query_output import print_csv, print_json
    from edgar_assets.store import connect

    query = sys.stdin.read() if query == "-" else query
    with connect(as_of) as db:
        try:
            if not db.extract_statements(query):
                raise InputError("The query is empty.")
            if output_format == "csv":
                return print_csv(db, query)
            if output_format == "json":
                return print_json(db, query)
            columns = [column[0] for column in db.execute(query).description or ()]
            print_rows(columns, rows := db.fetchmany(TABLE_ROWS))
            if db.fetchone():
                click.echo(f"Only the first {TABLE_ROWS:,} rows are shown. --format csv or json gives all.", err=True)
            if not rows and as_of and "ticker" in query.lower():
                click.echo("Under --as-of a company has only the tickers known by then. Select it by cik.", err=True)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
