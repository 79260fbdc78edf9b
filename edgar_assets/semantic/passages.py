"""Cut chunks into passages that fit the model's window.

A paragraph is a passage of its own wherever it can be, so one that a company repeats next year has the same hash.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from edgar_assets.errors import ConfigurationError

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

MIN_TOKENS = 48  # a heading, caption or short paragraph says too little alone, and joins what follows
FIGURE_SHARE = 0.25  # of a table's cells, from which it is a table of figures

PARAGRAPH = re.compile(r"(?:^.*\S.*\n?)+", re.MULTILINE)
# To find a character and then look back is several times faster than to test each position for ^.
GRID = re.compile(r"`(?<![^\n]`)``(?s:.*?)(?:\n```$|\Z)|\|(?<![^\n]\|).*\n?(?:^\|.*\n?)*", re.MULTILINE)
PIPE_CELL = re.compile(r"(?:\\.|[^|\s])(?:\\.|[^|\n])*")
SPACED_CELL = re.compile(r"[^\s`]+(?: [^\s`]+)*")
# With the control characters that part words in a passage, but that a tokenizer would drop, and so count wrongly.
MARKUP = tuple(map(re.compile, [r"#(?<![^\n]#)#{0,5}(?= )", r"[-_=*.][-_=*.]{3,}", r"[\v\f\x1c-\x1f\x85]"]))
LETTERS = re.compile(r"[^\W\d_]{2}")
DIGIT = re.compile(r"\d")


class Passage(NamedTuple):
    kind: Literal["prose", "figures"]
    start: int  # of its source, in the chunk's text
    end: int
    text: str


class PassageSplitter:
    def __init__(self, tokenizer: "Tokenizer", size: int, overlap: int) -> None:
        self._tokenizer, self._overlap = tokenizer, overlap
        self._max_tokens = size - tokenizer.num_special_tokens_to_add(is_pair=False)
        if overlap >= self._max_tokens // 2:
            raise ConfigurationError(
                f"EDGAR_ASSETS_PASSAGE_OVERLAP is {overlap}, but passages of {size} tokens allow at most "
                f"{self._max_tokens // 2 - 1}."
            )

    def cut(self, chunks: Sequence[str]) -> list[list[Passage]]:
        masks = [mask_markup(chunk) for chunk in chunks]
        encodings = self._tokenizer.encode_batch([text for text, _ in masks], add_special_tokens=False)
        return [list(self._passages(*each, encoding)) for each, encoding in zip(masks, encodings, strict=True)]

    def _passages(self, text: str, tables: Sequence[tuple[int, int]], encoding: "Encoding") -> Iterator[Passage]:
        offsets, words = encoding.offsets, encoding.word_ids
        starts = [start for start, _ in offsets]
        breaks = {paragraph.end() for paragraph in PARAGRAPH.finditer(text)} | {end for _, end in tables}
        outside_tables = sorted(at for at in breaks if not any(start < at < end for start, end in tables))
        for first, last in self._groups([bisect_left(starts, at) for at in outside_tables]):
            for left, right in self._windows(text, offsets, words, first, last):
                start, end = offsets[left][0], offsets[right - 1][1]
                if not LETTERS.search(text, start, end):
                    continue
                is_figures = any(start < table_end and table_start < end for table_start, table_end in tables)
                yield Passage("figures" if is_figures else "prose", start, end, " ".join(text[start:end].split()))

    def _groups(self, breaks: Sequence[int]) -> list[tuple[int, int]]:
        """Runs of whole paragraphs, as ranges of tokens."""
        edges = [0]
        for at in breaks:
            if at - edges[-1] >= MIN_TOKENS:
                edges.append(at)
        if breaks and breaks[-1] > edges[-1]:
            if len(edges) > 1 and breaks[-1] - edges[-1] < MIN_TOKENS // 2:
                edges.pop()
            edges.append(breaks[-1])
        return list(pairwise(edges))

    def _windows(
        self, text: str, offsets: Sequence[tuple[int, int]], words: Sequence[int | None], first: int, last: int
    ) -> Iterator[tuple[int, int]]:
        """Overlapping ranges that end with a sentence if they can, and else with a word."""

        def starts_word(token: int) -> bool:
            return words[token] != words[token - 1]

        def follows_space(token: int) -> bool:
            return offsets[token][0] > offsets[token - 1][1]

        def starts_sentence(token: int) -> bool:
            return follows_space(token) and text[offsets[token - 1][1] - 1] in ".;?!"

        def best(places: range) -> int:
            tests = (starts_sentence, follows_space, starts_word)
            return next((token for test in tests for token in places if test(token)), places[0])

        while last - first > self._max_tokens:
            stop = best(range(first + self._max_tokens, first + self._max_tokens // 2, -1))
            yield first, stop
            first = best(range(stop - self._overlap, stop - self._overlap // 2 + (self._overlap < 2)))
        yield first, last


def mask_markup(markdown: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with markup and tabulated figures blanked out, so that offsets hold; and the tables of figures."""
    tables = []

    def blank_grid(grid: re.Match[str]) -> str:
        source = grid[0]
        is_piped = source.startswith("|")
        cells = list((PIPE_CELL if is_piped else SPACED_CELL).finditer(source))
        labels = [cell for cell in cells if LETTERS.search(cell[0])]
        figures = sum(1 for cell in cells if DIGIT.search(cell[0]) and not LETTERS.search(cell[0]))
        if figures and figures >= FIGURE_SHARE * (len(labels) + figures):
            tables.append(grid.span())
            # Columns set out with spaces may be justified prose, whose repeated words are not repeated labels.
            kept = list({cell[0].strip(): cell for cell in reversed(labels)}.values()) if is_piped else labels
        else:
            kept = [cell for cell in cells if cell[0].strip("-: ")]
        chars = list("\n".join(" " * len(line) for line in source.split("\n")))
        for cell in kept:
            chars[cell.start() : cell.end()] = cell[0]
        return "".join(chars)

    text = GRID.sub(blank_grid, markdown)
    for markup in MARKUP:
        text = markup.sub(lambda mark: " " * len(mark[0]), text)
    return text, tables
