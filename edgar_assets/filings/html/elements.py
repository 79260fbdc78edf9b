"""The stack of open elements, closed as a browser closes them when end tags are missing or out of order."""

from edgar_assets.filings.html.tags import BLOCK, BLOCKS, OPEN, TABLE, Tag

Stack = list[tuple[Tag, int]]  # each open element, with the style outside it

SCOPE_BOUNDARY = Tag(TABLE, "table")  # under every stack and every cell: no end tag reaches past it
MAY_BE_LEFT_OPEN = frozenset({"p", "li", "dt", "dd"})

# How far down the stack a tag looks, so that stray ones cost constant time.
_INLINE_SEARCH_DEPTH, _BLOCK_SEARCH_DEPTH = 40, 400
_STRAY_BLOCK = Tag(BLOCK)
_IMPLICITLY_CLOSES = {"li": ("p", "li"), "dt": ("p", "dt", "dd"), "dd": ("p", "dt", "dd")}
_OUTLIVES_BLOCK = frozenset({"b", "strong", "i", "em", "u", "font"})


def close(stack: Stack, tag: Tag, style: int) -> tuple[Tag, int]:
    """Close an element that is not the last one opened. Returns its start tag and the style that follows."""
    is_block = tag.name in BLOCKS
    for index in _downward(stack, _BLOCK_SEARCH_DEPTH if is_block else _INLINE_SEARCH_DEPTH):
        opened, outer_style = stack[index]
        if opened is SCOPE_BOUNDARY:
            break
        if opened.name is not tag.name:
            continue
        if opened.action == BLOCK:
            del stack[index:]
            return opened, outer_style
        # As in <b><p>one</b> two</p>: what was opened inside stays open, without this element's style.
        return opened, _replace(stack, index, [inner for inner, _ in stack[index + 1 :]])
    return (_STRAY_BLOCK if is_block else tag), style


def close_implied(stack: Stack, tag: Tag, style: int) -> tuple[Tag | None, int]:
    """Close the paragraph or list item that the start of this block ends, if one is open."""
    if tag.name not in BLOCKS and tag.action != TABLE:  # only styled as a block
        return None, style
    ends, found = _IMPLICITLY_CLOSES.get(tag.name, ("p",)), 0
    for index in _downward(stack, _INLINE_SEARCH_DEPTH):
        opened = stack[index][0]
        if opened.action == OPEN:
            continue
        if opened.name not in ends:
            break
        found = index
    if not found:
        return None, style
    ended = stack[found][0]
    return ended, _replace(stack, found, [inner for inner, _ in stack[found:] if inner.name in _OUTLIVES_BLOCK])


def _downward(stack: Stack, depth: int) -> range:
    return range(len(stack) - 1, max(len(stack) - depth, 0), -1)


def _replace(stack: Stack, index: int, tags: list[Tag]) -> int:
    """Put `tags` in place of the elements from `index` up. Returns the style inside them."""
    style = stack[index][1]
    del stack[index:]
    for tag in tags:
        stack.append((tag, style))
        style = style & tag.keep | tag.add
    return style
