"""The entries of a contents page or cross-reference index: the pages that they give, and the titles found there."""

import re
from datetime import date
from typing import NamedTuple

from rapidfuzz import fuzz

from edgar_assets.filings.items.extents import Extent
from edgar_assets.filings.items.forms import Form, Item
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.page_numbers import Page, page_ranges
from edgar_assets.filings.items.segmentation.numbering import identify_item
from edgar_assets.filings.items.titles import Title, normalize_title
from edgar_assets.filings.items.topics import find_usual_title

FEWEST_ENTRIES = 5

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
    pages: list[tuple[Page, Page]]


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
