"""How a result is written: as a markdown table, ready for docs/benchmarks.md."""

import re
from collections.abc import Iterable, Sequence


class LeftOutError(Exception):
    """The folder lacks what a benchmark needs. That is said, and is no failure."""


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("|" + "".join(f" {cell} |" if cell != "" else " |" for cell in line) for line in lines)


def figure(value: float) -> str:
    """Whole from 10, and with two significant digits below that."""
    return f"{value:,.0f}" if abs(value) >= 9.95 else f"{value:#.2g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds * 1000)} ms" if seconds < 0.1 else f"{figure(seconds)} s"


def share(part: float, whole: float, digits: int = 0) -> str:
    return f"{part / whole:.{digits}%}" if whole else "None to check"


def tally(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes):,} of {len(outcomes):,}" if outcomes else "None to check"


def pasted(page: str, name: str, result: str) -> str:
    """The page, with the result in place of the table under the comment that names its benchmark."""
    return re.sub(rf"(?m)(^<!-- {re.escape(name)} -->\n)(?:\|.*\n)*", lambda found: f"{found[1]}{result}\n", page)
