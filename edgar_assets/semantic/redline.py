"""Compare two years of an Item. Words are traced wherever they moved, so splitting or joining paragraphs adds none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import Literal, NamedTuple

from edgar_assets.semantic.passages import LETTERS, PARAGRAPH, readable
from edgar_assets.semantic.sentences import SENTENCE_END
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
    new, old = _Year(_without(now, same)), _Year(_without(before, same))
    new.twins = trace(new.words, old.words)
    old.twins = {twin: at for at, twin in new.twins.items()}
    changes = list(_changes(new, old))
    words, prior_words = (sum(len(each.words) for each in year) for year in (now, before))
    unchanged = sum(new.words[at] == old.words[to] for at, to in new.twins.items())
    differing = len(new.words) + len(old.words) - 2 * unchanged
    kept = len(now) - sum(each.text is not None for each in changes)
    return Redline(changes, kept, words, prior_words, differing / max(words + prior_words, 1))


class _Year:
    """The paragraphs of one year that the other does not have as they are, as one run of words."""

    def __init__(self, paragraphs: Sequence[_Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.words = [word for each in paragraphs for word in each.words]
        self.owners = [number for number, each in enumerate(paragraphs) for _ in each.words]
        ends = accumulate((len(each.words) for each in paragraphs), initial=0)
        self.places = [range(start, end) for start, end in pairwise(ends)]
        self.twins: dict[int, int] = {}  # where a word stands in the other year

    def counterparts(self, other: "_Year") -> Iterator[tuple[int, int]]:
        """Each paragraph that is mostly in the other year too, and the paragraph there that has the most of it."""
        for number, places in enumerate(self.places):
            found = Counter([other.owners[self.twins[at]] for at in places if at in self.twins])
            if 2 * found.total() > len(places):
                yield number, found.most_common(1)[0][0]

    def excerpt(self, places: range) -> str:
        """Some words of one paragraph, as they are written."""
        number = self.owners[places.start]
        text, first = self.paragraphs[number].text, self.places[number].start
        if places == self.places[number]:
            return text
        starts = [0, *[word.start() for word in WORD.finditer(text)][1:], len(text)]
        return text[starts[places.start - first] : starts[places.stop - first]].strip()

    def own_sentences(self, places: range) -> Iterator[str]:
        """Those among these words of which the other year has half or less."""
        at = places.start
        for sentence in _sentences(self.excerpt(places)):
            words = range(at, at := at + len(WORD.findall(sentence)))
            if 2 * sum(map(self.twins.__contains__, words)) <= len(words):
                yield sentence


def _changes(new: _Year, old: _Year) -> Iterator[Change]:
    links = {*new.counterparts(old), *((to, at) for at, to in old.counterparts(new))}
    inherited, removed = defaultdict(list), []
    for number, places in enumerate(old.places):
        shares = _shares(number, new, old, links)
        for heir, share in shares:
            inherited[heir].append(share)
        if not shares:
            removed.append(Change("removed", None, old.excerpt(places), None, _joined(old.own_sentences(places))))
    for number, (text, words) in enumerate(new.paragraphs):
        parts, added = inherited[number], _joined(new.own_sentences(new.places[number]))
        if not parts:
            yield Change("added", text, None, added, None)
        elif words != tuple(old.words[at] for part in parts for at in part):
            gone = _joined(sentence for part in parts for sentence in old.own_sentences(part))
            yield Change("reworded", text, _joined(map(old.excerpt, parts)), added, gone)
    yield from removed


def _shares(number: int, new: _Year, old: _Year, links: set[tuple[int, int]]) -> list[tuple[int, range]]:
    """An old paragraph, divided among the new ones that come from it. A dropped word goes with the one before it."""
    places = old.places[number]
    heirs = ((new.owners[old.twins[at]], at) for at in places if at in old.twins)
    runs = groupby((each for each in heirs if (each[0], number) in links), key=lambda each: each[0])
    firsts = [next(run) for _, run in runs]
    edges = [places.start, *(at for _, at in firsts[1:]), places.stop]
    return [(heir, range(*span)) for (heir, _), span in zip(firsts, pairwise(edges), strict=False)]


def _paragraphs(markdown: str) -> list[_Paragraph]:
    text, tables = readable(markdown)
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


def _sentences(text: str) -> list[str]:
    edges = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(edges)]


def _joined(pieces: Iterator[str]) -> str | None:
    return " ".join(pieces) or None
