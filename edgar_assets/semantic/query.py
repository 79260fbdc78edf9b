"""What the user typed, as words and phrases. Quotes are the only syntax, and no text is an error but an empty one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from edgar_assets.errors import InputError

MAX_QUERY_LENGTH = 4000

WORD = re.compile(r"[^\W_]+")
# A word as a phrase must have it: the "5" of "2.5" is not "5", and "C++" is not "C".
WHOLE_WORD = re.compile(r"[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)*(?:[+#]+(?![\w+#]))?")
QUOTED = re.compile(r'["“”„]([^"“”„]*)["“”„]')
# 10-K, 383,285, R&D and C++, of which the index holds only the words.
COMPOUND = re.compile(r"[^\W_]+(?:(?:[-,.&/][^\W_]+)+|[+#]+(?![\w+#]))")

# The index keeps these, for phrases. Outside one they only slow a search down.
STOP_WORDS = frozenset(
    "a about an and any are as at be been but by can could did do does for from had has have how i if in into is it "  # noqa: SIM905
    "its many much of on or our s so such than that the their them then there these they this to was we were what "
    "when where which who whom why will with would".split()
)

# One character stands for one, so offsets hold.
ACCENTED = re.compile("[\xc0-\u024f\ufb00-\ufb06]")
UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}

# The index holds words as they are written, and a search looks up each of a word's forms. Stemming the text instead
# would double the time that indexing takes, and let "net sale" pass for the phrase "net sales".
INDEXED_WORDS = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase()).filter(Filter.ascii_fold()).build()
_STEMMER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()

Span = tuple[int, int]


class Match(NamedTuple):
    start: int
    end: int
    term: str  # one of the query's stems, compounds or phrases


@dataclass(frozen=True)
class Query:
    text: str
    stems: tuple[str, ...]  # of the words, in order; any of them may match, in any of its forms
    compounds: tuple[str, ...]  # count for more where their parts stand together
    phrases: tuple[str, ...]  # each must match, word for word; like compounds, they keep their quotes

    @classmethod
    def parse(cls, typed: str) -> "Query":
        if len(typed) > MAX_QUERY_LENGTH:
            raise InputError(f"The query has {len(typed):,} characters. The limit is {MAX_QUERY_LENGTH:,}.")
        text = " ".join("".join(map(_normalize_char, typed)).split())
        if not text:
            raise InputError("The query is empty. Give some words to search for.")
        plain = _unaccented(unicodedata.normalize("NFC", text))
        phrases = [_phrase(quoted) for quoted in QUOTED.findall(plain) if WORD.search(quoted)]
        loose = QUOTED.sub(" ", plain)
        compounds = [_phrase(each) for each in COMPOUND.findall(loose) if re.search(r"[\d&+#]", each)]
        words = WORD.findall(loose)
        content_words = [word for word in words if word.lower() not in STOP_WORDS or word == "IT"]
        stems = map(stem, content_words if content_words or phrases else words)
        return cls(text, *(tuple(dict.fromkeys(terms)) for terms in (stems, compounds, phrases)))

    def matches(self, text: str) -> list[Match]:
        """Where the text has a word, compound or phrase of the query, in order."""
        plain = _unaccented(text)
        lower = plain.lower()
        found = [Match(*at.span(), term) for term, pattern in self._patterns.items() for at in pattern.finditer(lower)]
        if plain is not text:  # ø, ß and æ hide how a word begins
            found += [Match(*at.span(), term) for at in WORD.finditer(lower) if (term := stem(at[0])) in self.stems]
        else:
            for term, pattern in self._stem_patterns.items():
                found += [Match(at.start(), at.end(), term) for at in pattern.finditer(lower) if stem(at[0]) == term]
        return sorted(found)

    @cached_property
    def _stem_patterns(self) -> dict[str, re.Pattern[str]]:
        """Only words that begin like a stem are worth stemming."""
        return {term: re.compile(rf"{_at_word_start(start_of_forms(term))}[^\W_]*") for term in self.stems}

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        return {term: _phrase_pattern(term.strip('"').lower().split()) for term in (*self.compounds, *self.phrases)}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What a word shares with its other forms. "It", "us" and "AI" have none, and "tying" is no form of "tie"."""
    word = "".join(INDEXED_WORDS.analyze(word)) or word
    stemmed = _STEMMER.analyze(word)[0]
    return stemmed if len(stemmed) > 2 and word.startswith(start_of_forms(stemmed)) else word


def start_of_forms(stem: str) -> str:
    """How every word with this stem begins: "company" has the stem "compani", and "using" the stem "use"."""
    return stem[:-1] if len(stem) > 2 and stem.endswith(("e", "i", "l")) else stem


def _phrase(text: str) -> str:
    return f'"{" ".join(WHOLE_WORD.findall(text))}"'


def _phrase_pattern(words: list[str]) -> re.Pattern[str]:
    """Any punctuation may part the words, but neither end may fall inside a figure."""
    first, *rest = words
    start = _at_word_start(first) + (rf"(?<!\d[.,]{re.escape(first)})" if first[0].isdigit() else "")
    return re.compile(r"[\W_]+".join([start, *map(re.escape, rest)]) + r"(?![^\W_]|(?<=\d)[.,]\d)")


def _at_word_start(letters: str) -> str:
    """It looks back only once it has the letters, which is several times faster than testing each position."""
    return rf"{re.escape(letters)}(?<![^\W_]{re.escape(letters)})"


def _normalize_char(char: str) -> str:
    """Text pasted from a PDF or a web page brings ligatures and soft hyphens."""
    if char.isalpha():
        return unicodedata.normalize("NFKC", char)
    return char if char.isprintable() else "" if char == "\N{SOFT HYPHEN}" else " "


def _unaccented(text: str) -> str:
    return text.translate(UNACCENTED) if ACCENTED.search(text) else text
