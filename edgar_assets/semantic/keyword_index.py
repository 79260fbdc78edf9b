"""The Tantivy index, which holds every chunk with its citation and finds chunks by their words."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import date
from functools import cached_property, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tantivy
from pydantic_core import from_json
from tantivy import Occur
from tantivy import Query as Clause

from edgar_assets.semantic.bm25 import idf
from edgar_assets.semantic.filters import EPOCH, MICROSECOND, Condition
from edgar_assets.semantic.hits import Hit
from edgar_assets.semantic.labels import LABELLED_CHUNKS
from edgar_assets.semantic.query import INDEXED_WORDS, Query, start_of_forms, stem
from edgar_assets.store import Store

WRITER_MEMORY = 256 * 1024**2
MAX_WRITER_THREADS = 8
OTHER_FORMS_SHARE = 0.3  # of their scores, which a word's other forms add to that of its best
TERM_CACHE_SIZE = 10_000

Row = dict[str, Any]
Forms = Callable[[str], list[list[str]]]

_NOT_STORED_IN_CITATION = ("text", "filed_at", "score", "snippet", "highlights", "repeats", "filing_id")
_CITATION = ", ".join(f"{each.name}: {each.name}" for each in fields(Hit) if each.name not in _NOT_STORED_IN_CITATION)
_CHUNKS = f"""
    select id, accession, labels, filed_us, text, encode(to_json({{id: id, filed_us: filed_us, {_CITATION}}})::varchar)
    from ({LABELLED_CHUNKS}) order by document_id, chunk_idx
"""
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("id", tokenizer_name="raw", index_option="basic")
    .add_text_field("accession", tokenizer_name="raw", index_option="basic")
    .add_text_field("labels", tokenizer_name="raw", index_option="basic")
    .add_integer_field("filed_us", fast=True)
    .add_text_field("text", stored=True, tokenizer_name="words")
    .add_bytes_field("citation", stored=True)
    .build()
)


class KeywordIndex:
    """It searches the chunks as they were at its first search. Open it again to see later updates."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __len__(self) -> int:
        return self._searcher.num_docs

    def update(self, store: Store, batches: Iterable[Sequence[str]]) -> None:
        """Replace these filings' chunks, in one commit."""
        self._folder.mkdir(exist_ok=True)
        index = tantivy.Index(_SCHEMA, str(self._folder))
        index.register_tokenizer("words", INDEXED_WORDS)
        writer = index.writer(WRITER_MEMORY, min(store.settings.workers, MAX_WRITER_THREADS))
        try:
            for accessions in batches:
                writer.delete_documents_by_query(_any_of("accession", accessions))
                with store.reading(_CHUNKS, accessions=accessions) as db:
                    for row in db.execute(_CHUNKS).fetchall():
                        writer.add_document(_document(*row))
            writer.commit()
        finally:
            writer.wait_merging_threads()  # and give up the lock, also after an error
            for path in self._folder.glob("*.json"):  # which Tantivy writes readable only by their owner
                with suppress(PermissionError):  # another user's, who has done the same
                    path.chmod(self._folder.stat().st_mode & 0o666)

    def weights(self, query: Query, as_of_us: int | None) -> dict[str, float]:
        """The idf of each of the query's terms, among the chunks that were public at that time."""
        terms = (*query.stems, *query.compounds, *query.phrases)
        return {term: idf(self._count(None, as_of_us), self._count(term, as_of_us)) for term in terms}

    def matching(self, query: Query, weights: Mapping[str, float], condition: Condition, depth: int) -> dict[str, Row]:
        """The best chunks by id, as nearly as Tantivy's own BM25 can tell with these weights."""
        parts = [(Occur.Must, self._weighted(phrase, weights[phrase])) for phrase in query.phrases]
        parts += [(Occur.Should, self._weighted(term, weights[term])) for term in (*query.stems, *query.compounds)]
        return self._rows(_filtered(Clause.boolean_query(parts), condition), depth)

    def fetch(self, ids: Sequence[str]) -> dict[str, Row]:
        return self._rows(_any_of("id", ids), len(ids)) if ids else {}

    def _rows(self, clause: Clause, limit: int) -> dict[str, Row]:
        hits = self._searcher.search(clause, limit, count=False).hits
        return dict(_row(self._searcher.doc(address)) for _, address in hits)

    def _weighted(self, term: str, weight: float) -> Clause:
        """Tantivy weighs each spelling by its rarity in the whole index. A boost puts our weight in its place."""
        boosted = []
        for words in self._forms(term):
            built_in = sum(idf(len(self), self._searcher.doc_freq("text", word)) for word in words)
            boosted.append(Clause.boost_query(_word_or_phrase(words), weight / built_in))
        return Clause.disjunction_max_query(boosted, OTHER_FORMS_SHARE)

    # The caches do not refer to this object, so that its files close as soon as a newer one replaces it.
    @cached_property
    def _forms(self) -> Forms:
        return lru_cache(TERM_CACHE_SIZE)(partial(_find_forms, self._searcher))

    @cached_property
    def _count(self) -> Callable[[str | None, int | None], int]:
        return lru_cache(TERM_CACHE_SIZE)(partial(_count_chunks, self._searcher, self._forms))

    @cached_property
    def _searcher(self) -> tantivy.Searcher:
        if os.access(self._folder, os.W_OK):
            return _searcher_in(self._folder)
        with TemporaryDirectory() as links:  # even to read, Tantivy makes a lock file beside its own
            for path in self._folder.glob("[!.]*"):
                Path(links, path.name).symlink_to(path)
            return _searcher_in(Path(links))


def _searcher_in(folder: Path) -> tantivy.Searcher:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index.searcher()


def _find_forms(searcher: tantivy.Searcher, term: str) -> list[list[str]]:
    """Each way in which the index spells a term, as one word or several."""
    if term.startswith('"'):
        return [words] if (words := INDEXED_WORDS.analyze(term)) else []
    if len(term) <= 2 or term.isdigit():
        return [[term]]
    starts = {start_of_forms(term).replace("i", "İ".lower(), times) for times in (0, 1, -1)}  # the index keeps its dot
    alike = {word for start in starts for word, _ in searcher.terms_with_prefix("text", start)}
    return [[word] for word in sorted(alike) if stem(word) == term]


def _count_chunks(searcher: tantivy.Searcher, forms: Forms, term: str | None, as_of_us: int | None) -> int:
    clause = Clause.all_query()
    if term is not None:
        clause = Clause.boolean_query([(Occur.Should, _word_or_phrase(words)) for words in forms(term)])
    if as_of_us is None:
        found: Any = searcher.search(clause, 1, order_by_field="filed_us")  # which saves scoring them
        return int(found.count)
    by_time = {"range": {"field": "filed_us", "ranges": [{"to": as_of_us + 1}]}}  # three times as fast as a filter
    return int(searcher.aggregate(clause, {"by_time": by_time})["by_time"]["buckets"][0]["doc_count"])


def _document(
    id: str, accession: str, labels: list[str], filed_us: int | None, text: str, citation: bytes
) -> tantivy.Document:
    document = tantivy.Document(id=id, accession=accession, labels=labels, text=text or "")
    document.add_bytes("citation", citation)
    if filed_us is not None:
        document.add_integer("filed_us", filed_us)
    return document


def _row(document: tantivy.Document) -> tuple[str, Row]:
    row = from_json(document["citation"][0])
    filed_us = row.pop("filed_us")
    row["filed_at"] = None if filed_us is None else EPOCH + filed_us * MICROSECOND
    row["period_end"] = row["period_end"] and date.fromisoformat(row["period_end"])
    row["heading_path"] = tuple(row["heading_path"] or ())
    row["text"] = document["text"][0]
    return row.pop("id"), row


def _word_or_phrase(words: list[Any]) -> Clause:
    if len(words) == 1:
        return Clause.term_query(_SCHEMA, "text", words[0], "freq")
    return Clause.phrase_query(_SCHEMA, "text", words)


def _any_of(field: str, values: Sequence[str]) -> Clause:
    return Clause.boolean_query([(Occur.Should, Clause.term_query(_SCHEMA, field, each, "basic")) for each in values])


def _filtered(clause: Clause, condition: Condition) -> Clause:
    filters = [_any_of("labels", choices) for choices in condition.labels]
    if condition.has_dates:
        kind = tantivy.FieldType.Integer
        filters.append(Clause.range_query(_SCHEMA, "filed_us", kind, condition.earliest, condition.latest))
    unscored = (Clause.const_score_query(each, 0) for each in filters)
    return Clause.boolean_query([(Occur.Must, each) for each in (clause, *unscored)])
