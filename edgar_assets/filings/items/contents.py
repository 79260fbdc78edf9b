"""Tell the lines of a contents page from the headings of the body, and put those headings in order."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.headings import STRONG, Heading
from edgar_assets.filings.items.outline import Extent, Outline

SHORTEST_LISTING = 3
LONGEST_ENTRY = 6000  # with its sub-entries

_ENDS_IN_PAGE = re.compile(r"(?m)[|. \-–](?:[A-Z]{1,3}-)?\d{1,3}(?:\([a-z\d]\)|[ |*,])*$")


class Entry(NamedTuple):
    """An Item in a contents page or cross-reference index, with the lines under it."""

    items: tuple[Item, ...]
    extent: Extent


def split_contents(outline: Outline, form: Form, headings: list[Heading]) -> tuple[list[Entry], list[Heading]]:
    """The entries that only list an Item, and the headings that remain."""
    last_seen = {item.number + str(item.part): at.start for at in headings if at.weight >= 4 for item in at.items}
    entries: list[Entry] = []
    body: list[Heading] = []
    for run in _runs(outline, form, headings):
        ends = [heading.start for heading in run[1:]] + [outline.block_at(run[-1].end - 1).end]
        listed = [Entry(h.items, Extent(h.start, end)) for h, end in zip(run, ends, strict=True)]
        paged = sum(_has_page(outline, entry) for entry in listed)
        repeated = sum(any(last_seen.get(i.number + str(i.part), 0) > run[-1].start for i in h.items) for h in run)
        is_long = len(run) >= SHORTEST_LISTING
        if (is_long and max(paged, repeated) > len(run) / 2) or (paged == repeated == len(run)):
            entries += listed
        else:
            body += run
    return entries, body


def _has_page(outline: Outline, entry: Entry) -> bool:
    text = outline.markdown[entry.extent.start : min(entry.extent.end, entry.extent.start + 500)]
    # The first characters hold the Item's own number.
    return _ENDS_IN_PAGE.search(text, text.lower().find("item") + 9) is not None


def _runs(outline: Outline, form: Form, headings: list[Heading]) -> Iterator[list[Heading]]:
    """Headings that follow one another with no prose between them and no Item twice."""
    run: list[Heading] = []
    seen: set[Item] = set()
    for heading in headings:
        if run:
            gap = Extent(run[-1].start, heading.start)
            same_table = heading.in_table and outline.block_at(heading.start).start <= gap.start
            leaves_table = not heading.in_table and len(run) >= SHORTEST_LISTING and all(h.in_table for h in run)
            goes_back = bool(heading.items and run[-1].items) and (
                heading.items[0] in seen or form.rank(heading.items[0]) < form.rank(run[0].items[0])
                if run[0].items
                else False
            )
            if not same_table and (
                goes_back or leaves_table or gap.size > LONGEST_ENTRY or _has_text(outline, run[-1], gap)
            ):
                yield run
                run, seen = [], set()
        run.append(heading)
        seen.update(heading.items)
    if run:
        yield run


def _has_text(outline: Outline, heading: Heading, gap: Extent) -> bool:
    rest_of_line = 0 if heading.in_table else outline.line_end(heading.end) - heading.end
    return rest_of_line > 200 or any(
        block.kind in ("paragraph", "list")
        and block.end - block.start > 100
        and not outline.markdown[block.end - 1].isdigit()
        for block in outline.blocks_in(Extent(heading.end, gap.end))
    )


def choose_headings(form: Form, headings: list[Heading]) -> list[Heading]:
    """The lines that do start a section.

    They are the heaviest sequence in the form's order, then each unmistakable heading that stands out of order.
    """
    known = [heading for heading in headings if heading.items]
    if form.name == "8-K":  # its Items come in any order
        return [heading for heading in known if heading.weight > 1]
    chosen = _heaviest_sequence(form, known)
    have = {form.rank(item) for heading in chosen for item in heading.items}
    for heading in known:
        if heading.weight >= STRONG and not heading.in_table and form.rank(heading.items[0]) not in have:
            chosen.append(heading)
            have.update(form.rank(item) for item in heading.items)
    # An Item of the filer's own making, such as "Item 4A. Executive Officers", ends the one before it.
    own = [heading for heading in headings if not heading.items and heading.weight >= 2 and not heading.in_table]
    times = Counter(heading.words for heading in own)
    chosen += [heading for heading in own if chosen and times[heading.words] == 1]
    return sorted(chosen, key=lambda heading: heading.start)


class _Sequence(NamedTuple):
    weight: int
    last: Heading
    before: "_Sequence | None"


def _heaviest_sequence(form: Form, headings: list[Heading]) -> list[Heading]:
    best: dict[tuple[str, float, str], _Sequence] = {}  # by last Item; one for each, so the work is linear
    for heading in headings:
        rank = form.rank(heading.items[0])
        before = max((s for r, s in best.items() if r < rank), key=lambda s: s.weight, default=None)
        weight = heading.weight - heading.in_table + (before.weight if before else 0)
        if weight > (best[rank].weight if rank in best else 0):
            best[rank] = _Sequence(weight, heading, before)
    chosen = []
    sequence = max(best.values(), key=lambda s: s.weight, default=None)
    while sequence is not None:
        chosen.append(sequence.last)
        sequence = sequence.before
    return chosen[::-1]
