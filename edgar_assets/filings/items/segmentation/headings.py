"""Find every line that opens like an Item, Part or signature heading, and score how much it looks like one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from edgar_assets.filings.blocks import TABLE_KINDS, Block
from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.outline import Extent, Outline
from edgar_assets.filings.items.segmentation import numbering
from edgar_assets.filings.items.titles import normalize_title

TITLED_SCORE = 4  # the least score of a line that has an Item's title
STRONG_SCORE = 5  # and of one that has the look of a heading too
LONGEST_HEADING = 160

_GAP = r"[ |.,:;\-–—]{0,9}"
_PART = r"part[ |]{0,3}(?P<part>iv|i{1,3}|[1-4]|l{1,3})\b"
_ITEM = r"(?P<item>i ?t ?e ?m(?:s|\(s\))?(?: no)?[ |.:#\-–—]{0,9}+\(?)(?=\w)"
_SIGNATURES = (
    r"s ?i ?g ?n ?a ?t ?u ?r ?e ?(?:s|\(s\))?(?: page| and .{5,30})?[ |.:]*+(?=\n|pursuant)"
    r"|pursuant to the requirements of (?:section 1\d|the securities)(?=.{0,200}duly caused)"
)
# The leading newline and the look-ahead let the search leave almost every line at its first letters.
# Word leaves its outline marks, such as "12B", in front of headings, and a link to the contents may share their line.
_OPENING = re.compile(
    r"\n[#|\-\\*•.\[ ]{0,80}+(?=[IiPpSsTBR0-9])"
    r"(?i:(?:\d{1,3}b ?|(?:back to |return to )?table of contents )?"
    rf"(?:(?:{_PART}(?:{_GAP}(?:financial|other) information)?{_GAP})?{_ITEM}"
    rf"|part[ |]{{0,3}}(?P<lone>iv|i{{1,3}}|[1-4])\b|(?P<signatures>{_SIGNATURES})))"
)
_SECOND_ITEM = re.compile(r"(?i)(?:\band|[;&/]) item (?=\d)")
_SEPARATOR = re.compile(r"[ |.:\-–—)\\*_]*")
_NEXT_LINE = re.compile(r"[\n# |.:\-–—]*")
_TITLE_END = re.compile(r"[.:](?: |$)| [-–—|]+ ")
_PROSE_AFTER_TITLE = re.compile(
    r"[\"”]|\b(?:of|in|to) (?:this|our|the|its) (?:\S+ ){0,4}?(?:[Rr]eport|[Ff]orm|10-)"
    r"|\b(?:above|below|herein|contains|includes|is|are|was|for (?:a|more|further|additional))\b"
)
_SENTENCE_START = re.compile(r" (?:The|We|Our|There|In|On|As|See|None)\b")
_MID_SENTENCE = re.compile(r"(?:[,“(]|\b(?:in|[Ss]ee|under|to|and|of|also|with|captioned|entitled|our|I+,))$")
# The results of a vote list the items of the meeting's agenda.
_PROPOSAL = re.compile(r"(?:\w+ ){0,3}?(?:elect|ratif|approv|proposal|advisory|adopt|amend|appoint)")
_NO_PART_TITLE = re.compile(r"[, ]*[a-z]|, ?[IV]+\b")  # a sentence, or a page header over two Parts
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|['’]?d|\.)|\bconcluded\b")
_ENDS_IN_PAGE = re.compile(r"(?m)(?:[| \-–]|\D\.)(?:[A-Z]{1,3}-)?\d{1,3}(?>(?:\([a-z\d]\)|[ |*,])*)$")
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}


class Style(NamedTuple):
    level: int = 0  # of a heading or title
    is_emphasised: bool = False
    in_capitals: bool = False


_UNSTYLED = Style()


@dataclass(slots=True)
class Heading:
    start: int
    end: int  # of the number and title; the Item's text may follow on the same line
    items: tuple[Item, ...]  # several if combined; none if the form has no such Item
    method: str = "heading"
    words: str = ""
    score: int = STRONG_SCORE
    style: Style = _UNSTYLED
    in_table: bool = False
    has_page: bool = False  # a page number ends its line
    is_nested: bool = False  # it is a subheading in the text of another Item

    def has_topic(self, *topics: str) -> bool:
        return any(item.topic in topics for item in self.items)


class _HeadingText(NamedTuple):
    """The numbers and title that follow the word "Item"."""

    numbers: list[str]
    is_separated: bool  # by a stop, a colon or a dash, from the rest
    rest: str  # of the line; empty where the title has a line of its own
    end: int
    title: Extent
    words: str  # of the title, normalized


class Landmarks(NamedTuple):
    headings: list[Heading]
    parts: list[tuple[int, str]]
    signatures: list[int]


def find_landmarks(outline: Outline, form: Form, day: date | None) -> Landmarks:
    landmarks = Landmarks([], [], [])
    part = None
    for found, start, after in _openings(outline.markdown):
        if found["signatures"]:
            landmarks.signatures.append(start)
        elif found["lone"]:
            rest = outline.markdown[after : min(outline.line_end(after), after + 60)]
            if len(rest) < 60 and not _NO_PART_TITLE.match(rest) and _starts_sentence(outline, start):
                part = _roman(found["lone"])
                landmarks.parts.append((start, part))
        elif heading := _read_heading(outline, form, day, start, after, _roman(found["part"] or "") or part):
            landmarks.headings.append(heading)
            if heading.has_page:  # the Part that a contents page ends in says nothing about the body
                part = None
            elif heading.items and heading.score >= STRONG_SCORE:
                part = heading.items[0].part
    return landmarks


def _openings(markdown: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each match, with where its line starts and where it ends. The first line has no newline before it."""
    if found := _OPENING.match("\n" + markdown[:1000]):
        yield found, 0, found.end() - 1
    for found in _OPENING.finditer(markdown):
        yield found, found.start() + 1, found.end()


def ends_in_page(text: str, start: int, end: int) -> bool:
    return _ENDS_IN_PAGE.search(text, start, end) is not None


def _roman(numeral: str) -> str:
    numeral = numeral.upper().replace("L", "I")
    return _ROMAN.get(numeral, numeral)


def _starts_sentence(outline: Outline, start: int) -> bool:
    """False if the line only continues a sentence from the line above, or from the page before."""
    above = outline.markdown[max(start - 80, 0) : start].rstrip("\n").rpartition("\n")[2]
    return len(above) < 50 or not _MID_SENTENCE.search(above, len(above) - 12)


def _read_heading(
    outline: Outline, form: Form, day: date | None, start: int, at: int, part: str | None
) -> Heading | None:
    """The heading whose line starts at `start` and whose number is at `at`. None if the line only cites an Item."""
    markdown, block = outline.markdown, outline.block_at(start)
    if (line := _read_heading_text(outline, form, at)) is None:
        return None
    named = (numbering.identify_item(form, day, part, number, line.words) for number in line.numbers)
    items = tuple(dict.fromkeys(filter(None, named)))
    titled = any(item.matches_title(line.words) for item in items)
    style = Style(block.level, block.lead_in > 0, markdown[start:at].isupper())
    styled = style != _UNSTYLED

    is_proposal = not titled and form.name != "8-K" and _PROPOSAL.match(line.words)
    is_mid_sentence = block.kind != "heading" and not (styled and titled) and not _starts_sentence(outline, start)
    if is_proposal or is_mid_sentence or _is_reference(line, titled, styled):
        return None
    if not titled and numbering.is_unusual_number(markdown, at):
        return None

    # One for the number, three for the right title, one for the look of a heading and one for being set as one.
    score = 1 + (styled or len(line.rest) < 120) + (block.kind == "heading")
    title = line.title
    if titled:
        score += 3
    elif not line.rest:  # the next line is not its title after all
        score, title = score - 1, Extent(line.end, line.end)
    elif len(line.numbers) == 1 and (meant := numbering.misnumbered_item(form, day, line.numbers[0], line.words)):
        score, items = score + 2, (meant,)
    if _CONTINUED.search(line.rest, 0, LONGEST_HEADING) or (block.kind == "list" and not styled):
        score = min(score, 2)
    return Heading(
        start,
        _title_end(markdown, outline.block_at(title.start), *title),
        items,
        words=line.words,
        score=score,
        style=style,
        in_table=block.kind in TABLE_KINDS,
        has_page=title.size < 3 * LONGEST_HEADING and ends_in_page(markdown, *title),
    )


def _read_heading_text(outline: Outline, form: Form, at: int) -> _HeadingText | None:
    markdown = outline.markdown
    numbers, after = numbering.read_numbers(markdown, at, form)
    if not numbers or ("." in numbers[0] and form.name != "8-K"):
        return None
    end = outline.line_end(after)
    title_start = _skip(_SEPARATOR, markdown, after)
    rest = markdown[title_start : min(end, title_start + 2 * LONGEST_HEADING)]
    if not rest:
        title_start = _skip(_NEXT_LINE, markdown, end)
    if second := _SECOND_ITEM.search(rest, 0, LONGEST_HEADING):
        numbers += numbering.read_numbers(rest, second.end(), form)[0]
    title = Extent(title_start, outline.line_end(title_start))
    words = normalize_title(markdown[title.start : min(title.end, title.start + LONGEST_HEADING)])
    return _HeadingText(numbers, bool(markdown[after:title_start].strip()), rest, end, title, words)


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _title_end(markdown: str, block: Block, start: int, line_end: int) -> int:
    """Where a title stops, if the Item's text follows on the same line."""
    if block.lead_in and block.start + block.lead_in > start + 3:
        return min(line_end, block.start + block.lead_in)
    stop = _TITLE_END.search(markdown, start, line_end)
    return stop.end() if stop else line_end if line_end - start < LONGEST_HEADING else start


def _is_reference(line: _HeadingText, titled: bool, styled: bool) -> bool:
    """Whether the line is a sentence about an Item: "Item 7 of this report", "Item 1A, “Risk Factors,” lists"."""
    if not (rest := line.rest):
        return False
    if rest[0] in ',;“"' or rest[0].islower():
        return not (titled and styled and len(rest) < 120 and not _PROSE_AFTER_TITLE.search(rest))
    first_sentence = _TITLE_END.split(rest, maxsplit=1)[0]
    if titled:
        prose = _PROSE_AFTER_TITLE.search(first_sentence)
        # Where no stop follows a title, the Item's own first sentence does: "Item 2. Properties Our plants are".
        opens_sentence = prose and _SENTENCE_START.search(rest[: prose.start()])
        return not styled and prose is not None and not opens_sentence
    return first_sentence[:3].upper() == "OF " or (not styled and not line.is_separated and len(first_sentence) > 80)
