from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import click

from edgar_assets.cli.output import format_option, print_rows, printable

if TYPE_CHECKING:
    from edgar_assets.store import Store
    from edgar_assets.store.schema import Stage

COLUMNS = ["stage", "done", "waiting", "failed", "withdrawn"]
FAILURES_SHOWN = 10
HEADLINE = {
    "filings": "filings",
    "filing_chunks": "chunks",
    "facts": "facts",
    "embeddings": "embeddings",
    "projects": "projects",
}


@click.command()
@click.option(
    "--verify", is_flag=True, help="Check every hash, key and reference, and say how to repair what is wrong."
)
@click.option("--repair", is_flag=True, help="Forget damaged files, so that the next run fetches or builds them again.")
@format_option
def status(verify: bool, repair: bool, output_format: str) -> None:
    """Show what the dataset holds, what is waiting, and what failed."""
    from edgar_assets.store import Store
    from edgar_assets.store.tables import STAGES

    with Store() as store:
        if repair:
            return _repair(store)
        if verify:
            return _verify(store)
        store.connect().close()  # republishes edgar.duckdb if the folder has moved
        summary = headline(store)
        with ThreadPoolExecutor(store.settings.workers) as threads:  # each stage is a scan of all its units
            found = list(threads.map(partial(_progress, store), STAGES.values()))
    rows = [row for row, _ in found if any(row[1:])]
    failures = [failure for _, some in found for failure in some]
    if output_format != "table":
        return print_rows(COLUMNS, rows, output_format)
    click.echo(f"{summary}\n")
    print_rows(COLUMNS, rows)
    if failures:
        click.echo("\nFailures (`edgar-assets coverage` lists them all; `reprocess` tries again):")
    for failure in failures[:FAILURES_SHOWN]:
        click.echo(printable(failure))


def _progress(store: "Store", stage: "Stage") -> tuple[tuple[str, int, int, int, int], list[str]]:
    """A stage's row of the table, and its failures."""
    states = store.ledger.states(stage)
    row = stage.name, states["done"], store.ledger.waiting(stage), states["failed"], states["withdrawn"]
    return row, [f"{stage.name} {unit.key}: {unit.reason}" for unit in store.ledger.failures(stage)]


def headline(store: "Store") -> str:
    from edgar_assets.store.tables import RELATIONS

    counts = store.count(*(RELATIONS[name] for name in HEADLINE))
    held = ", ".join(f"{count:,} {HEADLINE[name]}" for name, count in counts.items())
    return f"{store.home}{' (the invented demo)' if store.is_demo else ''}: {held}."


def _repair(store: "Store") -> None:
    from edgar_assets.store.verify import repair

    forgotten = repair(store)
    click.echo(f"Forgot {forgotten:,} damaged file(s). `run`, `ingest` or `reprocess` builds their rows again.")


def _verify(store: "Store") -> None:
    from edgar_assets.store.verify import verify

    problems = verify(store)
    for problem in problems:
        click.echo(f"{problem.found}\n  To repair: {problem.repair}")
    if problems:
        raise SystemExit(1)
    click.echo("Every hash, key and reference is in order.")
