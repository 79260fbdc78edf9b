import sys
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import as_of_option, format_option, print_note, print_rows
from edgar_assets.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TABLE_ROWS = 1000


@click.command()
@click.argument("query")
@as_of_option
@format_option
def sql(query: str, as_of: str | None, output_format: str) -> None:
    """Run a read-only DuckDB query. `show tables` lists what there is, and - reads the query from standard input."""
    import duckdb

    from edgar_assets.dataset import Dataset
    from edgar_assets.queries.unknown_tickers import ticker_notes
    from edgar_assets.store import Store

    query = sys.stdin.read() if query == "-" else query
    with Store() as store, store.connect(as_of) as db:
        try:
            if not db.extract_statements(query):
                raise InputError("The query is empty.")
            _print_result(db, query, output_format)
            for note in ticker_notes(Dataset.at(store, as_of), query) if as_of else ():
                print_note(note)
        except duckdb.Error as error:
            raise InputError(str(error)) from None


def _print_result(db: "DuckDBPyConnection", query: str, output_format: str) -> None:
    from edgar_assets.cli.query_output import print_csv, print_json

    if output_format == "csv":
        return print_csv(db, query)
    if output_format == "json":
        return print_json(db, query)
    columns = [column[0] for column in db.execute(query).description or ()]
    print_rows(columns, db.fetchmany(TABLE_ROWS))
    if db.fetchone():
        print_note(f"Only the first {TABLE_ROWS:,} rows are shown. --format csv or json gives all.")
