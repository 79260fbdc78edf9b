"""What a person should know before taking a search's hits for all that there is."""

from collections.abc import Sequence

from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.query import WORD, Query, stem


def missing_word_notes(text: str, hits: Sequence[Hit]) -> list[str]:
    words = _absent_words(Query.parse(text), hits) if hits else []
    return [f"None of these hits has {' or '.join(f'“{word}”' for word in words)}."] if words else []


def _absent_words(query: Query, hits: Sequence[Hit]) -> list[str]:
    absent = set(query.stems) - {match.term for hit in hits for match in query.matches(hit.text)}
    return list(dict.fromkeys(word for word in WORD.findall(query.text) if stem(word) in absent))
