"""Document Search: by keyword, by meaning, or both, with filters applied before ranking."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, get_args

from edgar_assets.clock import Moment
from edgar_assets.errors import InputError
from edgar_assets.semantic.documents import opened
from edgar_assets.semantic.embedder import load_embedder
from edgar_assets.semantic.filters import EPOCH, Filters, Values
from edgar_assets.semantic.hits import Hit, Repeat
from edgar_assets.semantic.index import using_index
from edgar_assets.semantic.lance_tables import Chunks, Passages
from edgar_assets.semantic.query import Query, Span
from edgar_assets.semantic.runtimes import Vectors
from edgar_assets.semantic.snippets import Snippet, make_snippet
from edgar_assets.semantic.vectors import require_model
from edgar_assets.store import Store
from edgar_assets.store.tables.meaning import EMBEDDED

Mode = Literal["hybrid", "keyword", "vector"]

MOST_HITS = 1000
FIRST_DEPTH = 40  # candidates from each half; more are read if repeats leave too few hits
LAST_DEPTH = 10_000
FUSION_RANK = 10  # the k of reciprocal rank fusion
LEAST_COSINE = 0.2  # a passage further than this is unrelated, and does not pad out a hybrid search

Row = Mapping[str, Any]


def search(
    text: str,
    *,
    mode: Mode = "hybrid",
    limit: int = 10,
    companies: Values = None,
    forms: Values = None,
    items: Values = None,
    exhibits: Values = None,
    from_date: Moment | None = None,
    to_date: Moment | None = None,
    as_of: Moment | None = None,
    group: bool = True,
    store: Store | None = None,
) -> list[Hit]:
    """The chunks that best match `text`, best first. Words in double quotes must stand in a hit as they are.

    Each filter takes one value or several. Companies are CIKs, tickers or names, and dates are Eastern days of
    acceptance, both included. With `group`, a paragraph that several filings repeat gives one hit.
    """
    if mode not in get_args(Mode):
        raise InputError(f"{mode!r} is not a mode of search. Choose hybrid, keyword or vector.")
    if not 1 <= limit <= MOST_HITS:
        raise InputError(f"The limit must be from 1 to {MOST_HITS:,}.")
    query = Query.parse(text)
    filters = Filters(companies, forms, items, exhibits, from_date, to_date, as_of)
    with opened(store) as store, using_index(store) as index:
        condition, seq = filters.condition(store), store.ledger.seq()
        chunks, _ = index.chunks.current(store, seq)
        passages, model = (None, None) if mode == "keyword" else index.passages.current(store, seq)
        if mode == "vector" and not passages:
            raise InputError("The dataset has no vectors. Search by keyword, or embed with `edgar-assets reprocess`.")
        if not chunks or not (query.words or query.phrases):  # punctuation alone has a vector, but no meaning
            return []
        if passages:
            require_model(model, load_embedder(store.settings))
        return _Search(store, query, mode, condition, chunks, passages).hits(limit, group)


@dataclass
class _Group:
    row: Row
    score: float
    snippet: Snippet
    others: list[Row] = field(default_factory=list)

    def hit(self) -> Hit:
        others = sorted(self.others, key=_newest_first)
        return Hit(
            **{**self.row, "heading_path": tuple(self.row["heading_path"] or ())},
            score=self.score,
            snippet=self.snippet.text,
            highlights=self.snippet.highlights,
            repeats=tuple(Repeat(*(other[each.name] for each in fields(Repeat))) for other in others),
        )


@dataclass
class _Search:
    store: Store
    query: Query
    mode: Mode
    condition: str | None
    chunks: Chunks
    passages: Passages | None
    _closest: dict[str, Span] = field(default_factory=dict)  # each chunk's best passage

    def hits(self, limit: int, group: bool) -> list[Hit]:
        depth = max(FIRST_DEPTH, 2 * limit)
        while True:
            with ThreadPoolExecutor(1) as beside:
                matching = beside.submit(self._matching, depth)
                by_meaning, has_more = self._nearest(depth)
            by_word = matching.result()
            groups = self._groups(self._fuse(by_word, by_meaning), limit, group)
            if len(groups) >= limit or depth >= LAST_DEPTH or not (has_more or len(by_word) == depth):
                return [each.hit() for each in groups[:limit]]
            depth = min(4 * depth, LAST_DEPTH)

    def _matching(self, depth: int) -> dict[str, float]:
        return {} if self.mode == "vector" else self.chunks.matching(self.query, self.condition, depth)

    @cached_property
    def _vector(self) -> Vectors:
        return load_embedder(self.store.settings).embed([self.query.text]).ravel()

    def _nearest(self, depth: int) -> tuple[dict[str, float], bool]:
        """The closest chunks' cosines, and whether a deeper search could add a hit."""
        if not self.passages:
            return {}, False
        found = self.passages.nearest(self._vector, self.condition, depth)
        cosines: dict[str, float] = {}
        for id, cosine, span in found:
            if id not in cosines and (self.mode == "vector" or cosine >= LEAST_COSINE):
                cosines[id], self._closest[id] = cosine, span
        if self.mode == "vector":
            return cosines, len(found) == depth
        return cosines, len(found) == depth and found[-1][1] >= LEAST_COSINE and not self.query.phrases

    def _fuse(self, by_word: dict[str, float], by_meaning: dict[str, float]) -> dict[str, float]:
        if self.mode != "hybrid" or not self.passages:
            return by_word or by_meaning
        words, meanings = _reciprocal_ranks(by_word), _reciprocal_ranks(by_meaning)
        # A filing that awaits its vectors would lose to every other, so its one rank counts for both.
        filing_of = {id: id.partition("|")[0] for id in words if id not in meanings}
        units = self.store.ledger.units(EMBEDDED, sorted(set(filing_of.values())))
        embedded = {key for key, unit in units.items() if unit.state == "done"}
        meanings |= {id: words[id] for id, accession in filing_of.items() if accession not in embedded}
        return {id: words.get(id, 0) + meanings.get(id, 0) for id in words | meanings}

    def _groups(self, scores: Mapping[str, float], limit: int, group: bool) -> list[_Group]:
        """Reads chunks, best first, until there are enough groups. Between equals, the newest filing leads."""
        scores = {id: round(score, 4) for id, score in scores.items()}
        groups: dict[str, _Group] = {}
        waiting, size = sorted(scores, key=lambda id: -scores[id]), 2 * limit
        while waiting and len(groups) < limit:
            lowest = scores[waiting[:size][-1]]
            size = sum(scores[id] >= lowest for id in waiting)
            rows, waiting = self.chunks.fetch(waiting[:size]), waiting[size:]
            for id, row in sorted(rows.items(), key=lambda each: (-scores[each[0]], *_newest_first(each[1]))):
                if self.mode != "vector" and not self.query.has_phrases(row["text"]):
                    continue
                snippet = make_snippet(row["text"], self.query, self._closest.get(id))
                if (key := snippet.paragraph if group else id) in groups:
                    groups[key].others.append(row)
                else:
                    groups[key] = _Group(row, scores[id], snippet)
            size *= 2
        return list(groups.values())


def _reciprocal_ranks(scores: Mapping[str, float]) -> dict[str, float]:
    """Equal scores share a rank, so fifty copies of one paragraph push the next down by one place, not fifty."""
    tied = defaultdict(list)
    for id, score in scores.items():
        tied[round(score, 4)].append(id)
    ranked = enumerate(sorted(tied, reverse=True), 1)
    return {id: (FUSION_RANK + 1) / (FUSION_RANK + rank) / 2 for rank, score in ranked for id in tied[score]}


def _newest_first(row: Row) -> tuple[float, str, int]:
    return -(row["filed_at"] or EPOCH).timestamp(), row["document_id"], row["chunk_idx"]
