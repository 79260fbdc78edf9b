"""The contexts and units that facts refer to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from edgar_assets.filings.xml.parsing import Element, local_name


class Context(NamedTuple):
    start: date | None
    end: date | None
    dimensions: Mapping[str, str]


@dataclass(slots=True)
class Resources:
    contexts: dict[str, Context] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def add(self, element: Element) -> None:
        """Take in a context or a unit; ignore anything else, and a context whose dates cannot be read."""
        name = local_name(element.tag)
        if name == "context" and (context := _context(element)):
            self.contexts[element.get("id", "")] = context
        elif name == "unit":
            self.units[element.get("id", "")] = _unit(element)


def _context(element: Element) -> Context | None:
    start = end = None
    dimensions = {}
    try:
        for child in element.iterdescendants():
            name = local_name(child.tag)
            if name == "explicitMember":
                dimensions[child.get("dimension", "")] = (child.text or "").strip()
            elif name == "startDate":
                start = _date(child.text, is_end=False)
            elif name in ("endDate", "instant"):
                end = _date(child.text, is_end=True)
            elif name == "typedMember":
                dimensions[child.get("dimension", "")] = "".join(child.itertext()).strip()
    except (ValueError, OverflowError):
        return None
    return Context(start, end, dimensions)


@lru_cache(maxsize=4096)
def _date(text: str | None, is_end: bool) -> date:
    text = (text or "").strip()
    day = date.fromisoformat(text[:10])
    # A bare end date means the end of that day, so an end at midnight belongs to the day before.
    return day - timedelta(1) if is_end and text[10:].startswith("T00:00:00") else day


def _unit(element: Element) -> str:
    """The measures without their prefixes: "USD", "USD/shares"."""
    sides: dict[bool, list[str]] = {}
    for measure in element.iterdescendants():
        if local_name(measure.tag) == "measure" and (parent := measure.getparent()) is not None:
            is_denominator = local_name(parent.tag) == "unitDenominator"
            sides.setdefault(is_denominator, []).append((measure.text or "").strip().rpartition(":")[2])
    return "/".join("*".join(sides[side]) for side in sorted(sides))
