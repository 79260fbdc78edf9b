"""Of all the lines that look like Item headings, choose those that do start a section."""

from collections import Counter
from itertools import pairwise
from operator import itemgetter

from edgar_assets.filings.items.catalog import Form, Rank
from edgar_assets.filings.items.outline import Outline
from edgar_assets.filings.items.segmentation.contents import SHORTEST_TEXT
from edgar_assets.filings.items.segmentation.headings import STRONG_SCORE, TITLED_SCORE, Heading

PAGE_TOP = 40  # characters, enough for "Part II"
# One heading with its title outweighs several without; text under a line only settles a tie.
TITLE_BONUS, TEXT_BONUS = 10, 0.01


def choose_headings(outline: Outline, form: Form, headings: list[Heading]) -> list[Heading]:
    """The best-scoring sequence in the form's order, plus clear headings that are out of order or repeated."""
    headings = _without_page_headers(outline, headings)
    known = [heading for heading in headings if heading.items]
    if form.name == "8-K":  # its Items come in any order
        return _without_agenda([heading for heading in known if heading.score > 1])
    chosen = _best_ordered_sequence(form, known)
    chosen += _out_of_order(form, known, chosen)
    chosen += _repeats_for_other_registrants(known, chosen)
    chosen += _nonstandard_items(headings, chosen)
    return sorted(chosen, key=lambda heading: heading.start)


def _without_agenda(headings: list[Heading]) -> list[Heading]:
    """Drop a meeting's agenda items from an 8-K: whole numbers that start again from 1 and have no Item's title."""
    kept: list[Heading] = []
    for heading in headings:
        number = heading.items[0].number
        counts_again = bool(kept) and number.isdigit() and int(number) < float(kept[-1].items[0].number)
        if heading.score >= TITLED_SCORE or not counts_again:
            kept.append(heading)
    return kept


def _without_page_headers(outline: Outline, headings: list[Heading]) -> list[Heading]:
    """Drop a line at the top of a page that only repeats a heading lower on that page or on the one before."""
    headers = set()
    for first, second in pairwise(headings):
        if first.items != second.items or min(first.score, second.score) < STRONG_SCORE:
            continue
        pages_apart = outline.block_at(second.start).page - outline.block_at(first.start).page
        at_top = _is_at_top(outline, first), _is_at_top(outline, second)
        if at_top == (True, False) and pages_apart == 0 and any(second.style):
            headers.add(first.start)
        elif at_top == (False, True) and pages_apart == 1 and any(first.style):
            headers.add(second.start)
    return [heading for heading in headings if heading.start not in headers]


def _is_at_top(outline: Outline, heading: Heading) -> bool:
    return heading.start - outline.page_extent(outline.block_at(heading.start).page).start < PAGE_TOP


def _out_of_order(form: Form, headings: list[Heading], chosen: list[Heading]) -> list[Heading]:
    have = {form.rank(item) for heading in chosen for item in heading.items}
    found = []
    for heading in sorted(headings, key=lambda heading: -heading.score):
        if heading.score >= STRONG_SCORE and not heading.has_page and form.rank(heading.items[0]) not in have:
            found.append(heading)
            have.update(map(form.rank, heading.items))
    return found


def _nonstandard_items(headings: list[Heading], chosen: list[Heading]) -> list[Heading]:
    """Headings that the form does not have, such as "Item 4A. Executive Officers". Each ends the Item before it."""
    styles = {heading.style for heading in chosen}
    first = min((heading.start for heading in chosen), default=0)
    unknown = [heading for heading in headings if not heading.items and heading.start > first]
    alike = [heading for heading in unknown if heading.style in styles and heading.score > 1 + heading.in_table]
    times = Counter(heading.words for heading in alike)
    return [heading for heading in alike if times[heading.words] == 1]


def _repeats_for_other_registrants(headings: list[Heading], chosen: list[Heading]) -> list[Heading]:
    """The later headings of a combined report that repeats a run of Items once for each registrant."""
    firsts = {heading.items: heading for heading in chosen}
    starts = {heading.start for heading in chosen}
    rounds: list[Heading] = []
    waiting: list[Heading] = []
    last = None
    for heading in headings:
        first = firsts.get(heading.items)
        if heading.start in starts:
            last, waiting = heading, []
        elif last and first and first.start < heading.start and _is_styled_alike(first, heading):
            if heading.items != last.items:
                waiting.append(heading)
            elif waiting:
                rounds += [*waiting, heading]
                waiting = []
    return rounds


def _is_styled_alike(first: Heading, other: Heading) -> bool:
    is_strong = other.score > STRONG_SCORE and not other.has_page
    return is_strong and (first.style, first.words) == (other.style, other.words)


def _best_ordered_sequence(form: Form, headings: list[Heading]) -> list[Heading]:
    # Of two lines for one Item, the heading is the one that is styled like those of the other Items.
    styles = Counter(style for style, _ in {(h.style, h.items) for h in headings if h.score >= TITLED_SCORE})
    best: dict[Rank, tuple[float, list[Heading]]] = {}  # a score and sequence for each last Item, so the work is linear
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        rank = form.rank(heading.items[0])
        total, before = max((best[earlier] for earlier in best if earlier < rank), key=itemgetter(0), default=(0, []))
        score: float = heading.score - heading.in_table - heading.has_page
        if score < 1:
            continue
        score += TITLE_BONUS * (heading.score >= TITLED_SCORE) + styles[heading.style] / (styles.total() + 1)
        shortest = len("\n\n") if following and following.items == heading.items else SHORTEST_TEXT
        score += TEXT_BONUS * (following is None or following.start - heading.end > shortest)
        total = round(score + total, 6)
        if rank not in best or total > best[rank][0]:  # of equals, the first
            best[rank] = total, [*before, heading]
    return max(best.values(), key=itemgetter(0), default=(0, []))[1]
