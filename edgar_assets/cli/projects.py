"""The `projects` commands."""

from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import IO, TYPE_CHECKING, Any

import click

from edgar_assets.cli.output import as_of_option, format_option, print_rows, printable, to_json

if TYPE_CHECKING:
    import duckdb

EXPORTS = {
    "projects": "from projects order by company_id, first_reported_on, project_id",
    "mentions": "from project_mentions order by project_id, reported_on, mention_id",
    "timeline": "from project_timeline order by project_id, event_idx",
    "nodes": "from kg_nodes order by node_id",
    "edges": "from kg_edges order by source_id, relation, target_id",
}
_EVENTS = """
    select reported_on, event, old_value, new_value, accession, is_dated
    from project_timeline where project_id = $id order by event_idx
"""
_MENTIONS = """
    select mention_id, reported_on, form, accession, status, backend, quote
    from project_mentions where project_id = $id order by reported_on, accession, section_idx, char_start
"""


@click.group()
def projects() -> None:
    """List, show and export what companies build, buy and close."""


@projects.command("list")
@click.argument("text", required=False)
@click.option("--company", "--tickers", "companies", multiple=True, metavar="A,B", help="CIKs, tickers or names.")
@click.option("--type", "project_types", multiple=True, metavar="A,B", help="Such as new_facility or closure.")
@click.option("--status", help="planned, in_progress, completed, delayed, cancelled or unknown.")
@click.option("--slipped", is_flag=True, help="Only those that were ever delayed, or whose completion moved later.")
@click.option("--place", help="A town, state, or country or its two-letter code.")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=50, show_default=True)
@as_of_option
@format_option
def list_projects(limit: int, as_of: str | None, output_format: str, **filters: Any) -> None:
    """List projects, the latest reported first. TEXT keeps those with these words in their title."""
    from edgar_assets.pipeline.projects.lookup import find_projects
    from edgar_assets.store import Store

    with Store() as store:
        columns, rows = find_projects(store, limit + 1, as_of, **filters)
    print_rows(columns, rows[:limit], output_format)
    if len(rows) > limit:
        click.echo(f"Only the first {limit:,} projects are shown. --limit gives more.", err=True)


@projects.command()
@click.argument("project_id")
@as_of_option
@click.option("--format", "output_format", type=click.Choice(["table", "json"], case_sensitive=False), default="table")
def show(project_id: str, as_of: str | None, output_format: str) -> None:
    """Show a project with its timeline, and the quote behind each claim."""
    from edgar_assets.pipeline.projects.lookup import current_id

    with _reading("projects project_timeline project_mentions", as_of) as db:
        parameters = {"id": current_id(db, project_id)}
        [project] = _records(db.sql("from projects where project_id = $id", params=parameters))
        events = list(_records(db.sql(_EVENTS, params=parameters)))
        mentions = list(_records(db.sql(_MENTIONS, params=parameters)))
    if parameters["id"] != project_id.strip().lower():
        click.echo(f"{project_id} was merged into {parameters['id']}.", err=True)
    if output_format == "json":
        click.echo(to_json([project | {"timeline": events, "quotes": mentions}]))
        return
    click.secho(printable(project.pop("title")) + "\n", bold=True)
    for field, value in project.items():
        if value not in (None, []):
            click.echo(f"{field:21}{printable(_readable(value))}")
    click.echo()
    print_rows(list(events[0]), (list(event.values()) for event in events))
    for mention in mentions:
        quote = mention.pop("quote")
        click.secho("\n" + "  ".join(printable(str(value)) for value in mention.values() if value), bold=True)
        click.echo(click.wrap_text(printable(quote), 110, initial_indent="  ", subsequent_indent="  "))


@projects.command()
@click.argument("project_id")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True)
@as_of_option
@format_option
def similar(project_id: str, limit: int, as_of: str | None, output_format: str) -> None:
    """List the projects, of any company, that are most like one."""
    from edgar_assets.pipeline.projects.lookup import similar_projects

    with _reading("project_embeddings", as_of) as db:
        found = similar_projects(db, project_id, limit)
        print_rows(found.columns, found.fetchall(), output_format)


@projects.command()
@click.argument("table", type=click.Choice(list(EXPORTS), case_sensitive=False), default="projects")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["csv", "json", "graphml"], case_sensitive=False),
    help="By default the ending of --out, or csv. graphml writes the whole graph, whatever TABLE is.",
)
@click.option("--out", type=click.File("w", encoding="utf-8"), default="-", help="By default, standard output.")
@as_of_option
def export(table: str, output_format: str | None, out: IO[str], as_of: str | None) -> None:
    """Write projects, their mentions or timelines, or the knowledge graph."""
    from edgar_assets.cli.query_output import print_csv, print_json
    from spid.graph import write_graphml

    ending = str(getattr(out, "name", "")).rpartition(".")[2].lower()
    output_format = output_format or (ending if ending in ("json", "graphml") else "csv")
    with _reading(" ".join(EXPORTS.values()), as_of) as db:
        if output_format == "graphml":
            write_graphml(_records(db.sql(EXPORTS["nodes"])), _records(db.sql(EXPORTS["edges"])), out)
            return
        with redirect_stdout(out):
            (print_json if output_format == "json" else print_csv)(db, EXPORTS[table])


@contextmanager
def _reading(names: str, as_of: str | None) -> Iterator["duckdb.DuckDBPyConnection"]:
    from edgar_assets.store import Store

    with Store() as store, store.reading(names, as_of=as_of) as db:
        yield db


def _records(rows: "duckdb.DuckDBPyRelation") -> Iterator[dict[str, Any]]:
    columns = rows.columns
    for row in rows.iter_rows():
        yield dict(zip(columns, row, strict=True))


def _readable(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return f"{value:,.0f}"
    return ", ".join(value) if isinstance(value, list) else str(value)
