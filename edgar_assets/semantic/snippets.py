"""The part of a chunk that answers a query: what a hit shows, and what tells that two hits are the same."""

import re
from typing import NamedTuple

from edgar_assets.semantic.query import Query, Span

REACH = 230  # characters shown from the first match on
LEAD = 200  # the most shown before it
SHORTEST_BOILERPLATE = 80

# The end of a paragraph that neither introduces nor is followed by a table, whose figures would tell two hits apart.
PARAGRAPH_END = re.compile(r"(?<!:)\n\n(?![|`]|.{0,80}\n\n[|`])")


class Snippet(NamedTuple):
    text: str
    highlights: tuple[Span, ...]
    paragraph: str  # the one that it is taken from, without its case and spacing


def make_snippet(text: str, query: Query, passage: Span | None) -> Snippet:
    """Around the closest run of the query's words. `passage`, the one nearest in meaning, wins a tie."""
    matches = query.matches(text)
    focus = passage[0] if passage else 0
    best = (0, False)
    for first, ((start, _), _) in enumerate(matches):
        terms = {term for (at, _), term in matches[first : first + 40] if at < start + REACH}
        inside = bool(passage and passage[0] <= start < passage[1])
        rank = (sum(map(len, terms)) + 8 * inside, inside)  # longer words are rarer, and a phrase is longest
        if rank > best:
            best, focus = rank, start
    start, end = _window(text, focus)
    spans: list[Span] = []
    for (left, right), _ in matches:
        if start <= left < end and (not spans or left - start >= spans[-1][1]):
            spans.append((left - start, min(right, end) - start))
    return Snippet(text[start:end], tuple(spans), " ".join(_paragraph(text, focus).casefold().split()))


def _window(text: str, focus: int) -> Span:
    """It starts and ends with a line or sentence if one is near, and else with a word."""
    floor = max(focus - LEAD, 0)
    edges = [found + len(mark) for mark in ("\n", ". ") if (found := text.rfind(mark, floor, focus)) >= 0]
    start = max(edges) if edges else floor and (text.find(" ", focus - LEAD // 2, focus) + 1 or focus)
    start = focus - len(text[start:focus].lstrip("# "))
    end = focus + REACH
    if end < len(text):
        stops = [
            found + 1 for mark in ("\n", ". ") if (found := text.find(mark, end - REACH // 3, end + REACH // 2)) >= 0
        ]
        end = min(stops) if stops else max(text.rfind(" ", focus, end), end - REACH // 3)
    return start, start + len(text[start:end].rstrip())


def _paragraph(text: str, focus: int) -> str:
    """A heading or short line is no proof of repetition, so it takes what follows; failing that, the whole chunk."""
    start = text.rfind("\n\n", 0, focus) + 1
    end = PARAGRAPH_END.search(text, max(focus, start + SHORTEST_BOILERPLATE))
    paragraph = text[start : end.start() if end else None]
    return paragraph if len(paragraph) >= SHORTEST_BOILERPLATE else text
