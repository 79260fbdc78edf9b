"""Find every line that opens like an Item, Part or signature heading, and weigh how much it looks like one."""

import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from edgar_assets.filings.items.catalog import Form, Item
from edgar_assets.filings.items.outline import Outline, plain

_MARKS = r"[#|\-\\*• ]{0,80}+"
_GAP = r"[ |.,:;\-–—]"
_PART = r"part[ |]{0,3}(?P<part>iv|i{1,3}|[1-4]|l{1,3})\b"
# The leading newline and the look-ahead let the search skip almost every line at its first letter.
_OPENING = re.compile(
    rf"\n{_MARKS}(?=[ips])(?:(?:{_PART}(?:{_GAP}{{0,9}}(?:financial|other) information)?{_GAP}{{0,9}})?"
    rf"(?P<item>i ?t ?e ?m(?:s|\(s\))?(?: no)?[ |.:#\-–—]{{0,9}}+)(?=[\dil])|(?P<lone>part[ |]{{0,3}}(?:iv|i{{1,3}}|[1-4]))\b"
    r"|(?P<signatures>s ?i ?g ?n ?a ?t ?u ?r ?e ?(?:s|\(s\))?(?: page| and .{5,30})?[ |.:]*(?=\n|pursuant)"
    r"|pursuant to the requirements of (?:section 1\d|the securities)(?=.{0,200}duly caused)))",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?i)(?P<digits>\d{1,2}(?!\d)|[il](?=[abc]?\b))(?: ?\. ?(?P<decimals>0\d)(?!\d))?"
    r"(?P<letter>[a-k](?![a-z])|[a-k](?=t\b)|[ .\-]{1,2}[a-k](?![a-z'’&])|\.? ?\([a-k]\))?(?:\.? ?\(t\)|t\b)?(?:\([a-z\d]\))*"
)
_JOINER = re.compile(
    r"(?i)\.?(?: ?,? (?:and|&) | ?[,&/] ?|(?P<through> (?:through|thru|to) | ?[-–] ?))(?:items? )?(?=\d)"
)
_SECOND_ITEM = re.compile(r"(?i)(?:\band|[;&/]) item (?=\d)")
_SEPARATOR = re.compile(r"[ |.:\-–—)\\*_]*")
_PROSE_AFTER_TITLE = re.compile(
    r"[\"”’]|\b(?:of|in|to) (?:this|our|the|its) (?:\S+ ){0,4}?(?:report|form|10-)|\b(?:above|below|herein|contains|includes"
    r"|is|are|was|for (?:a|more|further|additional))\b"
)
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|['’]?d|\.)|\bconcluded\b")
_ROMAN = {"1": "I", "2": "II", "3": "III", "4": "IV"}

STRONG = 5  # the weight of a line that has both the title and the look of a heading


@dataclass(slots=True)
class Heading:
    start: int
    end: int  # of the number and title; the Item's text may follow on the same line
    items: tuple[Item, ...]  # several if combined; none if the form has no such Item
    words: str
    weight: int
    in_table: bool = False
    method: str = "heading"


class Marks(NamedTuple):
    headings: list[Heading]
    parts: list[tuple[int, str]]
    signatures: list[int]


def find_marks(outline: Outline, form: Form, day: date | None) -> Marks:
    marks = Marks([], [], [])
    part = None
    for found in _OPENING.finditer("\n" + outline.markdown):
        start, after = found.start(), found.end() - 1
        if found["signatures"]:
            marks.signatures.append(start)
        elif found["lone"]:
            rest = outline.markdown[after : outline.line_end(after)]
            if len(rest) < 60 and not re.match(r"[ ,]*[a-z]", rest) and _opens_text(outline, start):
                part = _roman(found["lone"][4:])
                marks.parts.append((start, part))
        else:
            named_part = _roman(found["part"]) if found["part"] else None
            heading = _read_heading(outline, form, day, start, after, named_part or part)
            if heading is not None:
                marks.headings.append(heading)
                if heading.items and heading.weight >= STRONG:
                    part = heading.items[0].part
    return marks


def _roman(numeral: str) -> str:
    numeral = numeral.strip(" |").upper().replace("L", "I")
    return _ROMAN.get(numeral, numeral)


def _opens_text(outline: Outline, start: int) -> bool:
    """False where a line only carries on the sentence of the line above, or of the page before."""
    above = outline.markdown[max(start - 200, 0) : start].rstrip("\n").rpartition("\n")[2]
    return len(above) < 60 or not re.search(r"(?:[,“]|\b(?:in|see|See|under|to|and|of|also|with))$", above[-12:])


def _read_heading(
    outline: Outline, form: Form, day: date | None, start: int, at: int, part: str | None
) -> Heading | None:
    markdown = outline.markdown
    numbers, after = read_numbers(markdown, at, form)
    if not numbers:
        return None
    line_end = outline.line_end(after)
    title_start = _skip(markdown, after)
    rest = markdown[title_start : min(line_end, title_start + 300)]
    title_end = line_end
    if not rest:  # the title has a line of its own
        title_start = _skip(
            markdown,
            line_end + len(markdown[line_end : line_end + 9]) - len(markdown[line_end : line_end + 9].lstrip("\n#")),
        )
        title_end = outline.line_end(title_start)
    words = plain(markdown[title_start : min(title_end, title_start + 160)])
    if second := _SECOND_ITEM.search(rest, 0, 160):
        numbers += read_numbers(rest, second.end(), form)[0]
    items = tuple(dict.fromkeys(filter(None, (identify(form, day, part, n, words) for n in numbers))))
    titled = any(item.is_titled(words) for item in items)

    block = outline.block_at(start)
    styled = block.kind == "heading" or block.lead > 0 or markdown[start:at].isupper()
    if _is_reference(markdown[after:title_start] if rest else "", rest, titled, styled):
        return None
    if block.kind != "heading" and not _opens_text(outline, start) and not (styled and titled):
        return None
    if not rest and not titled:
        title_end = line_end
    elif title_end - title_start > 40 and block.kind != "heading":
        stop = re.search(r"[.:] (?=\S)| [-–—]+ ", rest)
        if block.start + block.lead > title_start + 3 and block.lead:
            title_end = min(title_end, block.start + block.lead)
        elif stop:
            title_end = title_start + stop.end()
    weight = 1 + 3 * titled + (styled or len(rest) < 120) + (block.kind == "heading") - (not rest and not titled)
    if _CONTINUED.search(rest, 0, 160) or block.kind == "list":
        weight = min(weight, 2)
    return Heading(start, title_end, items, words, weight, block.kind in ("table", "preformatted"))


def _skip(text: str, at: int) -> int:
    found = _SEPARATOR.match(text, at)
    return found.end() if found else at


def _is_reference(separator: str, rest: str, titled: bool, styled: bool) -> bool:
    """Whether the line is a sentence about an Item: "Item 7 of this report", "Item 1A, “Risk Factors,” lists"."""
    if not rest:
        return False
    if rest[0] in ',;“"' or rest[0].islower():
        return not (titled and styled and len(rest) < 120 and not _PROSE_AFTER_TITLE.search(rest.replace("’s", "")))
    first_sentence = re.split(r"[.:](?: |$)| [-–—|]+ ", rest, maxsplit=1)[0].replace("’s", "").replace("’S", "")
    if titled:
        return not styled and _PROSE_AFTER_TITLE.search(first_sentence) is not None
    return first_sentence[:3].upper() == "OF " or (not styled and not separator.strip() and len(first_sentence) > 80)


def read_numbers(text: str, at: int, form: Form) -> tuple[list[str], int]:
    """The numbers of "7A", "1 and 2" or "10 through 14" and where they end. A doubtful letter is in lower case."""
    numbers: list[str] = []
    through = False
    end = at
    while found := _NUMBER.match(text, at):
        number = str(int(found["digits"])) if found["digits"].isdigit() else "1"
        if found["decimals"] and form.name == "8-K":
            number += "." + found["decimals"]
        elif letter := found["letter"]:
            number += letter.upper() if len(letter) == 1 else letter.strip(" .-()").lower()
        if through:
            known = list(form.meanings)
            if numbers[-1] not in known or number not in known:
                break
            numbers += known[known.index(numbers[-1]) + 1 : known.index(number)]
        numbers.append(number)
        # "Item 1. A Brief History": that letter is a word.
        is_word = number[-1].islower() and number.upper() not in form.meanings and found["letter"][-1] != ")"
        end = found.start("letter") if is_word else found.end()
        joiner = _JOINER.match(text, end)
        if joiner is None or len(numbers) > len(form.meanings):
            break
        at, through = joiner.end(), bool(joiner["through"])
    return numbers, end


def identify(form: Form, day: date | None, part: str | None, number: str, words: str) -> Item | None:
    """The Item that a number stands for: by its title if that is one it has had, else by the date and the Part."""
    meanings = form.meanings.get(number.upper(), [])
    titled = [item for item in meanings if item.is_titled(words)]
    if titled:
        return next((item for item in titled if item.in_force(day)), titled[0])
    if number[-1].islower():  # "Item 1(a)" and "Item 14(c)" are parts of Items 1 and 14
        return identify(form, day, part, number[:-1], words)
    if form.name == "10-Q":
        meanings = [item for item in meanings if item.part == (part or "I")] or [m for m in meanings if m.part == "II"]
    current = next((item for item in meanings if item.in_force(day)), None)
    if current is None and form.name == "8-K" and meanings:  # filers were slow to change their numbering
        return meanings[-1]
    return current
