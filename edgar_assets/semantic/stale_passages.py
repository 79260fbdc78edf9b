"""Passages that were cut from an earlier reading of their filing, whose chunks may have been numbered otherwise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from edgar_assets.semantic.query import WORD, Span
from edgar_assets.store import Store
from edgar_assets.store.tables.semantic import EMBEDDED

MIN_SHARE_OF_WORDS = 0.9

ScoredPassage = tuple[str, float, Span | None]  # a chunk's id, a cosine, and where in the chunk the passage stands

_PASSAGES = """
    select document_id || '|' || chunk_idx as id, text_start, text from embeddings where id in (select unnest(?))
"""
_CHUNKS = "select document_id, chunk_idx, text from filing_chunks where document_id in (select unnest(?))"


def remap_stale_passages(store: Store, found: Sequence[ScoredPassage]) -> Iterator[ScoredPassage]:
    """Each stale passage is given to the nearest chunk that now has its words. It is left out if none has."""
    filing_of = {id: id.partition("|")[0] for id, _, _ in found}
    stale = list(store.ledger.stale_units(EMBEDDED, sorted(set(filing_of.values()))))
    if not stale:
        yield from found
        return
    ids = [id for id, accession in filing_of.items() if accession in stale]
    passages = {(id, start): text for id, start, text in store.query(_PASSAGES, [ids], accessions=stale).iter_rows()}
    chunks, words = defaultdict[str, dict[int, str]](dict), cache(lambda text: set(WORD.findall(text)))
    for document_id, at, text in store.query(_CHUNKS, [[id.rpartition("|")[0] for id in ids]], accessions=stale).rows():
        chunks[document_id][at] = text
    for id, cosine, span in found:
        if filing_of[id] not in stale:
            yield id, cosine, span
        elif span and (wanted := words(passages.get((id, span[0]), ""))):
            document_id, _, number = id.rpartition("|")
            for _, at, text in sorted((abs(at - int(number)), at, text) for at, text in chunks[document_id].items()):
                if len(wanted & words(text)) >= MIN_SHARE_OF_WORDS * len(wanted):
                    yield f"{document_id}|{at}", cosine, None
                    break
