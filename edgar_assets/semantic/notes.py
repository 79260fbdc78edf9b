"""What a person should know before taking a search's hits for all that there is."""

from collections.abc import Sequence

from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.query import WORD, Query, stem


def missing_word_notes(text: str, hits: Sequence[Hit]) -> list[str]:
    if not hits:
        return []
    query = Query.parse(text)
    absent = set(query.stems) - {match.term for hit in hits for match in query.matches(hit.text)}
    words = dict.fromkeys(f"“{word}”" for word in WORD.findall(query.text) if stem(word) in absent)
    return [f"None of these hits has {' or '.join(words)}."] if words else []
