"""Turns a run's Dagster events into a line for each step, and keeps what went wrong."""

from typing import TYPE_CHECKING, Any

from edgar_assets.cli.output import printable

if TYPE_CHECKING:
    import dagster as dg
    from rich.console import Console


class RunReport:
    def __init__(self, console: "Console") -> None:
        self.console = console
        self.problems: list[str] = []
        self.failed = 0  # inputs, not steps
        self._metadata: dict[str, Any] = {}
        self._started = 0.0

    def notice(self, entry: "dg.EventLogEntry") -> None:
        if not (event := entry.dagster_event):
            return
        if event.is_step_start:
            self._metadata, self._started = {}, entry.timestamp
        elif event.is_step_materialization:
            materialization = event.step_materialization_data.materialization
            self._metadata |= {name: value.value for name, value in materialization.metadata.items()}
        elif event.event_type_value == "ASSET_CHECK_EVALUATION":
            self._notice_check(event.asset_check_evaluation_data)
        elif event.is_step_success:
            self._print_step(str(event.step_key), entry.timestamp - self._started)
        elif event.is_step_failure or event.is_resource_init_failure:
            self.say(f"✗ {event.step_key or 'start'}", "red")
            self.problems.append(_explain(event.step_key, getattr(event.event_specific_data, "error", None)))

    def say(self, line: str, style: str | None = None) -> None:
        self.console.print(line, style=style, markup=False, emoji=False, soft_wrap=True)

    def _notice_check(self, check: "dg.AssetCheckEvaluation") -> None:
        if check.passed:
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


def _explain(step: str | None, error: Any) -> str:
    """Our own errors are sentences. Anything else is a bug, and its traceback is wanted."""
    cause = error
    while cause:
        if cause.message.startswith("edgar_assets."):
            return str(cause.message.partition(": ")[2].strip())
        cause = cause.cause
    return f"{step or 'The run'} failed unexpectedly.\n{(error.cause or error).to_string() if error else ''}"
