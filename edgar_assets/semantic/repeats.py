"""Groups the hits that say the same thing."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, fields

from rapidfuzz.distance import Indel

from edgar_assets.semantic.filters import EPOCH
from edgar_assets.semantic.hits import Hit, Repeat
from edgar_assets.semantic.keyword_index import Row
from edgar_assets.semantic.query import WORD
from edgar_assets.semantic.snippets import Snippet

ALIKE = 0.8  # the share of their words, in order, that two wordings of a paragraph have in common

# With another of these, nearly the same words make another statement.
DECISIVE = re.compile(r"\d+|\b(?:no|not|nor|never|cannot|without|higher|lower)\b|\b(?:increas|decreas|gain|loss)")

Words = tuple[str, ...]


@dataclass
class Group:
    row: Row
    score: float
    snippet: Snippet
    others: list[Row] = field(default_factory=list)

    def hit(self) -> Hit:
        others = sorted(self.others, key=newest_first)
        repeats = tuple(Repeat(*(other[each.name] for each in fields(Repeat))) for other in others)
        snippet, highlights, _ = self.snippet
        return Hit(**self.row, score=self.score, snippet=snippet, highlights=highlights, repeats=repeats)


class Paragraphs:
    """Those that hits have shown so far. Anyone may repeat one word for word, and its own company may reword it."""

    def __init__(self) -> None:
        self._by_words: dict[Words, Group] = {}
        self._by_statement: dict[object, list[tuple[Words, Group]]] = defaultdict(list)

    def first_like(self, group: Group) -> Group:
        """The group that first showed this one's paragraph, which may be itself."""
        paragraph = group.snippet.paragraph.casefold()
        words = tuple(WORD.findall(paragraph))
        if words not in self._by_words:
            earlier = self._by_statement[group.row["company_id"], *DECISIVE.findall(paragraph)]
            alike = (each for other, each in earlier if Indel.normalized_similarity(words, other) >= ALIKE)
            self._by_words[words] = next(alike, group)
            if self._by_words[words] is group:
                earlier.append((words, group))
        return self._by_words[words]


def newest_first(row: Row) -> tuple[float, str, int]:
    return -(row["filed_at"] or EPOCH).timestamp(), row["document_id"], row["chunk_idx"]
