"""Finds listed words and phrases in text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from typing import NamedTuple

from spid.text import words_of


class Phrase(NamedTuple):
    start: int
    end: int
    label: str


def _plural(phrase: str) -> str:
    if re.search(r"[^aeiou]y$", phrase):
        return phrase[:-1] + "ies"
    return phrase + ("es" if phrase.endswith(("s", "x", "ch")) else "s")


class PhraseMatcher:
    """Labelled phrases, singular or plural. An acronym must keep its capitals; other words may have any."""

    def __init__(self, phrases: Mapping[str, Iterable[str]]) -> None:
        self._forms = {
            form.lower(): (label, form if phrase.isupper() else None)
            for label, listed in phrases.items()
            for phrase in listed
            if words_of(phrase)
            for form in (phrase, _plural(phrase))
        }
        self._by_last_word: dict[str, list[str]] = {}
        for form in self._forms:
            self._by_last_word.setdefault(words_of(form)[-1], []).append(form)
        self.last_words = frozenset(self._by_last_word)

    def label(self, phrase: str) -> str | None:
        return next((found.label for found in self.find(phrase)), None)

    def find(self, text: str) -> list[Phrase]:
        """The longest matches that do not overlap, from left to right."""
        lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        matches = [
            match
            for word in self.last_words.intersection(words_of(lowered))
            for form in self._by_last_word[word]
            for match in self._occurrences(form, text, lowered)
        ]
        found: list[Phrase] = []
        for match in sorted(matches, key=lambda match: (match.start, -match.end)):
            if not found or match.start >= found[-1].end:
                found.append(match)
        return found

    def _occurrences(self, form: str, text: str, lowered: str) -> Iterator[Phrase]:
        label, acronym = self._forms[form]
        start = lowered.find(form)
        while start >= 0:
            end = start + len(form)
            is_whole = not lowered[max(start - 1, 0) : start].isalnum() and not lowered[end : end + 1].isalnum()
            if is_whole and acronym in (None, text[start:end]):
                yield Phrase(start, end, label)
            start = lowered.find(form, end)


class KeywordPatterns:
    """Words and regular expressions to look for. Each is tried only on text that has its key word, for speed."""

    def __init__(self, words: Iterable[str], phrases: Mapping[str, str]) -> None:
        """Each key of `phrases` lists words, one of which is in every match of that pattern."""
        self._words = frozenset(words)
        self._patterns = {word: word for word in self._words}
        self._patterns |= {key: phrase for keys, phrase in phrases.items() for key in keys.split()}
        self.keys = frozenset(self._patterns)

    def matches(self, text: str, words: Set[str]) -> bool:
        keys = self.keys.intersection(words)
        return any(key in self._words or _whole_words(self._patterns[key]).search(text) for key in keys)

    def find(self, text: str, words: Set[str]) -> list[re.Match[str]]:
        """`words` are those of `text`. Case is ignored."""
        patterns = sorted({self._patterns[key] for key in self.keys.intersection(words)})
        matches = (match for pattern in patterns for match in _whole_words(pattern).finditer(text))
        return sorted(matches, key=re.Match.start)


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
