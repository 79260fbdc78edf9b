"""Bar and line charts as inline SVG. Colours and type come from the stylesheet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from typing import NamedTuple

from markupsafe import Markup

Format = Callable[[float], str]

_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 8, 10, 22
_MAX_DOTS = 40


class Point(NamedTuple):
    day: date
    value: float
    label: str


@dataclass(frozen=True)
class _Axes:
    """Maps days and values into the picture."""

    width: int
    height: int
    first: float  # days, as ordinals
    last: float
    ticks: Sequence[float]

    def x(self, ordinal: float) -> float:
        return _LEFT + (self.width - _LEFT - _RIGHT) * (ordinal - self.first) / (self.last - self.first)

    def y(self, value: float) -> float:
        return _TOP + (self.height - _TOP - _BOTTOM) * (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0])

    def svg(self, title: str, shapes: Sequence[str], marks: Sequence[tuple[date, str]], show: Format) -> Markup:
        labels = [
            f'<path class="{"zero" if tick == 0 else "grid"}" d="M{_LEFT} {self.y(tick):.1f}H{self.width - _RIGHT}"/>'
            f'<text x="{_LEFT - 7}" y="{self.y(tick) + 3.5:.1f}" text-anchor="end">{escape(show(tick))}</text>'
            for tick in self.ticks
        ]
        free = self.width + 100.0  # labels are placed from the latest back, and one that would collide is left out
        for day, text in reversed(marks):
            half = 3.2 * len(text)
            x = min(self.x(day.toordinal()), self.width - half)
            if x + half + 14 <= free:
                labels.append(f'<text x="{x:.1f}" y="{self.height - 5}" text-anchor="middle">{escape(text)}</text>')
                free = x - half
        return Markup(
            f'<svg class="chart" viewBox="0 0 {self.width} {self.height}" role="img" aria-label="{escape(title)}">'
            f"{''.join(labels)}{''.join(shapes)}</svg>"
        )


def ticks(low: float, high: float, about: int = 3) -> list[float]:
    """Round values that enclose the range."""
    if math.isclose(low, high, abs_tol=1e-9):
        low, high = (low - abs(low) / 2, high + abs(high) / 2) if abs(low) > 1e-9 else (0, 1)
    rough = (high - low) / about
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * 0.75)
    return [index * step for index in range(math.floor(low / step), math.ceil(high / step) + 1)]


def bars(title: str, points: Sequence[Point], show: Format, days_apart: int) -> Markup:
    """Bars stand at their dates, so that a missing period shows as a gap."""
    days, values = [point.day.toordinal() for point in points], [0, *(point.value for point in points)]
    axes = _Axes(360, 180, min(days) - days_apart / 2, max(days) + days_apart / 2, ticks(min(values), max(values)))
    width = min(36, 0.68 * (axes.x(days_apart) - axes.x(0)))
    shapes = []
    for point, day in zip(points, days, strict=True):
        top, bottom = sorted((axes.y(point.value), axes.y(0)))
        shapes.append(
            f'<rect class="{"loss" if point.value < 0 else "bar"}" x="{axes.x(day) - width / 2:.1f}" y="{top:.1f}" '
            f'width="{width:.1f}" height="{max(bottom - top, 0.5):.1f}" rx="1.5">{_tooltip(point, show)}</rect>'
        )
    return axes.svg(title, shapes, [(point.day, point.label) for point in points], show)


def lines(
    title: str,
    series: Mapping[str, Sequence[Point]],
    show: Format,
    *,
    size: tuple[int, int] = (360, 180),
    including: Sequence[float] = (0,),
) -> Markup:
    """`including` are values that the axis must reach, such as the highest of several charts that share a scale."""
    every = sorted(point for points in series.values() for point in points)
    values = [*including, *(point.value for point in every)]
    first, last = every[0].day.toordinal(), every[-1].day.toordinal()
    margin = max(1, (last - first) * 0.04)
    axes = _Axes(*size, first - margin, last + margin, ticks(min(values), max(values), max(2, size[1] // 60)))
    shapes = []
    for index, points in enumerate(series.values()):
        places = [(axes.x(point.day.toordinal()), axes.y(point.value)) for point in points]
        shapes.append(f'<g class="s{index}"><polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in places)}"/>')
        if len(points) <= _MAX_DOTS:
            shapes += [
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.4">{_tooltip(point, show)}</circle>'
                for (x, y), point in zip(places, points, strict=True)
            ]
        shapes.append("</g>")
    firsts = {point.label: point.day for point in reversed(every)}
    return axes.svg(title, shapes, sorted((day, label) for label, day in firsts.items()), show)


def _tooltip(point: Point, show: Format) -> str:
    return f"<title>{escape(point.label)}: {escape(show(point.value))}</title>"
