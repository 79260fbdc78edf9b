"""The part of a chunk that answers a query: what a hit shows, and what tells that two hits are the same."""

from typing import NamedTuple

from edgar_assets.semantic.query import Query, Span

LENGTH = 360
LEAD = 130  # the most characters shown before the first match
SHORTEST_BOILERPLATE = 200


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
        terms = {term for (_, end), term in matches[first : first + 40] if end <= start + LENGTH - LEAD}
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
    """It starts with a line or sentence if one is near, and else with a word."""
    floor = max(focus - LEAD, 0)
    edges = [found + len(mark) for mark in ("\n", ". ") if (found := text.rfind(mark, floor, focus)) >= 0]
    start = max(edges) if edges else floor and (text.find(" ", floor, focus) + 1 or focus)
    start += len(text[start:focus]) - len(text[start:focus].lstrip("# "))
    end = start + LENGTH
    if end < len(text):
        end = max(text.rfind(" ", focus + 1, end), text.rfind("\n", focus + 1, end), start + LENGTH // 2)
    return start, start + len(text[start:end].rstrip())


def _paragraph(text: str, focus: int) -> str:
    """A heading or short line is no proof of repetition, so it takes what follows; failing that, the whole chunk."""
    start = text.rfind("\n\n", 0, focus) + 1
    end = text.find("\n\n", max(focus, start + SHORTEST_BOILERPLATE))
    paragraph = text[start:] if end < 0 else text[start:end]
    return paragraph if len(paragraph) >= SHORTEST_BOILERPLATE else text
