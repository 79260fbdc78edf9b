"""What the user typed, as words and phrases. Quotes are the only syntax, and no text is an error but an empty one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from edgar_assets.errors import InputError

LONGEST_QUERY = 4000

WORD = re.compile(r"[^\W_]+")
QUOTED = re.compile(r'["“”„]([^"“”„]*)["“”„]')
COMPOUND = re.compile(r"[^\W_]+(?:[-,.&/][^\W_]+)+")  # 10-K, 383,285 and R&D, which the index holds as several words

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
        if len(typed) > LONGEST_QUERY:
            raise InputError(f"The query has {len(typed):,} characters. The limit is {LONGEST_QUERY:,}.")
        text = " ".join("".join(map(_as_typed, typed)).split())
        if not text:
            raise InputError("The query is empty. Give some words to search for.")
        plain = _unaccented(unicodedata.normalize("NFC", text))
        phrases = [_phrase(quoted) for quoted in QUOTED.findall(plain) if WORD.search(quoted)]
        loose = QUOTED.sub(" ", plain)
        compounds = [_phrase(each) for each in COMPOUND.findall(loose) if re.search(r"[\d&]", each)]
        words = WORD.findall(loose)
        telling = [word for word in words if word.lower() not in STOP_WORDS or word == "IT"]
        stems = map(stem, telling if telling or phrases else words)
        return cls(text, *(tuple(dict.fromkeys(terms)) for terms in (stems, compounds, phrases)))

    def matches(self, text: str) -> list[Match]:
        """Where the text has a word, compound or phrase of the query, in order."""
        plain = _unaccented(text)
        found = [Match(*at.span(), term) for term, pattern in self._patterns.items() for at in pattern.finditer(plain)]
        if self.stems:
            likely = self._likely_words if plain is text else WORD  # ø, ß and æ hide how a word begins
            words = (Match(*at.span(), stem(at[0])) for at in likely.finditer(text))
            found += [word for word in words if word.term in self.stems]
        return sorted(found)

    @cached_property
    def _likely_words(self) -> re.Pattern[str]:
        """Only words that begin like one of ours are worth stemming."""
        starts = "|".join(re.escape(start_of_forms(each)) for each in self.stems)
        return re.compile(rf"\b(?:{starts})[^\W_]*", re.IGNORECASE)

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        joined = {term: r"[\W_]+".join(WORD.findall(term)) for term in (*self.compounds, *self.phrases)}
        return {term: re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE) for term, words in joined.items()}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What a word shares with its other forms. "It", "us" and "AI" have none."""
    word = "".join(INDEXED_WORDS.analyze(word)) or word
    stemmed = _STEMMER.analyze(word)[0]
    return stemmed if len(stemmed) > 2 else word


def start_of_forms(stem: str) -> str:
    """How every word with this stem begins: "company" has the stem "compani", and "using" the stem "use"."""
    return stem[:-1] if len(stem) > 2 and stem.endswith(("e", "i", "l")) else stem


def _phrase(text: str) -> str:
    return f'"{" ".join(WORD.findall(text))}"'


def _as_typed(char: str) -> str:
    """Text pasted from a PDF or a web page brings ligatures and soft hyphens."""
    if char.isalpha():
        return unicodedata.normalize("NFKC", char)
    return char if char.isprintable() else "" if char == "\N{SOFT HYPHEN}" else " "


def _unaccented(text: str) -> str:
    return text.translate(UNACCENTED) if ACCENTED.search(text) else text
