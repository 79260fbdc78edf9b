"""Finds where the words of a text stood in an earlier version of it."""

from collections.abc import Sequence

# Long runs are traced first, so that a stock phrase goes to the sentence that it was part of.
RUN_LENGTHS = (12, 6, 4, 3)
FIGURE = "0"

Words = list[str | None]  # None where a word has been traced


def trace(words: Sequence[str], earlier: Sequence[str]) -> dict[int, int]:
    """The earlier position of each word that has one. None is used twice, and any figure passes for any other."""
    new, old = _mask_figures(words), _mask_figures(earlier)
    origins: dict[int, int] = {}
    for length in RUN_LENGTHS:
        sources = {tuple(old[at : at + length]): at for at in reversed(range(len(old) - length + 1)) if old[at]}
        for at, word in enumerate(new):
            source = sources.get(run := tuple(new[at : at + length])) if word else None
            if source is not None and None not in run and None not in old[source : source + length]:
                origins |= _pair_run(new, at, old, source)
    return origins


def _mask_figures(words: Sequence[str]) -> Words:
    return [FIGURE if word[0].isdigit() else word for word in words]


def _pair_run(new: Words, at: int, old: Words, source: int) -> dict[int, int]:
    """Pair the words from these two positions on, for as long as they are the same."""
    pairs = {}
    while at < len(new) and source < len(old) and new[at] and new[at] == old[source]:
        pairs[at] = source
        new[at] = old[source] = None
        at, source = at + 1, source + 1
    return pairs
