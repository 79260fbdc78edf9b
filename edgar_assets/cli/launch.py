"""Runs Dagster assets in this process, and tells the user how it is going."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import click

from edgar_assets import errors
from edgar_assets.cli.output import printable

if TYPE_CHECKING:
    import dagster as dg
    from rich.console import Console

skip_option = click.option(
    "--skip",
    multiple=True,
    type=click.Choice(["embeddings", "projects"], case_sensitive=False),
    help="Leave out passage vectors and factors, or the project layer. May be given twice.",
)


def launch(
    selection: Sequence[str] | None = None,
    config: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    skip: Collection[str] = (),
    fetch: bool = True,
) -> int:
    """Materialize the selected assets, or else the whole graph, for every shard. Returns how many inputs failed.

    An asset that has an entry in `config` is always run.
    """
    import dagster as dg
    from dagster._core.instance.ref import InstanceRef
    from dagster._core.storage import tags
    from rich.console import Console

    from edgar_assets.cli.instance import prepare_instance
    from edgar_assets.pipeline.progress import display
    from edgar_assets.store import Store

    with Store(create=True):  # a bad setting or folder is said here, before Dagster wraps it
        folder = prepare_instance()
    console, config, run_id = Console(stderr=True, highlight=False), config or {}, str(uuid4())
    with console.status("Starting"):
        from edgar_assets.defs import defs
        from edgar_assets.defs.common import SHARDS, whole_graph

        chosen = whole_graph(skip=skip, fetch=fetch) if selection is None else dg.AssetSelection.assets(*selection)
        keys = (chosen | dg.AssetSelection.assets(*config)).resolve(defs.resolve_asset_graph())
        job = defs.resolve_implicit_global_asset_job_def()
    shards = SHARDS.get_partition_keys()
    # Capturing output would take the terminal away from the progress bars.
    no_capture = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
    with dg.DagsterInstance.from_ref(
        InstanceRef.from_dir(str(folder), overrides={"compute_logs": no_capture})
    ) as instance:
        reporter = _Reporter(console)
        instance.add_event_listener(run_id, reporter.notice)
        with display(console):
            job.execute_in_process(
                run_config={
                    "ops": {name: {"config": dict(values)} for name, values in config.items()},
                    "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
                },
                instance=instance,
                asset_selection=list(keys),
                tags={tags.ASSET_PARTITION_RANGE_START_TAG: shards[0], tags.ASSET_PARTITION_RANGE_END_TAG: shards[-1]},
                run_id=run_id,
                raise_on_error=False,
            )
    if reporter.problems:
        raise errors.RunError("\n".join(reporter.problems))
    return reporter.failed


def conclude(failed: int, next_steps: Sequence[str] = ()) -> None:
    """Say what the dataset holds and what to try next. The exit status is 1 if any input failed."""
    from edgar_assets.cli.status import headline
    from edgar_assets.store import Store

    with Store() as store:
        click.echo(f"\n{headline(store)}")
    if failed:
        click.echo(f"{failed:,} could not be read; the rest were. To see why: edgar-assets coverage")
    steps = next_steps or ['edgar-assets search "supply chain"', "edgar-assets serve"]
    click.echo("\nNext:" + "".join(f"\n  {step}" for step in steps))
    if failed:
        raise SystemExit(1)


class _Reporter:
    """Prints a line as each step ends, and keeps what went wrong."""

    def __init__(self, console: "Console") -> None:
        self.console = console
        self.problems: list[str] = []
        self.failed = 0
        self._metadata: dict[str, Any] = {}
        self._started = time.monotonic()

    def notice(self, entry: "dg.EventLogEntry") -> None:
        if not (event := entry.dagster_event):
            return
        if event.is_step_start:
            self._metadata, self._started = {}, time.monotonic()
        elif event.is_step_materialization:
            materialization = event.step_materialization_data.materialization
            self._metadata = {name: value.value for name, value in materialization.metadata.items()}
        elif event.event_type_value == "ASSET_CHECK_EVALUATION":
            check = event.asset_check_evaluation_data
            if not check.passed:
                message = (
                    f"Check {check.check_name} of {check.asset_key.to_user_string()} failed. {check.description or ''}"
                )
                self._print(f"! {message}", "yellow")
                if check.severity.value == "ERROR":
                    self.problems.append(message)
        elif event.is_step_success and self._metadata:
            self._print_step(str(event.step_key))
        elif event.is_step_failure or event.is_resource_init_failure:
            self._print(f"✗ {event.step_key}", "red")
            self.problems.append(_explain(str(event.step_key), getattr(event.event_specific_data, "error", None)))

    def _print_step(self, name: str) -> None:
        self.failed += self._metadata.get("failed", 0)
        counts = (
            f"{value:,.6g} {key.replace('_', ' ')}"
            if isinstance(value, float)
            else f"{value:,} {key.replace('_', ' ')}"
            for key, value in self._metadata.items()
            if isinstance(value, int | float) and value and "/" not in key and key.islower()
        )
        self._print(f"✓ {name:20} {time.monotonic() - self._started:5.1f} s  {', '.join(counts)}".rstrip())
        for line in str(self._metadata.get("notice", "")).splitlines():
            self._print(f"    {printable(line)}", "yellow")

    def _print(self, line: str, style: str | None = None) -> None:
        self.console.print(line, style=style, markup=False, emoji=False, soft_wrap=True)


def _explain(step: str, error: Any) -> str:
    """Our own errors are sentences. Anything else is a bug, and its traceback is wanted."""
    cause = error
    while cause:
        if cause.message.startswith("edgar_assets."):
            return str(cause.message.partition(": ")[2].strip())
        cause = cause.cause
    return f"{step} failed unexpectedly.\n{(error.cause or error).to_string() if error else ''}"
