"""Remove running headers, footers and page numbers: the text that repeats at the edges of neighbouring pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from edgar_assets.filings.pages import Page

_TOP, _BOTTOM = 0, -1
_EDGE_BLOCKS = 5  # blocks at the top or bottom of a page that may be a header or footer
_LONGEST = 200
_FEWEST_PAGES = 4
_NUMBER = r"(?:[A-Z]{1,3} ?[-–] ?)?\d{1,3}"
_BARE_PAGE_NUMBER = re.compile(
    rf"(?:page )?[-–—\[( ]*({_NUMBER}|[ivx]{{1,6}})[-–—\]). ]*(?:of {_NUMBER}(?: pages)?)?", re.I
).fullmatch
_START_NUMBER = re.compile(rf"({_NUMBER})(?= )").match
_END_NUMBER = re.compile(rf"[ |]({_NUMBER})(?: of \d+)?$").search
_TITLE_WORD = re.compile(
    r"\b(?:note|item|section|article|exhibit|schedule|table|figure|level|part|no\.)\s*$", re.I
).search
_ITEM_LABEL = re.compile(r"items? \d{1,2}[a-c]?(?:, ?\d{1,2}[a-c]?)*", re.I).fullmatch
_PART_LABEL = re.compile(r"part [iv]+(?:, [iv]+)*", re.I).fullmatch
_NAVIGATION = re.compile(
    r"(?:(?:back|return) to )?(?:table of )?(?:contents|index)|part(?: [iv]+)?|item", re.I
).fullmatch
# However often they are printed, a scale or an amount belongs to its table, a note to its mark, "None" to its Item.
_CONTENT = re.compile(
    r"^(?:[*•†]|\(\w\)|none|not applicable|n/a)|\d,\d{3}|thousands|millions|billions|dollars|\$"
).search
_RULES = re.compile(r"\|(?:---\|)+|[|\s]+")


_Candidate = tuple[str, str | None]  # the words of a block, and the number at either end of them
# A numbered block carries the page number. Of a run of repeats, the first may be a title.
_Kind = Literal["content", "numbered", "first", "repeat"]


def remove_headers_and_footers(pages: list[Page]) -> list[str | None]:
    """Strip the pages in place, and give the label printed on each."""
    labels: list[str | None] = [None] * len(pages)
    for edge in (_BOTTOM, _TOP):
        candidates = [list(_edge_candidates(page, edge)) for page in pages]
        seen: dict[str, dict[int, str | None]] = defaultdict(dict)  # by words and page, the label
        for number, page_candidates in enumerate(candidates):
            for key, label in page_candidates:
                seen[key].setdefault(number, label)
        for number, page in enumerate(pages):
            kinds = (_classify(key, label, number, seen[key], len(pages)) for key, label in candidates[number])
            labels[number] = _strip_edge(page, edge, zip(candidates[number], kinds, strict=True), labels[number])
    return labels


def _strip_edge(
    page: Page, edge: int, blocks: Iterator[tuple[_Candidate, _Kind]], page_label: str | None
) -> str | None:
    """Remove blocks from the top or bottom of a page until one is content. Returns the page's printed number."""
    kept, removed = [], set()
    for (key, label), kind in blocks:
        is_second_number = not key and page_label
        if kind == "content" or key in removed or is_second_number:
            break
        removed.add(key)
        draft = page.pop(edge)
        if kind == "numbered":
            page_label = page_label or label
        elif kind == "first" and edge == _TOP:
            kept.append(draft)
    page[:0] = kept
    return page_label


def _edge_candidates(page: Page, edge: int) -> Iterator[_Candidate]:
    """From the edge inward, the short blocks that could be a header, a footer or a page number."""
    drafts = page[:_EDGE_BLOCKS] if edge == _TOP else page[: -_EDGE_BLOCKS - 1 : -1]
    for at, draft in enumerate(drafts, 1):
        text = draft.text
        if len(text) > (_LONGEST if draft.kind != "table" else 2 * _LONGEST) or _CONTENT(text.lower()):
            return
        if draft.kind in ("table", "preformatted"):
            text = _RULES.sub(" ", text).strip(" `")
        if alone := _BARE_PAGE_NUMBER(text):
            yield "", _normalize_label(alone[1])
        elif _ITEM_LABEL(text):
            yield "item", None
        elif _PART_LABEL(text) and at < len(drafts) and _ITEM_LABEL(drafts[at].text):
            yield "part", None
        elif (number := _END_NUMBER(text, max(len(text) - 16, 0))) and not _TITLE_WORD(text[: number.start()][-10:]):
            yield text[: number.start()].strip(" |").lower(), _normalize_label(number[1])
        elif number := _START_NUMBER(text):
            yield text[number.end() :].strip(" |").lower(), _normalize_label(number[1])
        else:
            yield text.lower(), None


def _normalize_label(printed: str) -> str:
    return printed.replace(" ", "").replace("–", "-")


def _classify(key: str, label: str | None, number: int, seen: dict[int, str | None], page_count: int) -> _Kind:
    near = [other for other in (number - 2, number - 1, number + 1, number + 2) if other in seen]
    is_in_sequence = label and any(_are_consecutive(label, seen[other], other - number) for other in near)
    if is_in_sequence and (not key or len(seen) > 2):
        return "numbered"
    if not key:
        is_plausible = label and (not label.isdecimal() or int(label) <= number + 3) and (near or page_count > 1)
        return "numbered" if is_plausible else "content"
    if len(seen) < _FEWEST_PAGES:
        return "content"
    same = [other for other in near if seen[other] == label]
    if _NAVIGATION(key) and (same or "contents" in key):
        return "repeat"
    # A line may skip every other page, as on facing pages, only if it does so at length.
    step = 1 if number - 1 in same or number + 1 in same else 2
    reach = _FEWEST_PAGES - 1 if step == 2 else 2
    around = range(number - step * reach, number + step * reach + 1, step)
    if not same or sum(seen.get(other, "") == label for other in around) <= reach:
        return "content"
    return "repeat" if number - step in same else "first"


def _are_consecutive(label: str, other: str | None, distance: int) -> bool:
    series, _, count = label.rpartition("-")
    other_series, _, other_count = (other or "").rpartition("-")
    if series != other_series or not (count.isdecimal() and other_count.isdecimal()):
        return False
    return 0 < (int(other_count) - int(count)) / distance <= 2
