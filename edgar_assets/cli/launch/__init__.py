"""What the commands that build the dataset share: launching assets, and the closing summary."""

import os
import signal
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import click

from edgar_assets.cli.launch.report import INTERRUPTS, RunReport
from edgar_assets.errors import RunError

skip_option = click.option(
    "--skip",
    multiple=True,
    type=click.Choice(["embeddings", "projects"], case_sensitive=False),
    help="Leave out passage vectors and factors, or the project layer. May be given twice.",
)


def launch(
    config: Mapping[str, Mapping[str, Any]] | None = None, *, skip: Collection[str] = (), fetch: bool = True
) -> int:
    """Materialize the whole graph for every shard. Returns how many inputs failed.

    An asset that has an entry in `config` is always run.
    """
    from rich.console import Console

    from edgar_assets.cli.launch.instance import prepare_instance
    from edgar_assets.pipeline.progress import display, progress
    from edgar_assets.store import Store

    sys.unraisablehook = _repeat_ignored_interrupt
    report = RunReport(Console(stderr=True, highlight=False))
    # A bad setting or folder is reported here, before Dagster wraps the error.
    with Store(create=True) as store, store.leases.writing(), display(report.console):
        folder = prepare_instance()
        with progress("Starting", None):
            from edgar_assets.cli.launch.runs import materialize
        materialize(folder, report, config or {}, skip, fetch)
    if report.was_interrupted:
        raise KeyboardInterrupt
    if report.problems:
        raise RunError("\n".join(report.problems))
    return report.failed


def _repeat_ignored_interrupt(ignored: Any) -> None:
    """Ctrl-C can land in a finalizer, where Python would only print it and go on."""
    if ignored.exc_type.__name__ in INTERRUPTS:
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(ignored)


def print_summary(failed: int, next_steps: Sequence[str] = ()) -> None:
    """Say what the dataset holds and what to try next. The exit status is 1 if any input failed."""
    from edgar_assets.cli.status import headline
    from edgar_assets.store import Store

    with Store() as store:
        click.echo(f"\n{headline(store)}")
    if failed:
        click.echo(f"{failed:,} failed and the rest were done. `edgar-assets status` and `coverage` say why.")
    steps = next_steps or ['edgar-assets search "supply chain"', "edgar-assets serve"]
    click.echo("\nNext:" + "".join(f"\n  {step}" for step in steps))
    if failed:
        raise SystemExit(1)
