"""Parse the inline CSS, in lower case, that affects the markdown: emphasis, size, visibility and page breaks."""

import re
from functools import lru_cache
from typing import NamedTuple

from edgar_assets.filings.drafts import BOLD, CENTRED, FLAGS, HIDDEN, ITALIC, UNDERLINE, size_bits

_VALUE = r"\s*:\s*([^;]*)"
_DECLARATION = re.compile(
    r";\s*(font(?:-weight|-style|-size)?|text-decoration(?:-line)?|text-align|display|vertical-align|top"
    rf"|position|visibility|(?:page-)?break-(?:before|after)){_VALUE}"
)
_SPACING = re.compile(rf";\s*(display|(?:min-)?width|(?:padding|margin)-(?:left|right)){_VALUE}")
_LENGTH = re.compile(r"(?<![\d.])(-?\d{0,4}\.?\d{1,12})\s?(pt|px|in|em|cm|mm)")
_POINTS = {"pt": 1.0, "px": 0.75, "in": 72.0, "em": 10.0, "cm": 28.35, "mm": 2.835}
_BOLD = re.compile(r"bold|\b[6-9]00\b")
_PAGE_BREAKS = ("always", "page", "left", "right")
_WORD_GAP = 2.5  # points
_SMALLEST_BODY = 9  # points; text of this size that is aligned to the top of its line is no note mark


class CssStyle(NamedTuple):
    keep: int = -1  # the bits of the outer style that stay
    add: int = 0
    display: str = ""
    top: str = ""  # of a box that is placed by its coordinates
    raised: bool = False
    is_blank: bool = False  # its text takes room but is not drawn
    page_before: bool = False
    page_after: bool = False


def read_style(css: str) -> CssStyle:
    """Cached on the declarations that matter, since styles differ mostly in widths and borders."""
    return _parse_declarations(tuple(_DECLARATION.findall(";" + css)))


@lru_cache(maxsize=4096)
def read_spacing(css: str) -> tuple[bool, bool]:
    """Whether inline text is set off, by a margin or a width of its own, from what is before it and after it."""
    values: dict[str, str] = dict(_SPACING.findall(";" + css))
    is_box = "inline-block" in values.get("display", "") and _is_gap(values, "width", "min-width")
    return (
        is_box or _is_gap(values, "padding-left", "margin-left"),
        is_box or _is_gap(values, "padding-right", "margin-right"),
    )


@lru_cache(maxsize=4096)
def _parse_declarations(declarations: tuple[tuple[str, str], ...]) -> CssStyle:
    values = dict(declarations)
    font = values.get("font", "")  # the shorthand resets what it does not name
    weight, slant = values.get("font-weight", font), values.get("font-style", font)
    alignment = values.get("text-align", "")
    flags = {
        BOLD: bool(_BOLD.search(weight)),
        ITALIC: "italic" in slant,
        UNDERLINE: "underline" in values.get("text-decoration", values.get("text-decoration-line", "")),
        CENTRED: "center" in alignment,
        HIDDEN: values.get("display", "").startswith("none"),
    }
    add = sum(flag for flag, is_set in flags.items() if is_set)
    keep = ~((BOLD if weight else 0) | (ITALIC if slant else 0) | (CENTRED if alignment else 0))
    if (size := _points(values.get("font-size", font))) > 0:
        keep, add = keep & FLAGS, add | size_bits(size)
    lifted = values.get("position", "").startswith("relative") and _points(values.get("top", "")) < -1
    vertical = values.get("vertical-align", "")
    is_placed = values.get("position", "").startswith("absolute")
    return CssStyle(
        keep,
        add,
        display="block" if is_placed else values.get("display", "").strip(),
        top=values.get("top", "") if is_placed else "",
        raised=lifted or vertical.startswith("super") or ("top" in vertical and size < _SMALLEST_BODY),
        is_blank=values.get("visibility", "").startswith("hidden"),
        page_before=values.get("page-break-before", values.get("break-before", "")).startswith(_PAGE_BREAKS),
        page_after=values.get("page-break-after", values.get("break-after", "")).startswith(_PAGE_BREAKS),
    )


def _is_gap(values: dict[str, str], one: str, other: str) -> bool:
    return _points(values.get(one, "")) + _points(values.get(other, "")) >= _WORD_GAP


def _points(value: str) -> float:
    length = _LENGTH.search(value) if value else None
    return float(length[1]) * _POINTS[length[2]] if length else 0.0
