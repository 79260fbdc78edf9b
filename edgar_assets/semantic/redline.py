"""Compare two years of an Item. Words are traced wherever they moved, so splitting or joining paragraphs adds none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

from edgar_assets.filings.sentences import split_sentences
from edgar_assets.semantic.passages import LETTERS, PARAGRAPH, mask_markup
from edgar_assets.semantic.tracing import trace

WORD = re.compile(r"\w+(?:[,.]\d+)*")


class Change(NamedTuple):
    change: Literal["added", "removed", "reworded"]
    text: str | None
    prior_text: str | None
    added_text: str | None  # the sentences of `text` that are mostly new
    removed_text: str | None  # the sentences of `prior_text` that are mostly gone


@dataclass(frozen=True)
class Redline:
    changes: list[Change]
    kept: int
    words: int
    prior_words: int
    change: float  # the share of both texts' words that differ


class _Paragraph(NamedTuple):
    text: str
    words: tuple[str, ...]


def compare(text: str, prior_text: str) -> Redline:
    """Moving a paragraph, or changing only its case or punctuation, is no change."""
    now, before = _paragraphs(text), _paragraphs(prior_text)
    same = Counter(each.words for each in now) & Counter(each.words for each in before)
    new, old = _Version(_without(now, same)), _Version(_without(before, same))
    new.matches = trace(new.words, old.words)
    old.matches = {match: at for at, match in new.matches.items()}
    changes = list(_changes(new, old))
    words, prior_words = (sum(len(each.words) for each in year) for year in (now, before))
    unchanged = sum(new.words[at] == old.words[to] for at, to in new.matches.items())
    differing = len(new.words) + len(old.words) - 2 * unchanged
    kept = len(now) - sum(each.text is not None for each in changes)
    return Redline(changes, kept, words, prior_words, differing / max(words + prior_words, 1))


class _Version:
    """One year's paragraphs that the other year does not have unchanged, as one list of words."""

    def __init__(self, paragraphs: Sequence[_Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.words = [word for each in paragraphs for word in each.words]
        self.paragraph_of = [number for number, each in enumerate(paragraphs) for _ in each.words]
        ends = accumulate((len(each.words) for each in paragraphs), initial=0)
        self.ranges = [range(start, end) for start, end in pairwise(ends)]
        self.matches: dict[int, int] = {}  # from a word's index to its index in the other year

    def counterparts(self, other: "_Version") -> Iterator[tuple[int, int]]:
        """Each paragraph that is mostly in the other year too, and the paragraph there that has the most of it."""
        for number, span in enumerate(self.ranges):
            found = Counter([other.paragraph_of[self.matches[at]] for at in span if at in self.matches])
            if 2 * found.total() > len(span):
                yield number, found.most_common(1)[0][0]

    def excerpt(self, span: range) -> str:
        """Some words of one paragraph, as they are written."""
        number = self.paragraph_of[span.start]
        text, first = self.paragraphs[number].text, self.ranges[number].start
        if span == self.ranges[number]:
            return text
        starts = [0, *[word.start() for word in WORD.finditer(text)][1:], len(text)]
        return text[starts[span.start - first] : starts[span.stop - first]].strip()

    def unmatched_sentences(self, span: range) -> Iterator[str]:
        """The sentences in this range of words of which the other year has half or less."""
        at = span.start
        for sentence in split_sentences(self.excerpt(span)):
            words = range(at, at := at + len(WORD.findall(sentence)))
            if 2 * sum(map(self.matches.__contains__, words)) <= len(words):
                yield sentence


def _changes(new: _Version, old: _Version) -> Iterator[Change]:
    links = {*new.counterparts(old), *((to, at) for at, to in old.counterparts(new))}
    sources, removed = defaultdict(list), []
    for number, span in enumerate(old.ranges):
        pieces = _split_old(number, new, old, links)
        for successor, piece in pieces:
            sources[successor].append(piece)
        if not pieces:
            removed.append(Change("removed", None, old.excerpt(span), None, _joined(old.unmatched_sentences(span))))
    for number, (text, words) in enumerate(new.paragraphs):
        parts, added = sources[number], _joined(new.unmatched_sentences(new.ranges[number]))
        if not parts:
            yield Change("added", text, None, added, None)
        elif words != tuple(old.words[at] for part in parts for at in part):
            gone = _joined(sentence for part in parts for sentence in old.unmatched_sentences(part))
            yield Change("reworded", text, _joined(map(old.excerpt, parts)), added, gone)
    yield from removed


def _split_old(number: int, new: _Version, old: _Version, links: set[tuple[int, int]]) -> list[tuple[int, range]]:
    """An old paragraph, divided among the new ones that come from it. A dropped word goes with the one before it."""
    span = old.ranges[number]
    successors = ((new.paragraph_of[old.matches[at]], at) for at in span if at in old.matches)
    runs = groupby((each for each in successors if (each[0], number) in links), key=lambda each: each[0])
    firsts = [next(run) for _, run in runs]
    edges = [span.start, *(at for _, at in firsts[1:]), span.stop]
    return [(successor, range(*ends)) for (successor, _), ends in zip(firsts, pairwise(edges), strict=False)]


def _paragraphs(markdown: str) -> list[_Paragraph]:
    text, tables = mask_markup(markdown)
    starts, ends = [0, *(end for _, end in tables)], [*(start for start, _ in tables), len(text)]
    found = (each for start, end in zip(starts, ends, strict=True) for each in PARAGRAPH.findall(text[start:end]))
    return [_paragraph(each) for each in found if LETTERS.search(each)]


@lru_cache(maxsize=4096)  # most are the same as last year, and each year is compared with two others
def _paragraph(source: str) -> _Paragraph:
    return _Paragraph(" ".join(source.split()), tuple(map(str.casefold, WORD.findall(source))))


def _without(paragraphs: list[_Paragraph], same: Counter[tuple[str, ...]]) -> list[_Paragraph]:
    left, rest = same.copy(), []
    for each in paragraphs:
        left[each.words] -= 1
        if left[each.words] < 0:
            rest.append(each)
    return rest


def _joined(pieces: Iterator[str]) -> str | None:
    return " ".join(pieces) or None
