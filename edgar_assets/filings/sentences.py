"""The sentence splitter, for the reader, redlines and search snippets."""

import re
from itertools import pairwise

# A full stop after an initial, a usual abbreviation or the number of an Item or note: "the U.S. Department", "Acme Inc.
# (Acme)", "Item 7A. Market Risk". It ends a sentence only before a word that usually opens one.
_NOT_ABBREVIATED = r"(?<!\b\w\.)(?<!\b\d\w\.)(?<!\b(?:Co|Dr|Mr|Ms|No|St)\.)(?<!\b(?:Inc|Ltd)\.)(?<!\bCorp\.)"
_FIRST_WORD = r"(?:The|We|Our|See|Refer|For|In|It|All|There|Such|This|These|Also|Forward)\b"
SENTENCE_END = re.compile(
    rf"[.?!\"”](?:\n\n|(?<=[.?!])(?:(?:[\"”]|{_NOT_ABBREVIATED}\)?) (?=[“\"]?[A-Z]|\()|\)? (?={_FIRST_WORD})))"
)


def split_sentences(text: str) -> list[str]:
    """A heading or table row with no full stop is part of the sentence after it."""
    edges = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(edges)]
