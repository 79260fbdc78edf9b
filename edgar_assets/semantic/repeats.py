"""Groups the hits that repeat one paragraph."""

import re
from dataclasses import dataclass, field, fields

from edgar_assets.semantic.filters import EPOCH
from edgar_assets.semantic.hits import Hit, Repeat
from edgar_assets.semantic.keyword_index import Row
from edgar_assets.semantic.snippets import Snippet

_COMPARED_TOKEN = re.compile(r"[-−(]?[$€£]?\d+(?:[.,]\d+)*%?|[^\W\d_]+|[☐☑☒]")  # signed figures, words and check boxes


@dataclass
class HitGroup:
    row: Row
    score: float
    snippet: Snippet
    others: list[Row] = field(default_factory=list)

    def hit(self) -> Hit:
        others = sorted(self.others, key=newest_first)
        repeats = tuple(Repeat(*(other[each.name] for each in fields(Repeat))) for other in others)
        snippet, highlights, _ = self.snippet
        citation = self.row | {"filing_id": self.row["accession"]}
        return Hit(**citation, score=self.score, snippet=snippet, highlights=highlights, repeats=repeats)


def repeat_key(snippet: Snippet) -> tuple[str, ...]:
    """What two hits must share to be one. A single other word can make another statement, so each counts."""
    return tuple(_COMPARED_TOKEN.findall(snippet.paragraph.casefold()))


def newest_first(row: Row) -> tuple[float, str, int]:
    return -(row["filed_at"] or EPOCH).timestamp(), row["document_id"], row["chunk_idx"]
