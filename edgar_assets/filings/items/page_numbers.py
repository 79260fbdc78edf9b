"""The numbers printed on pages, as contents pages and pointers cite them."""

import re

Page = tuple[str, int]  # "F-3" is ("F", 3)

PAGE = r"(?:[A-Z]{1,3} ?[-–] ?|F)?\d{1,3}(?![\d%]|,\d{3})"
_RANGE = re.compile(rf"({PAGE})(?: ?(?:[-–—]+|through|thru|to) ?(?:page )?({PAGE}))?")
_LABEL = re.compile(r"(?i)([a-z]{0,3})\W{0,3}(\d{1,4})")


def read_page(label: str) -> Page | None:
    found = _LABEL.fullmatch(label)
    return (found[1].upper(), int(found[2])) if found else None


def page_ranges(text: str) -> list[tuple[Page, Page]]:
    """The ranges in "4-7, 12 and F-1 through F-30"."""
    ranges = []
    for start, end in _RANGE.findall(text):
        first, last = read_page(start), read_page(end or start)
        if first and last:
            ranges.append((first, (last[0] or first[0], last[1])))
    return ranges
