"""The part of a chunk that answers a query, which is what a hit shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from edgar_assets.filings.sentences import SENTENCE_END
from edgar_assets.semantic.bm25 import Scorer
from edgar_assets.semantic.query import Match, Span

AFTER = 230  # characters shown from the first match on, unless a sentence ends near there
BEFORE = 250  # the most shown before it
PASSAGE_BOOST = 1.5
MOST_MATCHES = 40  # that one snippet can hold
SHORTEST_BOILERPLATE = 80

# The end of a paragraph that neither introduces nor is followed by a table, whose figures would tell two hits apart.
PARAGRAPH_END = re.compile(r"(?<!:)\n\n(?![|`]|.{0,80}\n\n[|`])")
BOUNDARY = re.compile(rf"\n|{SENTENCE_END.pattern}")
HEADINGS = re.compile(r"(?:#{1,6} .*\n+)+(?=.)")


class Snippet(NamedTuple):
    text: str
    highlights: tuple[Span, ...]
    paragraph: str  # the one that it is taken from


def make_snippet(text: str, matches: Sequence[Match], scorer: Scorer, passage: Span | None) -> Snippet:
    focus = _focus(text, matches, scorer, passage)
    start, end = _window(text, focus)
    spans: list[Span] = []
    for left, right, _ in sorted(matches, key=lambda match: (match.start, -match.end)):
        if start <= left < end and (not spans or left - start >= spans[-1][1]):
            spans.append((left - start, min(right, end) - start))
    return Snippet(text[start:end], tuple(spans), _paragraph(text, focus))


def _focus(text: str, matches: Sequence[Match], scorer: Scorer, passage: Span | None) -> int:
    """The offset where most of the query's terms are close together, preferring `passage`, the nearest in meaning.

    A hit shows its headings anyway, so the text under them wins a tie.
    """
    body = headings.end() if (headings := HEADINGS.match(text)) else 0

    def score(first: int) -> tuple[float, bool]:
        start = matches[first].start
        near = [match for match in matches[first : first + MOST_MATCHES] if match.start < start + AFTER]
        is_inside = passage is not None and passage[0] <= start < passage[1]
        share = scorer.share_of_terms(near) + scorer.share_of_pairs(near)
        return share * (PASSAGE_BOOST if is_inside else 1), start >= body

    if matches:
        return matches[max(range(len(matches)), key=score)].start
    return body if passage is None or passage[0] < body < passage[1] else passage[0]


def _window(text: str, focus: int) -> Span:
    """The range to show around `focus`. It starts and ends with a line or sentence if one is near, else with a word."""
    floor, end = max(focus - BEFORE, 0), focus + AFTER
    at_word = (text.find(" ", focus - BEFORE // 2, focus) + 1 or focus) if floor else 0
    sentences = (found.end() for found in BOUNDARY.finditer(text, floor, focus + 1))
    start = max((at for at in sentences if at <= focus), default=at_word)
    start = focus - len(text[start:focus].lstrip("# "))
    if stop := BOUNDARY.search(text, end - AFTER // 2, end + AFTER):
        end = stop.end()
    elif end + AFTER < len(text):
        end = max(text.rfind(" ", focus, end), end - AFTER // 3)
    else:
        end = len(text)
    return start, start + len(text[start:end].rstrip())


def _paragraph(text: str, focus: int) -> str:
    """The paragraph at `focus`, for finding repeated hits. A short one takes what follows, or else the whole chunk."""
    start = text.rfind("\n\n", 0, focus) + 1
    end = PARAGRAPH_END.search(text, max(focus, start + SHORTEST_BOILERPLATE))
    paragraph = text[start : end.start() if end else None]
    return paragraph if len(paragraph) >= SHORTEST_BOILERPLATE else text
