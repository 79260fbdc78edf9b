"""Turns a run's Dagster events into a line for each step, and collects the failures."""

import signal
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from edgar_assets.cli.output import printable
from edgar_assets.errors import QUERY_INTERRUPTED

if TYPE_CHECKING:
    import dagster as dg
    from rich.console import Console

INTERRUPTS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


class RunReport:
    def __init__(self, console: "Console") -> None:
        self.console = console
        self.problems: list[str] = []
        self.was_interrupted = False
        self.failed = 0  # inputs, not steps
        self._metadata: dict[str, Any] = {}
        self._started = 0.0

    def on_event(self, entry: "dg.EventLogEntry") -> None:
        if not (event := entry.dagster_event):
            return
        if event.is_step_start:
            self._metadata, self._started = {}, entry.timestamp
        elif event.is_step_materialization:
            materialization = event.step_materialization_data.materialization
            self._metadata |= {name: value.value for name, value in materialization.metadata.items()}
        elif event.event_type_value == "ASSET_CHECK_EVALUATION":
            self._on_check(event.asset_check_evaluation_data)
        elif event.is_step_success:
            self._print_step(str(event.step_key), entry.timestamp - self._started)
        elif event.is_step_failure or event.is_resource_init_failure:
            self._on_failure(event.step_key, getattr(event.event_specific_data, "error", None))

    def say(self, line: str, style: str | None = None) -> None:
        self.console.print(line, style=style, markup=False, emoji=False, soft_wrap=True)

    def _on_failure(self, step: str | None, error: Any) -> None:
        if any(cause.cls_name in INTERRUPTS for cause in _causes(error)):
            self.was_interrupted = True
            return
        if any(QUERY_INTERRUPTED in cause.message for cause in _causes(error)):
            self.was_interrupted = True
            signal.raise_signal(signal.SIGINT)  # Dagster never saw it, and would go on with the other steps
            return
        self.say(f"✗ {step or 'start'}", "red")
        if (problem := _explain(step, error)) not in self.problems:
            self.problems.append(problem)

    def _on_check(self, check: "dg.AssetCheckEvaluation") -> None:
        from edgar_assets.defs.common import DOWNLOAD_CHECK

        if check.passed or check.check_name == DOWNLOAD_CHECK:  # the step's own line names what did not arrive
            return
        message = f"The check {check.check_name} of {check.asset_key.to_user_string()} failed: {check.description}"
        if check.severity.value == "ERROR":
            self.problems.append(message)
        else:
            self.say(f"! {printable(message)}", "yellow")

    def _print_step(self, name: str, seconds: float) -> None:
        self.failed += self._metadata.get("failed", 0)
        counts = [
            f"{round(value, 4):,} {key.replace('_', ' ')}"
            for key, value in self._metadata.items()
            if isinstance(value, int | float) and value and "/" not in key
        ]
        notice = str(self._metadata.get("notice", "")).splitlines()
        if counts or notice or seconds > 1:  # a step with nothing to do is not worth a line
            self.say(f"✓ {name:20} {seconds:5.1f} s  {', '.join(counts)}".rstrip())
        for line in notice:
            self.say(f"    {printable(line)}", "yellow")


def _causes(error: Any) -> Iterator[Any]:
    """An error as Dagster records it, and those that led to it."""
    while error:
        yield error
        error = error.cause or error.context


def _explain(step: str | None, error: Any) -> str:
    """Our own errors are sentences. Anything else is a bug, and its traceback is wanted."""
    for cause in _causes(error):
        if cause.message.startswith("edgar_assets."):
            return str(cause.message.partition(": ")[2].strip())
    return f"{step or 'The run'} failed unexpectedly.\n{(error.cause or error).to_string() if error else ''}"
