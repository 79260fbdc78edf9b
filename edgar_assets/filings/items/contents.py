"""Tell the lines of a contents page from the headings of the body, and put those headings in order."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from edgar_assets.filings.items.catalog import Form, Item, Rank
from edgar_assets.filings.items.headings import STRONG, TITLED, Heading, ends_in_page
from edgar_assets.filings.items.outline import Extent, Outline

SHORTEST_LISTING = 3
LONGEST_ENTRY = 6000  # with its sub-entries
SHORTEST_TEXT = 300
PAGE_TOP = 40  # characters, enough for "Part II"
# One heading with its title outweighs several without; text under a line only settles a tie.
TITLE_BONUS, TEXT_BONUS = 10, 0.01

_ANSWER = re.compile(
    r"(?i)(?:none|n/a|not (?:applicable|required)|inapplicable|omitted)\W*$|.*\b(?:see|refer|is|are)\b"
)


class Entry(NamedTuple):
    """An Item in a contents page or cross-reference index, with the lines under it."""

    items: tuple[Item, ...]
    extent: Extent


def split_contents(outline: Outline, form: Form, headings: list[Heading]) -> tuple[list[Entry], list[Heading]]:
    """The entries that only list an Item, and the headings that remain."""
    last_seen = {
        form.rank(item): heading.start
        for heading in headings
        if heading.weight >= TITLED and not heading.has_page
        for item in heading.items
    }
    entries: list[Entry] = []
    body: list[Heading] = []
    for run in _runs(outline, form, headings):
        ends = [heading.start for heading in run[1:]] + [outline.block_at(run[-1].end - 1).end]
        listed = [Entry(h.items, Extent(h.start, end)) for h, end in zip(run, ends, strict=True)]
        if len(run) >= SHORTEST_LISTING:
            pages = (
                heading.has_page or ends_in_page(outline.markdown, heading.end, min(end, heading.end + 500))
                for heading, end in zip(run, ends, strict=True)
            )
            repeats = (any(last_seen.get(form.rank(item), 0) > run[-1].start for item in h.items) for h in run)
            is_listing = max(sum(pages), sum(repeats)) > len(run) / 2 or _is_whole_form(run)
        elif form.name == "8-K":
            is_listing = all(0 < last_seen.get(form.rank(item), 0) - h.start < 600 for h in run for item in h.items)
        else:  # a piece of a contents page that a Part's title or a page break has set apart
            is_listing = all(heading.has_page and heading.weight >= TITLED for heading in run) and (
                (bool(entries) and run[0].start - entries[-1].extent.end < 500)
                or all(last_seen.get(form.rank(item), 0) > run[-1].start for h in run for item in h.items)
            )
        if is_listing:
            entries += listed
        else:
            body += run
    return entries, _without_page_headers(outline, body)


def _without_page_headers(outline: Outline, headings: list[Heading]) -> list[Heading]:
    """A line at the top of a page only repeats a heading that stands lower on that page or the one before."""
    headers = set()
    for pair in pairwise(headings):
        if pair[0].items == pair[1].items and min(heading.weight for heading in pair) >= STRONG:
            pages = [outline.block_at(heading.start).page for heading in pair]
            tops = [h.start - outline.page_extent(page).start < PAGE_TOP for h, page in zip(pair, pages, strict=True)]
            if pages[1] - pages[0] == tops[1] and tops[0] != tops[1] and any(pair[tops[0]].style):
                headers.add(pair[tops[1]].start)
    return [heading for heading in headings if heading.start not in headers]


def _is_whole_form(run: list[Heading]) -> bool:
    """A list of the Items from the first to past the MD&A, with no room for any text."""
    topics = {item.topic for heading in run[:-1] for item in heading.items}
    is_close = run[-1].start - run[0].start < SHORTEST_TEXT * len(run)
    return is_close and len(run) >= 2 * SHORTEST_LISTING and {"mda", "legal_proceedings"} <= topics


def _runs(outline: Outline, form: Form, headings: list[Heading]) -> Iterator[list[Heading]]:
    """Headings that follow one another with no text between them and without starting again."""
    run: list[Heading] = []
    ranks: set[Rank] = set()
    for heading in headings:
        rank = form.rank(heading.items[0]) if heading.items else None
        same_table = bool(run) and heading.in_table and outline.block_at(heading.start).start <= run[-1].start
        if run and not same_table:
            starts_again = rank is not None and bool(ranks) and (rank in ranks or rank < min(ranks))
            leaves_listing = run[-1].has_page and not heading.has_page and heading.style != run[-1].style
            if starts_again or leaves_listing or _has_text(outline, run[-1], heading.start):
                yield run
                run, ranks = [], set()
        run.append(heading)
        ranks.update(map(form.rank, heading.items))
    if run:
        yield run


def _has_text(outline: Outline, heading: Heading, end: int) -> bool:
    markdown = outline.markdown
    if end - heading.end > LONGEST_ENTRY or (
        not heading.in_table and outline.line_end(heading.end) - heading.end > 200
    ):
        return True
    return any(
        not markdown[block.end - 1].isdigit()
        and (outline.is_prose(block) or (not heading.has_page and _ANSWER.match(markdown, block.start, block.end)))
        for block in outline.blocks_in(Extent(heading.end, end))
        if block.kind != "table" and block.kind != "preformatted"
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
    for heading in sorted(known, key=lambda heading: -heading.weight):
        if heading.weight >= STRONG and not heading.has_page and form.rank(heading.items[0]) not in have:
            chosen.append(heading)
            have.update(map(form.rank, heading.items))
    chosen += _further_rounds(known, chosen)
    # An Item of the filer's own making, such as "Item 4A. Executive Officers", ends the one before it.
    styles = {heading.style for heading in chosen}
    first = min((heading.start for heading in chosen), default=0)
    own = [h for h in headings if not h.items and h.style in styles and h.start > first and h.weight > 1 + h.in_table]
    times = Counter(heading.words for heading in own)
    chosen += [heading for heading in own if times[heading.words] == 1]
    return sorted(chosen, key=lambda heading: heading.start)


def _further_rounds(headings: list[Heading], chosen: list[Heading]) -> list[Heading]:
    """A combined report may go through the same Items once for each registrant, ending each round with the same one."""
    firsts = {heading.items: heading for heading in chosen}
    starts = {heading.start for heading in chosen}
    rounds: list[Heading] = []
    waiting: list[Heading] = []
    last = None
    for heading in headings:
        first = firsts.get(heading.items)
        if heading.start in starts:
            last, waiting = heading, []
        elif last and first and first.start < heading.start and _is_set_alike(first, heading):
            if heading.items != last.items:
                waiting.append(heading)
            elif waiting:
                rounds += [*waiting, heading]
                waiting = []
    return rounds


def _is_set_alike(first: Heading, other: Heading) -> bool:
    return other.weight > STRONG and not other.has_page and (first.style, first.words) == (other.style, other.words)


class _Sequence(NamedTuple):
    weight: float
    last: Heading
    before: "_Sequence | None"


def _heaviest_sequence(form: Form, headings: list[Heading]) -> list[Heading]:
    # Of two lines for one Item, the heading is the one that is set like those of the other Items.
    styles = Counter(style for style, _ in {(h.style, h.items) for h in headings if h.weight >= TITLED})
    best: dict[Rank, _Sequence] = {}  # by last Item; one for each, so the work is linear
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        rank = form.rank(heading.items[0])
        before = max((s for r, s in best.items() if r < rank), key=lambda s: s.weight, default=None)
        weight: float = heading.weight - heading.in_table - heading.has_page
        if weight < 1:
            continue
        weight += TITLE_BONUS * (heading.weight >= TITLED) + styles[heading.style] / (styles.total() + 1)
        shortest = len("\n\n") if following and following.items == heading.items else SHORTEST_TEXT
        weight += TEXT_BONUS * (following is None or following.start - heading.end > shortest)
        weight = round(weight + (before.weight if before else 0), 6)
        if rank not in best or weight > best[rank].weight:  # of equals, the first
            best[rank] = _Sequence(weight, heading, before)
    chosen = []
    sequence = max(best.values(), key=lambda s: s.weight, default=None)
    while sequence is not None:
        chosen.append(sequence.last)
        sequence = sequence.before
    return chosen[::-1]
