"""What the user typed, as words and phrases. Quotes are the only syntax, and no text is an error but an empty one."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import lancedb.query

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

# The index ignores accents. One character stands for one, so offsets hold.
ACCENTED = re.compile("[\xc0-\u024f]")
UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}

Span = tuple[int, int]


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[str, ...]  # any of them may match, in any of its forms
    compounds: tuple[str, ...]  # count for more where their parts stand together
    phrases: tuple[str, ...]  # each must match, word for word

    @classmethod
    def parse(cls, typed: str) -> "Query":
        if len(typed) > LONGEST_QUERY:
            raise InputError(f"The query has {len(typed):,} characters. The limit is {LONGEST_QUERY:,}.")
        text = " ".join("".join(map(_as_typed, typed)).split())
        if not text:
            raise InputError("The query is empty. Give some words to search for.")
        plain = _unaccented(unicodedata.normalize("NFC", text))
        phrases = [" ".join(words) for quoted in QUOTED.findall(plain) if (words := WORD.findall(quoted))]
        loose = QUOTED.sub(" ", plain)
        words = WORD.findall(loose)
        telling = [word for word in words if word.lower() not in STOP_WORDS or word == "IT"]
        return cls(
            text,
            tuple(dict.fromkeys(word.lower() for word in telling or ([] if phrases else words))),
            tuple(dict.fromkeys(each for each in COMPOUND.findall(loose) if re.search(r"[\d&]", each))),
            tuple(dict.fromkeys(phrases)),
        )

    def for_index(self) -> Any:
        """Built from parts, so that nothing in the text is parsed again. None if there is no word in it."""
        lance: Any = lancedb.query  # its annotations mistake optional arguments for required ones
        parts = [(lance.Occur.MUST, lance.PhraseQuery(phrase, "text")) for phrase in self.phrases]
        parts += [(lance.Occur.SHOULD, lance.PhraseQuery(compound, "text")) for compound in self.compounds]
        if self.words:
            parts.append((lance.Occur.SHOULD, lance.MatchQuery(" ".join(self.words), "text")))
        return lance.BooleanQuery(parts) if len(parts) > 1 else next((part for _, part in parts), None)

    def has_phrases(self, text: str) -> bool:
        """The index matches phrases by their stems, which lets "net sale" pass for "net sales"."""
        return all(pattern.search(_unaccented(text)) for pattern in self._phrase_patterns)

    def matches(self, text: str) -> list[tuple[Span, str]]:
        """Where the text has a phrase or word of the query, and which, in order."""
        text = _unaccented(text)
        found = [(at.span(), pattern.pattern) for pattern in self._phrase_patterns for at in pattern.finditer(text)]
        if self._stems:
            words = ((at.span(), _stem(at[0])) for at in self._word_pattern.finditer(text))
            found += [(span, stem) for span, stem in words if stem in self._stems]
        return sorted(found)

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(filter(None, map(_stem, self.words)))

    @cached_property
    def _word_pattern(self) -> re.Pattern[str]:
        """Words that begin like one of ours; only those are worth stemming."""
        starts = {stem[: max(len(stem) - 1, 3)] for stem in self._stems}
        return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(starts)))})[^\W_]*", re.IGNORECASE)

    @cached_property
    def _phrase_patterns(self) -> list[re.Pattern[str]]:
        joined = (r"[\W_]+".join(map(re.escape, phrase.split())) for phrase in self.phrases)
        return [re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE) for words in joined]


def _as_typed(char: str) -> str:
    """Text pasted from a PDF or a web page brings ligatures and soft hyphens."""
    if char.isalpha():
        return unicodedata.normalize("NFKC", char)
    return char if char.isprintable() else "" if char == "\N{SOFT HYPHEN}" else " "


def _unaccented(text: str) -> str:
    return text.translate(UNACCENTED) if ACCENTED.search(text) else text


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return next((str(token.text) for token in lancedb.tokenize(word, remove_stop_words=False)), "")
