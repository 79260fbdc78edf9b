"""What a person should know before taking a search's hits for all that there is."""

from collections.abc import Sequence

from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.query import WORD, Query, stem
from edgar_assets.store import Store

_UNDATED = "select count(*) from filings where filed_at is null"


def notes_on(text: str, hits: Sequence[Hit], store: Store, *, is_by_date: bool) -> list[str]:
    notes = []
    if hits and (words := _absent_words(Query.parse(text), hits)):
        notes.append(f"None of these hits has {' or '.join(f'“{word}”' for word in words)}.")
    if is_by_date and (undated := _undated(store)):
        notes.append(f"Filings with no filing time are left out of a search by date. The dataset has {undated:,}.")
    return notes


def _absent_words(query: Query, hits: Sequence[Hit]) -> list[str]:
    absent = set(query.stems) - {match.term for hit in hits for match in query.matches(hit.text)}
    return list(dict.fromkeys(word for word in WORD.findall(query.text) if stem(word) in absent))


def _undated(store: Store) -> int:
    with store.reading(_UNDATED) as db:
        return int(db.execute(_UNDATED).fetchall()[0][0])
