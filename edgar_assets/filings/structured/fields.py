"""Typed fields of an XML element, whatever namespace prefixes the filer chose."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from io import BytesIO
from typing import TypeVar

from lxml import etree

from edgar_assets.filings.findings import Finding, storable
from edgar_assets.filings.xml.parsing import Element, local_name, release

T = TypeVar("T")

_ABSENT = frozenset({"", "N/A", "n/a"})
_NUMBER = re.compile(r"[+-]?(?:\d+|\d{1,3}(?:,\d{3})+|(?=\.\d))(?:\.\d*)?(?:[eE][+-]?\d{1,3})?")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:Z|[+-]\d\d:\d\d)?")
_US_DATE = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})")
_FLAGS = {"1": True, "true": True, "y": True, "0": False, "false": False, "n": False}


def stream(body: bytes, *names: str) -> Iterator[Element]:
    """Each element with one of these names, freed once it has been used, so that memory does not grow."""
    tags = [f"{{*}}{name}" for name in names]
    for _, element in etree.iterparse(BytesIO(body), tag=tags, resolve_entities=False, remove_comments=True):
        yield element
        release(element)


class Fields:
    """The texts under an element, by tag; attributes are `tag@name`. Where a name recurs, the first is the field's.

    A value that is not of its type is NULL, and is noted in `findings`.
    """

    def __init__(self, element: Element | None, findings: list[Finding]) -> None:
        self.element, self.findings = element, findings
        self.texts: dict[str, str] = {}
        for node in () if element is None else element.iter(etree.Element):
            name = local_name(node.tag)
            if name == "value" and (parent := node.getparent()) is not None and parent is not element:
                name = local_name(parent.tag)  # Forms 3, 4, 5 and D wrap a field's text, to put footnotes beside it
            if (text := node.text) and not text.isspace():
                self.texts.setdefault(name, text.strip())
            for attribute, value in node.items():
                self.texts.setdefault(f"{name}@{attribute}", value.strip())

    def each(self, *names: str) -> list["Fields"]:
        found = () if self.element is None else self.element.iter(*(f"{{*}}{name}" for name in names))
        return [Fields(element, self.findings) for element in found]

    def within(self, name: str) -> "Fields":
        return Fields(None if self.element is None else self.element.find(f".//{{*}}{name}"), self.findings)

    def all(self, name: str) -> list[str]:
        return [text for each in self.each(name) if (text := each.text(name))]

    def text(self, *names: str) -> str | None:
        for name in names:
            if (text := self.texts.get(name, "")) not in _ABSENT:
                return text
        return None

    def number(self, *names: str) -> Decimal | None:
        return self._typed(names, "number", _number)

    def real(self, *names: str) -> float | None:
        number = self.number(*names)
        return None if number is None else float(number)

    def count(self, *names: str) -> int | None:
        return self._typed(names, "whole number", _count)

    def date(self, *names: str) -> date | None:
        return self._typed(names, "date", _date)

    def flag(self, *names: str) -> bool | None:
        return self._typed(names, "yes or no", lambda text: _FLAGS.get(text.lower()))

    def cusip(self, *names: str) -> str | None:
        """Filers write zeros or nines for a security that has none."""
        text = (self.text(*names) or "").upper().replace(" ", "")
        return text if text.strip("0") and text.strip("9") else None

    def _typed(self, names: tuple[str, ...], kind: str, convert: Callable[[str], T | None]) -> T | None:
        if (text := self.text(*names)) is None:
            return None
        if (value := convert(text)) is None:
            explanation = f"{text[:80]!r} is not a {kind}, so the field is NULL."
            self.findings.append(Finding("unreadable_field", f"{names[0]}: {text[:80]}", explanation))
        return value


def _number(text: str) -> Decimal | None:
    return storable(Decimal(text.replace(",", ""))) if _NUMBER.fullmatch(text) else None


def _count(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) <= 10 else None


def _date(text: str) -> date | None:
    if found := _ISO_DATE.fullmatch(text):
        year, month, day = found.groups()
    elif found := _US_DATE.fullmatch(text):
        month, day, year = found.groups()
    else:
        return None
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None
