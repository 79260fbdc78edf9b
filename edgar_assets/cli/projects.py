"""The `projects` commands."""

from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import IO, TYPE_CHECKING, Any

import click

from edgar_assets.cli.output import as_of_option, format_option, format_option_of, print_rows, printable, to_json

if TYPE_CHECKING:
    import duckdb

EXPORTS = {
    "projects": "from projects order by company_id, first_reported_on, project_id",
    "mentions": "from project_mentions order by project_id, reported_on, mention_id",
    "timeline": "from project_timeline order by project_id, event_idx",
    "nodes": "from kg_nodes order by node_id",
    "edges": "from kg_edges order by source_id, relation, target_id",
}
_LISTED = (
    "project_id", "company_name", "title", "project_type", "status", "amount", "currency", "partners", "completion_by",
    "was_delayed", "last_reported_on",
)  # fmt: skip
_EVENT_FIELDS = ("reported_on", "event", "old_value", "new_value", "accession", "is_dated")
_MENTION_FIELDS = ("mention_id", "reported_on", "form", "accession", "status", "backend")


@click.group()
def projects() -> None:
    """List, show and export what companies build, buy and close."""


@projects.command("list")
@click.argument("q", metavar="[TEXT]", required=False)
@click.option("--company", "--tickers", "company", multiple=True, metavar="A,B", help="CIKs, tickers or names.")
@click.option("--type", "project_type", multiple=True, metavar="A,B", help="Such as new_facility or closure.")
@click.option(
    "--status", multiple=True, metavar="A,B", help="planned, in_progress, completed, delayed, cancelled or unknown."
)
@click.option("--slipped", is_flag=True, help="Only those that were ever delayed, or whose completion moved later.")
@click.option("--place", help="A town, state, or country or its two-letter code.")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=50, show_default=True)
@as_of_option
@format_option
def list_(limit: int, as_of: str | None, output_format: str, **filters: Any) -> None:
    """List projects, the latest reported first. TEXT keeps those with these words in their title, company or place."""
    import polars as pl

    from edgar_assets.queries.projects import list_projects
    from edgar_assets.store import Store

    with Store() as store:
        found = list_projects(**filters, as_of=as_of, store=store)
    shown = found.head(min(limit, len(found))).select(_LISTED).cast({"amount": pl.Decimal(38, 2)})
    print_rows(shown.columns, shown.iter_rows(), output_format)
    if len(found) > limit:
        click.echo(f"Only the first {limit:,} projects are shown. --limit gives more.", err=True)


@projects.command()
@click.argument("project_id")
@as_of_option
@format_option_of("table", "json", default="table")
def show(project_id: str, as_of: str | None, output_format: str) -> None:
    """Show a project with its timeline, and the quote behind each claim."""
    from edgar_assets.queries.projects import get_project
    from edgar_assets.store import Store

    with Store() as store:
        project = get_project(project_id, as_of=as_of, store=store)
    if project["project_id"] != project_id.strip().lower():
        click.echo(f"{project_id} was merged into {project['project_id']}.", err=True)
    if output_format == "json":
        click.echo(to_json([project]))
        return
    events, mentions = project.pop("timeline"), project.pop("quotes")
    click.secho(printable(project.pop("title")) + "\n", bold=True)
    for field, value in project.items():
        if value not in (None, []):
            click.echo(f"{field:21}{printable(_readable(value))}")
    click.echo()
    print_rows(_EVENT_FIELDS, ([event[name] for name in _EVENT_FIELDS] for event in events))
    for mention in mentions:
        click.secho(
            "\n" + "  ".join(printable(str(mention[name])) for name in _MENTION_FIELDS if mention[name]), bold=True
        )
        click.echo(click.wrap_text(printable(mention["quote"]), 110, initial_indent="  ", subsequent_indent="  "))


@projects.command()
@click.argument("project_id")
@click.option("--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True)
@as_of_option
@format_option
def similar(project_id: str, limit: int, as_of: str | None, output_format: str) -> None:
    """List the projects, of any company, that are most like one."""
    from edgar_assets.queries.projects import similar_projects
    from edgar_assets.store import Store

    with Store() as store:
        found = similar_projects(project_id, as_of=as_of, store=store)
    print_rows(found.columns, found.rows()[:limit], output_format)


@projects.command()
@click.argument("table", type=click.Choice(list(EXPORTS), case_sensitive=False), default="projects")
@format_option_of(
    "csv",
    "json",
    "graphml",
    help="By default the ending of --out, or csv. graphml writes the whole graph, whatever TABLE is.",
)
@click.option("--out", type=click.File("w", encoding="utf-8"), default="-", help="By default, standard output.")
@as_of_option
def export(table: str, output_format: str | None, out: IO[str], as_of: str | None) -> None:
    """Write projects, their mentions or timelines, or the knowledge graph."""
    from edgar_assets.cli.query_output import print_csv, print_json
    from edgar_assets.store import Store
    from spid.graph import write_graphml

    ending = str(getattr(out, "name", "")).rpartition(".")[2].lower()
    output_format = output_format or (ending if ending in ("json", "graphml") else "csv")
    with Store() as store, store.reading(" ".join(EXPORTS.values()), as_of=as_of) as db:
        if output_format == "graphml":
            write_graphml(_records(db.sql(EXPORTS["nodes"])), _records(db.sql(EXPORTS["edges"])), out)
            return
        with redirect_stdout(out):
            (print_json if output_format == "json" else print_csv)(db, EXPORTS[table])


def _records(rows: "duckdb.DuckDBPyRelation") -> Iterator[dict[str, Any]]:
    columns = rows.columns
    for row in rows.iter_rows():
        yield dict(zip(columns, row, strict=True))


def _readable(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return f"{value:,.0f}"
    return ", ".join(value) if isinstance(value, list) else str(value)
