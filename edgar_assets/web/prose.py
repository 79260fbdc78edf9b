"""The reader's markdown as HTML, with anchors and highlights at character offsets.

That markdown has blocks but no inline marks (see `filings.blocks`), so no link, image or tag can come from a filing.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from html import escape
from typing import NamedTuple

from markupsafe import Markup

_BLOCK = re.compile(r"^```\n.*?\n```$|[^\n]+(?:\n[^\n]+)*", re.M | re.S)
_HEADING = re.compile(r"#{1,6} ").match
_TABLE = re.compile(r"\| [^\n]* \|\n\|---").match
_FIGURE = re.compile(r"[-–—($€£¥ ]*(?:\d[\d,.]*|[-–—])[%) ]*").fullmatch
_ESCAPED = re.compile(r"\\([^\w\s])")
_TABLE_MARKS = re.compile(r"\|(?:---\|)+|(?<!\\)\|(?:\s*\|(?!---))*|^#{1,6} |^```$", re.M)
_MAX_REDLINE_WORDS = 1500  # comparing takes quadratic time


class Mark(NamedTuple):
    start: int
    end: int
    id: str | None = None
    kind: str = "hit"


def plain(markdown: str) -> str:
    """An excerpt as running text, with a dot between the cells of a table."""
    text = _TABLE_MARKS.sub(lambda found: "·" if found[0][0] == "|" and "-" not in found[0] else "", markdown)
    return _ESCAPED.sub(r"\1", text).replace("\n\n", "\n")


def highlighted(markdown: str, spans: Iterable[tuple[int, int]]) -> Markup:
    pieces, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            pieces.append(f"{escape(plain(markdown[at:start]))}<mark>{escape(plain(markdown[start:end]))}</mark>")
            at = end
    return Markup("".join(pieces) + escape(plain(markdown[at:])))


def redline(before: str, after: str) -> Markup:
    """A paragraph with deleted words struck out and inserted ones underlined."""
    old, new = plain(before).split(), plain(after).split()
    edits = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _MAX_REDLINE_WORDS:
        matcher = SequenceMatcher(None, _without_punctuation(old), _without_punctuation(new), autojunk=False)
        edits = list(matcher.get_opcodes())
    pieces = []
    for edit, old_start, old_end, new_start, new_end in edits:
        deleted, inserted = escape(" ".join(old[old_start:old_end])), escape(" ".join(new[new_start:new_end]))
        if edit == "equal":
            pieces.append(inserted)
        else:
            pieces += [deleted and f"<del>{deleted}</del>", inserted and f"<ins>{inserted}</ins>"]
    return Markup(" ".join(filter(None, pieces)))


def _without_punctuation(words: Iterable[str]) -> list[str]:
    """A change of case, or of the punctuation around a word, is not marked."""
    return [word.strip('.,;:“”"').casefold() for word in words]


def to_html(markdown: str, anchors: Iterable[tuple[int, str]] = (), marks: Iterable[Mark] = ()) -> Markup:
    """An anchor, given as (offset, id), lands on the paragraph, heading or table row that holds its offset."""
    writer = _HtmlWriter(markdown, anchors, marks)
    html = "\n".join(writer.block(*found.span()) for found in _BLOCK.finditer(markdown))
    return Markup(html.replace("</ul>\n<ul>", "\n") + writer.anchors_before(len(markdown) + 1))


@dataclass(slots=True)
class _Highlight:
    start: int
    end: int
    kind: str
    ids: list[str]


class _HtmlWriter:
    def __init__(self, markdown: str, anchors: Iterable[tuple[int, str]], marks: Iterable[Mark]) -> None:
        self.markdown = markdown
        self.anchors = deque(sorted(anchors))
        self.highlights: list[_Highlight] = []
        for mark in sorted(marks, key=lambda mark: mark.start):
            if not self.highlights or mark.start >= self.highlights[-1].end:
                self.highlights.append(_Highlight(mark.start, mark.end, mark.kind, []))
            merged = self.highlights[-1]
            merged.end = max(merged.end, mark.end)
            merged.ids += [mark.id] if mark.id else []
        self.ends = [highlight.end for highlight in self.highlights]

    def block(self, start: int, end: int) -> str:
        markdown = self.markdown
        if _TABLE(markdown, start, end):
            return self.table(start, end)
        if markdown.startswith("```\n", start):
            lines = (
                self.anchors_before(to) + self.text(at, to, literal=True) for at, to in self.lines(start + 4, end - 4)
            )
            return '<pre tabindex="0">\n' + "\n".join(lines) + "</pre>"
        if heading := _HEADING(markdown, start, end):
            tag = f"h{min(heading.end() - start, 6)}"  # one level down: the page's title is the h1
            return f"<{tag}>{self.anchors_before(end)}{self.text(heading.end(), end)}</{tag}>"
        if markdown.startswith("- ", start):
            return f"<ul><li>{self.anchors_before(end)}{self.text(start + 2, end)}</li></ul>"
        return f"<p>{self.anchors_before(end)}{self.text(start, end)}</p>"

    def table(self, start: int, end: int) -> str:
        head, _, *body = self.lines(start, end)
        rows = [self.markdown[at + 2 : to - 2].split(" | ") for at, to in (head, *body)]
        figures = [
            _is_numeric_column(row[column] for row in rows[1:] if column < len(row)) for column in range(len(rows[0]))
        ]
        html = ['<div class="scroll" tabindex="0"><table>']
        for (at, to), cells in zip((head, *body), rows, strict=True):
            is_head = at == start
            if is_head and not any(cells):
                continue
            tag, anchors = "th" if is_head else "td", self.anchors_before(to)
            html.append("<tr>")
            at += len("| ")
            for column, cell in enumerate(cells):
                style = ' class="n"' if 0 < column < len(figures) and figures[column] else ""
                html.append(f"<{tag}{style}>{anchors}{self.text(at, at + len(cell)) if cell else ''}</{tag}>")
                at, anchors = at + len(cell) + len(" | "), ""
            html.append("</tr>\n")
        return "".join(html) + "</table></div>"

    def lines(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        for line in self.markdown[start:end].split("\n"):
            yield start, start + len(line)
            start += len(line) + 1

    def anchors_before(self, end: int) -> str:
        html = ""
        while self.anchors and self.anchors[0][0] < end:
            html += f'<span class="at" id="{escape(self.anchors.popleft()[1])}"></span>'
        return html

    def text(self, start: int, end: int, *, literal: bool = False) -> str:
        html, index = "", bisect_right(self.ends, start)
        while index < len(self.highlights) and (highlight := self.highlights[index]).start < end:
            opens, closes = max(start, highlight.start), min(end, highlight.end)
            inner = _escaped(self.markdown[opens:closes], literal)
            for attribute in [f' id="{escape(id)}"' for id in highlight.ids] or [""]:
                inner = f'<mark class="{highlight.kind}"{attribute}>{inner}</mark>'
            highlight.ids.clear()  # only its first piece is a target
            html += _escaped(self.markdown[start:opens], literal) + inner
            start, index = closes, index + 1
        return html + _escaped(self.markdown[start:end], literal)


def _escaped(text: str, literal: bool) -> str:
    return escape(text if literal or "\\" not in text else _ESCAPED.sub(r"\1", text), quote=False)


def _is_numeric_column(cells: Iterable[str]) -> bool:
    votes = [len(cell) < 30 and _FIGURE(cell) is not None for cell in cells if cell]
    return 2 * sum(votes) >= len(votes) > 0
