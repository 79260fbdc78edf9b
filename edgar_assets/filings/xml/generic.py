"""Any XML as headings, labelled values and tables of its repeated records. It streams, so size costs no memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from edgar_assets.filings.drafts import BOLD, HEADING, ITALIC, LIST_ITEM, DraftBlock
from edgar_assets.filings.strings import normalize_text
from edgar_assets.filings.tables.convert import pipe_table
from edgar_assets.filings.xml.parsing import local_name, release, xml_events

_BATCH = 5000  # values held before they are written
_WIDEST_TABLE = 16  # beyond this a record reads better as a paragraph, and a header would fill its chunk
_LARGEST_RECORD = 400
_WORD_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z])|[_-]+")
_HEADING_STYLES = (BOLD | HEADING, BOLD | ITALIC | HEADING, ITALIC | HEADING)


@dataclass(slots=True)
class _Node:
    label: str
    text: str = ""
    children: list["_Node"] = field(default_factory=list)
    value_count: int = 0  # values held under it
    is_flushed: bool = False  # its heading and some children are already written


def generic_drafts(data: bytes) -> list[DraftBlock]:
    drafts: list[DraftBlock] = []
    path: list[_Node] = []
    for event, element in xml_events(data):
        if event == "start":
            path.append(node := _Node(_label(str(element.tag))))
            for name, value in element.items():
                if "XMLSchema-instance" not in name and (text := normalize_text(value)):
                    node.children.append(_Node(_label(name), text, value_count=1))
                    node.value_count += 1
            continue
        node = path.pop()
        if element.text and (text := normalize_text(element.text)):
            node.text, node.value_count = text, node.value_count + 1
        previous = element.getprevious()
        if path and previous is not None and previous.tail and (tail := normalize_text(previous.tail)):
            path[-1].children.append(_Node("Value", tail, value_count=1))
            path[-1].value_count += 1
        if len(element) and (last_tail := normalize_text(element[-1].tail or "")):
            node.children.append(_Node("Value", last_tail, value_count=1))
            node.value_count += 1
        release(element)
        if node.is_flushed or not path:
            drafts += _flush(node, len(path))
            if node.text:
                drafts.append(DraftBlock("text", node.text))
        elif node.value_count:
            parent = path[-1]
            parent.children.append(node)
            parent.value_count += node.value_count
            if parent.value_count > _BATCH:
                for depth, ancestor in enumerate(path):
                    drafts += _flush(ancestor, depth)
    return drafts


@lru_cache(maxsize=4096)
def _label(name: str) -> str:
    words = _WORD_EDGE.sub(" ", local_name(name)).split()
    label = " ".join(word if word.isupper() else word.lower() for word in words)
    return label[:1].upper() + label[1:] or "Value"


def _flush(node: _Node, depth: int) -> Iterator[DraftBlock]:
    if not node.is_flushed:
        yield _heading(node.label, depth)
    yield from _write(node.children, depth + 1, node.label)
    node.children, node.value_count, node.is_flushed = [], 0, True


def _heading(label: str, depth: int) -> DraftBlock:
    return DraftBlock("text", label, _HEADING_STYLES[min(depth, len(_HEADING_STYLES) - 1)], len(label))


def _write(nodes: list[_Node], depth: int, parent: str) -> Iterator[DraftBlock]:
    is_under_subheading = False
    for label, run in groupby(nodes, attrgetter("label")):
        group = list(run)
        if len(group) > 1 and group[0].value_count > 1 and all(node.value_count <= _LARGEST_RECORD for node in group):
            yield _heading(label, depth)
            yield from _records(group)
            is_under_subheading = True
            continue
        for node in group:
            if node.value_count > 2:
                yield _heading(label, depth)
                if node.text:
                    yield DraftBlock("text", node.text)
                yield from _write(node.children, depth + 1, label)
            else:
                if is_under_subheading:
                    yield _heading(parent, depth - 1)
                yield from (
                    DraftBlock("text", f"{name}: {value}", LIST_ITEM) for name, value in _values(node, label).items()
                )
            is_under_subheading = node.value_count > 2


def _records(nodes: list[_Node]) -> Iterator[DraftBlock]:
    records = [_values(node, node.label) for node in nodes]
    columns = list({name: None for record in records for name in record})
    if len(columns) <= _WIDEST_TABLE:
        lines = [columns, *([record.get(name, "") for name in columns] for record in records)]
        yield pipe_table(lines, [0] * len(lines))
    else:
        for record in records:
            yield DraftBlock("text", "; ".join(f"{name}: {value}" for name, value in record.items()), LIST_ITEM)


def _values(node: _Node, name: str, parent: str = "", found: dict[str, str] | None = None) -> dict[str, str]:
    """The values under a node by name. A name that would clash, or says nothing alone, takes its parent's too."""
    found = {} if found is None else found
    if node.text:
        key = f"{parent}, {name.lower()}" if name in found and parent else name
        found[key] = f"{found[key]}, {node.text}" if key in found else node.text
    is_wrapper = all(child.label == "Value" or child.label.endswith(" id") for child in node.children)
    for child in node.children:
        if child.label == "Value" and is_wrapper:
            _values(child, name, parent, found)
        elif child.label == "Id" or child.label.endswith("ote id"):
            _values(child, name if name.endswith("id") else f"{name} {child.label.lower()}", parent, found)
        else:
            _values(child, child.label, name, found)
    return found
