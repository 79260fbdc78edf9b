"""Progress bars for long stages. They show only while a command is displaying them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

_displays: list[rich.Progress] = []


@contextmanager
def display(console: Console) -> Iterator[None]:
    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.MofNCompleteColumn()
    bars = rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    _displays.append(bars)
    try:
        with bars:
            yield
    finally:
        _displays.pop()


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of things just finished."""
    if not _displays or total == 0:
        yield lambda _: None
        return
    bars = _displays[-1]
    task = bars.add_task(description, total=total)
    try:
        yield lambda finished: bars.advance(task, finished)
    finally:
        bars.remove_task(task)
