"""Split a document's draft blocks into pages, at page breaks or else at printed page numbers."""

import re
from itertools import pairwise

from edgar_assets.filings.drafts import DraftBlock

Page = list[DraftBlock]

_LONGEST_PAGE = 20_000  # characters; where pages average more, the breaks were not marked
_SHORTEST_PAGE = 200
_FEWEST_NUMBERS = 3
_PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*([A-Z]{1,2}-)?(\d{1,3})[-– ]*", re.I).fullmatch


def paginate(drafts: list[DraftBlock]) -> list[Page]:
    pages: list[Page] = [[]]
    for draft in drafts:
        if draft.kind != "page":
            pages[-1].append(draft)
        elif pages[-1] or draft.position:  # two breaks in a row are one, except in a PDF, whose pages are real
            pages.append([])
    if not pages[-1]:
        pages.pop()
    if len(pages) <= 2 or sum(len(draft.text) for draft in drafts) > _LONGEST_PAGE * len(pages):
        return [part for page in pages for part in _split_at_numbers(page)]
    return pages


def _split_at_numbers(page: Page) -> list[Page]:
    """Break after bare numbers that count upward with a page's worth of text between them."""
    runs: dict[tuple[str, int], tuple[list[int], int]] = {}  # by the number due next: the blocks, and the last offset
    offset = 0
    for at, draft in enumerate(page):
        offset += len(draft.text)
        if len(draft.text) < 12 and (number := _PAGE_NUMBER(draft.text)):
            series, count = number[1] or "", int(number[2])
            run, last_offset = runs.get((series, count), ([], offset))
            if offset - last_offset >= _SHORTEST_PAGE:
                del runs[series, count]
                run.append(at)
                runs[series, count + 1] = run, offset
            else:
                runs.setdefault((series, count + 1), ([at], offset))
    ends = sorted(at + 1 for run, _ in runs.values() if len(run) >= _FEWEST_NUMBERS for at in run)
    parts = [page[start:end] for start, end in pairwise([0, *ends, len(page)]) if start < end]
    return parts or [page]
