"""Parse one HTML tag into its action for the converter, its style and its attributes."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from html import unescape

from edgar_assets.filings.drafts import (
    BOLD,
    CENTRED,
    FLAGS,
    HEADING,
    HIDDEN,
    ITALIC,
    LIST_ITEM,
    SUPERSCRIPT,
    UNDERLINE,
    size_bits,
)
from edgar_assets.filings.html.styles import CssStyle, read_spacing, read_style
from edgar_assets.filings.limits import MAX_COLSPAN, MAX_ROWSPAN
from edgar_assets.filings.strings import SUPERSCRIPT_MARK, normalize_characters

# Actions. Those from CELL on end the paragraph in progress.
TEXT, OPEN, CLOSE, FACT, FACT_END, RESOURCES, SKIP = range(7)
CELL, BLOCK, BLOCK_END, ROW, ROW_END, LINE_BREAK, RULE, TABLE, TABLE_END, PRE = range(7, 17)

_NAME = re.compile(r"/?[^\s/]*")
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)\s*+(?:=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_COUNT = re.compile(r"\s*\+?0*([1-9][0-9]{0,6})")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "center", "blockquote", "address", "caption", "body", "dir"),
    *("section", "article", "header", "footer", "main", "nav", "aside", "figure", "figcaption", "form"),
}
_IGNORED = frozenset(
    {"html", "head", "meta", "link", "img", "col", "colgroup", "tbody", "thead", "tfoot", "input", "wbr", "base"}
)
_SKIPPED = frozenset({"script", "style", "title", "template"})
_FACTS = frozenset({"nonfraction", "nonnumeric", "continuation", "exclude"})
_STRUCTURE = {"td": CELL, "th": CELL, "tr": ROW, "table": TABLE, "br": LINE_BREAK, "hr": RULE, "page": RULE, "pre": PRE}
_STYLE_OF_NAME = {
    **dict.fromkeys(_HEADINGS, BOLD | HEADING),
    **dict.fromkeys(("b", "strong", "th"), BOLD),
    **dict.fromkeys(("i", "em"), ITALIC),
    "u": UNDERLINE,
    "center": CENTRED,
    "li": LIST_ITEM,
}
_FONT_POINTS = {"1": 7.5, "2": 10.0, "3": 12.0, "4": 13.5, "5": 18.0, "6": 24.0, "7": 36.0}
# Cover pages tick their boxes, and lists draw their bullets, with letters in a dingbat font.
_DINGBAT_FONT = re.compile(r"wingdings(?: 2)?")
_DINGBATS = {
    "wingdings": dict(zip("o¨qxýþüln§ŸØ", "☐☐☐☒☒☑✓•••••", strict=True)),
    "wingdings 2": dict(zip("£*QSTRP", "☐☐☒☒☒☑✓", strict=True)),
}


@dataclass(slots=True)
class Tag:
    action: int
    name: str = ""  # interned, so that names compare by identity
    keep: int = -1
    add: int = 0
    colspan: int = 1
    rowspan: int = 1
    prefix: str = ""  # put before the text that follows
    suffix: str = ""  # put before the text that follows its end tag
    symbols: Mapping[str, str] | None = None  # what the letters of its dingbat font show
    is_blank: bool = False  # its text shows as a space
    anchor: str = ""
    link: str = ""
    top: str = ""  # boxes placed at the same height make one line
    start: int = 0  # of an ordered list, its first number
    page_before: bool = False
    page_after: bool = False
    is_empty: bool = False  # written <like/>
    is_special: bool = False  # has one of the rarer properties above, so the converter cannot take its fast path


def read_attributes(source: str) -> dict[str, str]:
    return {name.lower(): a or b or c for name, a, b, c in _ATTRIBUTE.findall(source)}


def read_tag(source: str) -> Tag:
    """Parse the source between "<" and ">"."""
    name = _NAME.match(source)[0].lower()  # type: ignore[index]
    if name.startswith("/"):
        return _end_tag(sys.intern(name[1:]))
    is_empty = source.endswith("/")
    attributes = read_attributes(source[len(name) : -1 if is_empty else None])
    css = unescape(attributes.get("style", "")).lower()
    parsed = read_style(css)
    tag = Tag(_action(name, parsed), sys.intern(name), is_empty=is_empty, is_blank=parsed.is_blank)
    if is_empty and tag.action in (SKIP, RESOURCES, PRE):
        return Tag(TEXT)
    _set_style(tag, attributes, parsed)
    if tag.action == CELL:
        tag.colspan = _leading_integer(attributes.get("colspan", ""), MAX_COLSPAN)
        tag.rowspan = _leading_integer(attributes.get("rowspan", ""), MAX_ROWSPAN)
    elif tag.action == OPEN:
        _set_inline(tag, css, parsed)
    elif name == "ol":
        tag.start = _leading_integer(attributes.get("start", ""), 999_999)
    elif name in ("input", "img"):
        tag.prefix = _form_control_text(name, attributes)
    if font := _DINGBAT_FONT.search(css + attributes.get("face", "").lower()):
        tag.symbols = _DINGBATS[font[0]]
    _set_special(tag, attributes, parsed)
    return tag


def _set_style(tag: Tag, attributes: dict[str, str], parsed: CssStyle) -> None:
    """From the element's name, then its attributes, then its CSS."""
    keep, add = -1, _STYLE_OF_NAME.get(tag.name, 0)
    if "hidden" in attributes and not parsed.display:
        add |= HIDDEN
    if align := attributes.get("align"):
        keep, add = ~CENTRED, add | (CENTRED if align.lower() == "center" and tag.name != "table" else 0)
    if tag.name == "font" and (points := _FONT_POINTS.get(attributes.get("size", ""))):
        keep, add = keep & FLAGS, add | size_bits(points)
    tag.keep, tag.add = keep & parsed.keep, add & parsed.keep | parsed.add


def _set_inline(tag: Tag, css: str, parsed: CssStyle) -> None:
    space_before, space_after = read_spacing(css)
    if space_before or (tag.name in BLOCKS and parsed.display == "inline-block"):
        tag.prefix = " "
    elif tag.name == "sup" or parsed.raised:
        tag.prefix, tag.add = SUPERSCRIPT_MARK, tag.add | SUPERSCRIPT
    tag.suffix = " " if space_after else ""


def _set_special(tag: Tag, attributes: dict[str, str], parsed: CssStyle) -> None:
    tag.top = parsed.top if tag.action == BLOCK else ""
    tag.anchor = attributes.get("id") or (attributes.get("name", "") if tag.name == "a" else "")
    if (href := attributes.get("href", "")).startswith("#"):
        tag.link = href[1:]
    tag.page_before, tag.page_after = parsed.page_before or tag.name == "page", parsed.page_after
    breaks_page, is_list = tag.page_before or tag.page_after, tag.name in ("li", "ol", "ul")
    if breaks_page and tag.action in (TEXT, OPEN):
        tag.action = RULE
    tag.is_special = bool(tag.anchor or tag.link or tag.top or tag.rowspan > 1 or breaks_page or is_list)


def _action(name: str, parsed: CssStyle) -> int:
    if name in _STRUCTURE:
        return _STRUCTURE[name]
    if name in BLOCKS:
        return OPEN if parsed.display.startswith("inline") else BLOCK
    if name in _SKIPPED:
        return SKIP
    if name in _IGNORED:
        return TEXT
    if name.endswith(":resources"):
        return RESOURCES
    return BLOCK if parsed.display == "block" else OPEN


def _form_control_text(name: str, attributes: dict[str, str]) -> str:
    """The text of a checkbox, radio button or input, or an image of one, as the SEC's stylesheets show answers."""
    if name == "img":
        alt = attributes.get("alt", "").strip().lower()
        if not alt.startswith(("checkbox", "radio button")):
            return ""
        return " ☐ " if "not" in alt or "uncheck" in alt else " ☒ "
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return " ☒ " if "checked" in attributes else " ☐ "
    return f" {normalize_characters(unescape(attributes.get('value', '')))} " if kind == "text" else ""


def _end_tag(name: str) -> Tag:
    if name in ("table", "tr"):
        return Tag(TABLE_END if name == "table" else ROW_END, name)
    if name == "br":
        return Tag(LINE_BREAK, name)
    if ":" in name and (local := name.rpartition(":")[2]) in _FACTS:
        return Tag(FACT_END, local)
    # A cell ends where the next one starts.
    return Tag(TEXT if name in _IGNORED or name in _STRUCTURE else CLOSE, name)


def _leading_integer(value: str, most: int) -> int:
    """The number that opens an attribute's value, as a browser reads it, up to `most`. 1 if there is none."""
    return min(int(digits[1]), most) if (digits := _COUNT.match(value)) else 1
