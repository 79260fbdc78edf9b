"""Separate the lines of a table of contents from the Item headings of the body."""

import re
from collections.abc import Iterator

from edgar_assets.filings.blocks import TABLE_KINDS
from edgar_assets.filings.items.extents import Extent
from edgar_assets.filings.items.forms import Form, Rank
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.segmentation.contents_entries import ContentsEntry
from edgar_assets.filings.items.segmentation.headings import TITLED_SCORE, Heading, ends_in_page

SHORTEST_LISTING = 3
LONGEST_ENTRY = 6000  # with its sub-entries
SHORTEST_TEXT = 300
NEARBY = 600

_ITEM_TEXT = re.compile(
    r"(?i)(?:none|n/a|not (?:applicable|required)|inapplicable|omitted)\W*$|.*\b(?:see|refer|is|are)\b"
)


def split_contents(outline: Outline, form: Form, headings: list[Heading]) -> tuple[list[ContentsEntry], list[Heading]]:
    """The entries that only list an Item, and the headings that remain."""
    last_seen = {
        form.rank(item): heading.start
        for heading in headings
        if heading.score >= TITLED_SCORE and not heading.has_page
        for item in heading.items
    }
    entries: list[ContentsEntry] = []
    body: list[Heading] = []
    for run in _adjacent_runs(outline, form, headings):
        ends = [heading.start for heading in run[1:]] + [outline.block_at(run[-1].end - 1).end]
        listed = [ContentsEntry(h.items, Extent(h.start, end)) for h, end in zip(run, ends, strict=True)]
        # For each Item of each line, where a heading with its title stands last.
        repeats = [[last_seen.get(form.rank(item), 0) for item in heading.items] for heading in run]
        if len(run) >= SHORTEST_LISTING:
            with_page = sum(_has_page_number(outline, heading, end) for heading, end in zip(run, ends, strict=True))
            repeated = sum(max(starts, default=0) > run[-1].start for starts in repeats)
            is_listing = max(with_page, repeated) > len(run) / 2 or _is_whole_form(run)
        elif form.name == "8-K":  # it may list its one or two Items just above them
            gaps = (start - heading.start for heading, starts in zip(run, repeats, strict=True) for start in starts)
            is_listing = all(0 < gap < NEARBY for gap in gaps)
        else:  # a piece of a contents page that a Part's title or a page break has set apart
            follows_listing = bool(entries) and run[0].start - entries[-1].extent.end < NEARBY
            is_repeated = all(start > run[-1].start for starts in repeats for start in starts)
            all_give_pages = all(heading.has_page and heading.score >= TITLED_SCORE for heading in run)
            is_listing = all_give_pages and (follows_listing or is_repeated)
        if is_listing:
            entries += listed
        else:
            body += run
    return entries, body


def _has_page_number(outline: Outline, heading: Heading, end: int) -> bool:
    """Whether a page number ends the heading's line, or one just under it."""
    return heading.has_page or ends_in_page(outline.markdown, heading.end, min(end, heading.end + NEARBY))


def _is_whole_form(run: list[Heading]) -> bool:
    """Whether the run lists the Items from the first to past the MD&A, with no room for any text."""
    topics = {item.topic for heading in run[:-1] for item in heading.items}
    is_close = run[-1].start - run[0].start < SHORTEST_TEXT * len(run)
    return is_close and len(run) >= 2 * SHORTEST_LISTING and {"mda", "legal_proceedings"} <= topics


def _adjacent_runs(outline: Outline, form: Form, headings: list[Heading]) -> Iterator[list[Heading]]:
    """Groups of headings with no text between them, in which the numbering does not start again."""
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
    runs_on = not heading.in_table and outline.line_end(heading.end) - heading.end > 200
    if runs_on or end - heading.end > LONGEST_ENTRY:
        return True
    return any(
        not markdown[block.end - 1].isdigit()
        and (outline.is_prose(block) or (not heading.has_page and _ITEM_TEXT.match(markdown, block.start, block.end)))
        for block in outline.blocks_in(Extent(heading.end, end))
        if block.kind not in TABLE_KINDS
    )
