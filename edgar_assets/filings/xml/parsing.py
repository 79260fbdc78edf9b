"""XML parsing that touches neither files nor the network, and fails with the project's errors."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from lxml import etree

from edgar_assets.errors import FilingError, LimitError, TruncatedFilingError

Element = etree._Element

_SAFE_OPTIONS: dict[str, Any] = {
    "resolve_entities": False, "no_network": True, "load_dtd": False, "remove_comments": True, "remove_pis": True,
}  # fmt: skip
_CUT_OFF = re.compile(r"Premature end|not finished|Couldn't find end|expected '>'$|no element found", re.I)


def parse_xml(data: bytes) -> Element:
    with _typed_errors(data):
        return etree.fromstring(data.lstrip(), safe_parser())


def safe_parser() -> etree.XMLParser:
    return etree.XMLParser(**_SAFE_OPTIONS)


def xml_events(data: bytes) -> Iterator[tuple[str, Element]]:
    """Stream the starts and ends of elements. The caller drops what it has read, with `release`."""
    with _typed_errors(data):
        yield from etree.iterparse(io.BytesIO(data.lstrip()), events=("start", "end"), **_SAFE_OPTIONS)


def release(element: Element) -> None:
    """Free an element that has ended, and the sibling before it."""
    element.clear(keep_tail=True)
    if (previous := element.getprevious()) is not None and (parent := element.getparent()) is not None:
        parent.remove(previous)


def _local_name(name: object) -> str:
    return str(name).rpartition("}")[2].rpartition(":")[2]


local_name: Callable[[object], str] = lru_cache(maxsize=4096)(_local_name)


@contextmanager
def _typed_errors(data: bytes) -> Iterator[None]:
    if b"<!ENTITY" in data:
        raise FilingError("The XML declares entities, which EDGAR does not allow and this reader does not expand.")
    try:
        yield
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in error.msg:
            raise LimitError("The XML is past a limit: 256 levels of nesting, or 10 MB in one value.") from error
        if _CUT_OFF.search(error.msg) or not data.rstrip().endswith(b">"):
            raise TruncatedFilingError("The XML is cut off before its end.") from error
        raise FilingError(f"The XML is not well formed: {error.msg}") from error
