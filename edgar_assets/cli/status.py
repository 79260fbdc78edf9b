from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import format_option, print_rows, printable
from edgar_assets.errors import ConfigurationError

if TYPE_CHECKING:
    from edgar_assets.store import Store
    from edgar_assets.store.schema import Stage

COLUMNS = ["stage", "done", "waiting", "failed", "withdrawn", "stale"]
FAILURES_SHOWN = 10
HEADLINE_TABLES = ("filings", "filing_chunks", "facts", "embeddings", "projects")


@click.command()
@click.option(
    "--verify", is_flag=True, help="Check every hash, key and reference, and say how to repair what is wrong."
)
@click.option("--repair", is_flag=True, help="Set damaged files aside, for the next run to fetch or build again.")
@format_option
def status(verify: bool, repair: bool, output_format: str) -> None:
    """Show what the dataset holds, what is waiting, and what failed.

    Of the units that are waiting, the stale ones show their earlier rows until a run replaces them.
    """
    from edgar_assets.store import Store
    from edgar_assets.store.tables import STAGES
    from edgar_assets.store.verify import known_losses, lost_rows

    with Store() as store:
        if repair:
            with Store(create=True) as writable:
                return _repair(writable)
        if verify:
            return _verify(store)
        store.connect().close()  # republishes edgar.duckdb if the folder has moved
        summary = "\n".join([headline(store), *(each.found for each in lost_rows(store)), *known_losses(store)])
        with ThreadPoolExecutor(store.settings.workers) as threads:  # each stage is a scan of all its units
            found = list(threads.map(partial(_progress, store), STAGES.values()))
    rows = [row for row, _ in found if any(row[1:])]
    failures = [failure for _, some in found for failure in some]
    if output_format != "table":
        return print_rows(COLUMNS, rows, output_format)
    click.echo(f"{summary}\n")
    print_rows(COLUMNS, rows)
    if failures:
        click.echo("\nFailures (`edgar-assets coverage` lists every filing that has no rows; `reprocess` tries again):")
    for failure in failures[:FAILURES_SHOWN]:
        click.echo(printable(failure))


def _progress(store: "Store", stage: "Stage") -> tuple[tuple[str, int, int, int, int, int], list[str]]:
    """A stage's row of the table, and its failures."""
    states, failures, problems = store.ledger.states(stage), store.ledger.failures(stage), []
    try:
        waiting, stale = _backlog(store, stage) if states else store.ledger.backlog(stage)
    except ConfigurationError as error:
        waiting, stale = store.ledger.backlog(stage)
        problems.append(f"{stage.name}: {error}")
    problems += [f"{stage.name} {unit.key}: {unit.reason}" for unit in failures]
    return (stage.name, states["done"], waiting, len(failures), states["withdrawn"], stale), problems


def _backlog(store: "Store", stage: "Stage") -> tuple[int, int]:
    """The waiting and the stale units, given today's code and settings."""
    from edgar_assets.pipeline.builders import builders  # which loads Polars
    from edgar_assets.pipeline.corpus.parse import Parser, filings_of_new_forms

    builder = builders().get(stage)
    waiting, stale = store.ledger.backlog(stage, builder.versions(store) if builder else None)
    unread = len(filings_of_new_forms(store)) if builder is Parser else 0
    return waiting + unread, stale + unread


def headline(store: "Store") -> str:
    from edgar_assets.store.tables import RELATIONS

    counts = store.count(*(RELATIONS[name] for name in HEADLINE_TABLES))
    held = ", ".join(f"{count:,} {name.removeprefix('filing_')}" for name, count in counts.items())
    return f"{store.home}{' (the invented demo)' if store.is_demo else ''}: {held}."


def _repair(store: "Store") -> None:
    from edgar_assets.pipeline.repair import repair

    table_files, raw_objects = repair(store)
    click.echo(
        f"{table_files:,} table file(s) and {raw_objects:,} raw object(s) were missing or damaged. Everything else "
        "is kept." + " `run`, `ingest` or `reprocess` gets what was lost again." * bool(table_files or raw_objects)
    )


def _verify(store: "Store") -> None:
    from edgar_assets.store.verify import known_losses, verify

    problems, losses = verify(store), known_losses(store)
    for problem in problems:
        click.echo(f"{problem.found}\n  To repair: {problem.repair}")
    for loss in losses:
        click.echo(loss)
    if problems:
        raise SystemExit(1)
    click.echo(f"Every {'other ' if losses else ''}hash, key and reference is in order.")
