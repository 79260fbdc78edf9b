"""A contents page or cross-reference index: tell its entries from the body's headings, and read their pages."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from rapidfuzz import fuzz

from edgar_assets.filings.blocks import TABLE_KINDS
from edgar_assets.filings.items.catalog import Form, Item, Rank
from edgar_assets.filings.items.outline import Extent, Outline, PageNumber, page_ranges
from edgar_assets.filings.items.segmentation.headings import TITLED_SCORE, Heading, ends_in_page
from edgar_assets.filings.items.segmentation.numbering import identify_item
from edgar_assets.filings.items.titles import Title, normalize_title
from edgar_assets.filings.items.topics import find_usual_title

FEWEST_ENTRIES = 5
SHORTEST_LISTING = 3
LONGEST_ENTRY = 6000  # with its sub-entries
SHORTEST_TEXT = 300
NEARBY = 600

_ITEM_TEXT = re.compile(
    r"(?i)(?:none|n/a|not (?:applicable|required)|inapplicable|omitted)\W*$|.*\b(?:see|refer|is|are)\b"
)
_PAGES = r"((?>(?:(?:[A-Z]{1,2}-)?\d{1,3}(?>(?:[-–—,; ]|and|to|through|[Pp]ages?)*))+))"
_PAGES_LAST = re.compile(rf"(?:^|[|. ]){_PAGES}(?>(?:\([a-z\d]\)|[*,|. ])*)$")
_PAGES_FIRST = re.compile(rf"\| {_PAGES}\|")
_ROW_WITH_PAGES_FIRST = re.compile(r"\n\|[^\n|]{0,40}\| (?i:item) (\d{1,2}[A-C]?)\b[.|: ]*([^\n]*)")
_ROW_WITH_BARE_NUMBER = re.compile(r"\n\|(?:[^\n|]{0,200}\|){0,3}? (\d{1,2}[A-C]?)\.?(?: \|| [A-Z])[^\n]*")
_ITEM_LABEL = re.compile(r"(?i)^[|# ]*(?:part \w+[ |.,]*)?(?:items? )?\d{1,2}[a-k]?\b\.?")
_NOT_A_PAGE = re.compile(
    r"(?i)\b(?:notes?|items?|exhibit|part|december|june|march|september) \d+[a-c]?(?:(?:, | and )\d+)*|10-[KQ]"
)
_NO_ITEM = re.compile(r"(?i)[|# ]*(?:signatures?|(?:exhibit index|index to exhibits))\b")


class ContentsEntry(NamedTuple):
    """An Item in a contents page or cross-reference index, with the lines under it."""

    items: tuple[Item, ...]
    extent: Extent
    has_pages_first: bool = False


class EntryRow(NamedTuple):
    words: str
    pages: list[tuple[PageNumber, PageNumber]]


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


def table_entries(outline: Outline, form: Form, day: date | None) -> list[ContentsEntry]:
    """The entries of an index whose rows do not open with "Item": the page comes first, or the word is left out."""
    starts = [
        (row.start() + 1, item)
        for row in _ROW_WITH_PAGES_FIRST.finditer(outline.markdown)
        if (item := identify_item(form, day, None, row[1], normalize_title(row[2])))
    ]
    has_pages_first = len(starts) >= FEWEST_ENTRIES
    if not has_pages_first:
        starts = []
        for row in _ROW_WITH_BARE_NUMBER.finditer(outline.markdown):
            words = normalize_title(_ITEM_LABEL.sub("", row[0][1:200]))
            if (item := identify_item(form, day, None, row[1], words)) and item.matches_title(words):
                starts.append((row.start() + 1, item))
    if len(starts) < FEWEST_ENTRIES:
        return []
    limits = [start for start, _ in starts[1:]] + [outline.whole.end]
    return [
        ContentsEntry((item,), Extent(start, min(limit, outline.block_at(start).end)), has_pages_first)
        for (start, item), limit in zip(starts, limits, strict=True)
    ]


def rows_of(outline: Outline, entry: ContentsEntry) -> list[EntryRow]:
    """Each line of an entry that gives pages. One with no words of its own has those of the line above."""
    lines = [line[:400] for line in outline.markdown[entry.extent.start : entry.extent.end].split("\n")]
    if not entry.has_pages_first:
        lines[0] = _ITEM_LABEL.sub("", lines[0])
    rows, words = [], ""
    for line in (_NOT_A_PAGE.sub("", line) for line in lines):
        found = _PAGES_FIRST.match(line) if entry.has_pages_first else _PAGES_LAST.search(line)
        label = line[: found.start()] + line[found.end() :] if found else line
        if _NO_ITEM.match(label):
            break
        words = normalize_title(label).removesuffix("pages").removesuffix("page").strip() or words
        if found:
            rows.append(EntryRow(words, page_ranges(found[1])))
    return rows


def find_opening_title(outline: Outline, entry: ContentsEntry, row: EntryRow | None, page: Extent) -> Title | None:
    """The title on a page with which the text of an entry starts."""
    titles = [title for title in outline.titles_in(page) if not title.words.startswith("part ii ")]
    own = [title for title in titles if any(item.matches_title(title.words) for item in entry.items)]
    named = [title for title in titles if row and _is_same_title(row.words, title.words)]
    return min(named or own, key=lambda title: title.level, default=None) or find_usual_title(entry.items[0], titles)


def _is_same_title(listed: str, printed: str) -> bool:
    return fuzz.ratio(listed, printed) >= 80 or (len(printed) > 20 and listed.startswith(printed))
