"""Compare two years of an Item, paragraph by paragraph."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from edgar_assets.semantic.passages import LETTERS, PARAGRAPH, readable

REWORDED = 0.5  # the share of their words, in order, that two paragraphs must have in common
ROWS_AT_ONCE = 500
WORD = re.compile(r"\w+")


class Change(NamedTuple):
    change: Literal["added", "removed", "reworded"]
    text: str | None
    prior_text: str | None


class _Paragraph(NamedTuple):
    text: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Redline:
    changes: list[Change]
    kept: int
    words: int
    prior_words: int
    change: float  # the share of both texts' words that differ


def compare(text: str, prior_text: str) -> Redline:
    """Moving a paragraph, or changing only its case or punctuation, is no change."""
    now, before = _paragraphs(text), _paragraphs(prior_text)
    same = Counter(each.words for each in now) & Counter(each.words for each in before)
    new, old = _without(now, same), _without(before, same)
    pairs = _pair(new, old)
    changes = [
        Change("reworded", each.text, old[pairs[at]].text) if at in pairs else Change("added", each.text, None)
        for at, each in enumerate(new)
    ]
    paired = set(pairs.values())
    changes += [Change("removed", None, each.text) for at, each in enumerate(old) if at not in paired]
    in_common = sum(Indel.similarity(new[at].words, old[prior].words) for at, prior in pairs.items())
    words, prior_words = _count(now), _count(before)
    differing = _count(new) + _count(old) - in_common
    return Redline(changes, same.total(), words, prior_words, differing / max(words + prior_words, 1))


def _paragraphs(markdown: str) -> list[_Paragraph]:
    text, tables = readable(markdown)
    starts, ends = [0, *(end for _, end in tables)], [*(start for start, _ in tables), len(text)]
    found = (each for start, end in zip(starts, ends, strict=True) for each in PARAGRAPH.findall(text[start:end]))
    return [
        _Paragraph(" ".join(each.split()), tuple(WORD.findall(each.casefold())))
        for each in found
        if LETTERS.search(each)
    ]


def _without(paragraphs: list[_Paragraph], same: Counter[tuple[str, ...]]) -> list[_Paragraph]:
    left, rest = same.copy(), []
    for each in paragraphs:
        left[each.words] -= 1
        if left[each.words] < 0:
            rest.append(each)
    return rest


def _pair(new: list[_Paragraph], old: list[_Paragraph]) -> dict[int, int]:
    """Each new paragraph's counterpart, if it has one. The most alike pair up first."""
    candidates = []
    for start in range(0, len(new) if old else 0, ROWS_AT_ONCE):
        rows = [each.words for each in new[start : start + ROWS_AT_ONCE]]
        alike = cdist(rows, [each.words for each in old], scorer=Indel.normalized_similarity, score_cutoff=REWORDED)
        best = np.argsort(-alike, axis=1, kind="stable")[:, :5]
        candidates += [(-alike[at, to], start + at, int(to)) for at, row in enumerate(best) for to in row]
    pairs: dict[int, int] = {}
    taken = set()
    for likeness, at, to in sorted(candidates):
        if likeness and at not in pairs and to not in taken:
            pairs[at] = to
            taken.add(to)
    return pairs


def _count(paragraphs: list[_Paragraph]) -> int:
    return sum(len(each.words) for each in paragraphs)
