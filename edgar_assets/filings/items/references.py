"""Read an Item's own words: whether it only points elsewhere, and which pages, notes, Items and titles it names."""

import re
from collections.abc import Iterator
from itertools import chain

from edgar_assets.filings.items.outline import Extent, Page, cased_words, read_page

LONGEST_POINTER = 6000
# How much an Item may say for itself and still be a pointer: beside "see", and beside "for more, see".
PREAMBLE, BARE_PREAMBLE = 240, 60
LONGEST_SUBJECT = 250  # of a sentence that points, before its verb

_SENTENCE_END = re.compile(
    r"[.\"”](?:\n\n|(?<=\d\.) (?=(?:The|We|Our|See|Refer|For|In|It|All|There|Such|This|These|Also|Forward)\b)"
    r"|(?:(?<=\.)(?<!\b[A-Z]\.)(?<!Inc\.)(?<![NC]o\.)(?<!Corp\.)(?<!\b\d\.)(?<!\b\d\w\.)|(?<=\.[\"”])) (?=[A-Z(]))"
)
_POINTS = re.compile(
    r"\b(?:see|read|refer|reference|referred|incorporated|responsive|we (?:discuss|describe)|sets? (?:forth|out)"
    r"|(?:included|appears?|appearing|contained|found|presented|discussed|described|provided|located|listed|filed"
    r"|furnished|submitted|begins?|beginning|commenc\w+|attached|annexed|disclosed|reported|shown|summarized|indexed)"
    r"(?: \w+){0,2}? (?:in|on|under|at|as|within|with|elsewhere|here\w+|below|above|after|following)|follows?"
    r"|(?:is|are) (?:in|on|under)(?= (?:the )?(?:note|item|part|page))|describes|contains|discusses)\b"
)
_PLACE = re.compile(
    r"\b(?:(?:foot)?notes?|items? \d+[a-k]?|pages?|section|(?:sub)?(?:heading|caption)s?|exhibits?|annual report|proxy"
    r"|index|md&a|financial statements|discussion and analysis|(?:en)?titled|information statement|10-k|part i+)\b"
    r"|(?:see|under|to|in) [\"“]|by reference|^see .{3,80} (?:above|below)"
)
_ADDRESS = re.compile(r"(?=.{,120}$).*\b(?:note|pages?) \d")  # so short and exact that it needs no verb
_FURTHER = re.compile(r"\b(?:further|additional|more|also|other information)\b")
_ASIDES = ("in conjunction with", "forward-looking", "could differ materially", "omitted", "threshold", "deemed")
_FORMAL = re.compile(r"\s*(?:see|refer)|.*incorporated (?:\w+ ){0,7}?by (?:this )?reference", re.DOTALL)
_CLAIM = re.compile(
    r"\b(?:no|not)\b.{0,80}\b(?:material|significant)|not (?:applicable|required)|\b(?:believes?|concluded|opinion of)"
)
_OTHER_FILING = r"proxy|information statement|form 8-k|registration statement|prospectus"
_OUTSIDE_ANNUAL = re.compile(_OTHER_FILING)
_OUTSIDE_QUARTERLY = re.compile(
    rf"{_OTHER_FILING}|(?:annual report on form )?10\W?k\b|annual report|10\W?q for the|item 7"
)
_INSIDE = re.compile(
    r"this (?:\w+ )?(?:report|form)|\bherein\b(?! by)|\bhereof|\babove|analysis(?= and pages)"
    r"|condensed|unaudited|interim"
    r"|part i\W{1,3}item [12]\b(?!\.? ?\W?(?:business|propert))|item [12] of part i\b|part i of"
)
_ANNUAL_REPORT = re.compile(
    r"(?<!this )annual report(?!,? (?:on|in|filed on) form)|report to (?:\w+ )?(?:share|stock|security)"
    r"|financial report\b|exhibit \(?(?:13|99)"
)
_EXHIBIT = re.compile(r"exhibits? (?:no\. )?\(?(\d\d)(?:\.0*(\d+))?")
_PAGE = r"(?:[A-Z]{1,3} ?[-–] ?|F)?\d{1,3}(?![\d%]|,\d{3})"
_PAGE_RANGE = re.compile(rf"({_PAGE})(?: ?(?:[-–—]+|through|thru|to) ?(?:page )?({_PAGE}))?")
_PAGE_LIST = re.compile(rf"(?i:\bpages?|\bpp?\.) ((?:{_PAGE}(?:[-–—, ]|through|thru|to|and|page)*+)+)")
_NOTE_LIST = re.compile(
    r"(?i:\b(?:foot)?notes?)(?: No\.)? ((?:[(\"“]?(?:\d{1,2}[A-Za-z]?|[A-Z]\d?)\b[)\"”]?(?:, and |, | and | & )?)+)"
)
_NOTE = re.compile(r"\b\d+|\b[A-Z]")
_ITEM = re.compile(r"(?i)(?<!this )\bitem (\d{1,2}[a-k]?)\b")
_QUOTED = re.compile(r"[\"“]([^\"“”]{3,250})[\"”]")
_MDA = re.compile(r"discussion and analysis|md&a|financial review|financial discussion")
_STATEMENTS = re.compile(r"financial statements|\b(?:foot)?notes?\b")
# These say where a title is to be found; their words are not the title.
_CONTAINERS = re.compile(
    r"(?i)managements? (?:s )?discussion and analysis(?: of(?: the| consolidated| and| financial condition"
    r"| results of operations?)+)?|\bMD and A\b|financial statements and supplementa\w+ data"
    r"|(?:notes? to )?(?:the |our )?(?:(?:unaudited|condensed|consolidated|combined|interim) )*financial statements"
    r"|annual report(?: to (?:share|stock) ?\w+)?|financial (?:section|table of contents)"
)


class Reference:
    """A sentence that points somewhere."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()

    @property
    def in_annual_report(self) -> bool:
        return _ANNUAL_REPORT.search(self.lower) is not None

    @property
    def in_mda(self) -> bool:
        return _MDA.search(self.lower) is not None

    @property
    def in_statements(self) -> bool:
        return _STATEMENTS.search(self.lower) is not None

    def within_filing(self, quarterly: bool) -> list["Reference"]:
        """The clauses that point into this filing and not, say, to the proxy statement or last year's report."""
        clauses, start = [], 0
        for outside in (_OUTSIDE_QUARTERLY if quarterly else _OUTSIDE_ANNUAL).finditer(self.lower):
            inside = list(_INSIDE.finditer(self.lower, start, outside.start()))
            clauses += [Reference(self.text[start : inside[-1].end()])] if inside else []
            start = outside.end()
        if start == 0 or (not quarterly and "exhibit 13" in self.lower):
            return [self]
        return [*clauses, Reference(self.text[start:])] if _INSIDE.search(self.lower, start) else clauses

    def exhibits(self) -> list[tuple[str, str]]:
        return _EXHIBIT.findall(self.lower)

    def pages(self) -> list[tuple[Page, Page]]:
        return [pages for listed in _PAGE_LIST.findall(self.text) for pages in page_ranges(listed)]

    def notes(self) -> list[str]:
        named = (note.lower() for listed in _NOTE_LIST.findall(self.text) for note in _NOTE.findall(listed))
        return list(dict.fromkeys(named))

    def items(self) -> list[str]:
        return [number.upper() for number in _ITEM.findall(self.text)]

    def quoted(self) -> list[str]:
        """The titles in quotation marks; of a path such as "Liquidity—Market Risk", the last."""
        names = (re.split(r" [-–] |—|--|–", quote)[-1] for quote in _QUOTED.findall(self.text))
        return [words for name in names if (words := _CONTAINERS.sub("", cased_words(name)).strip().lower())]

    def naming_words(self) -> str:
        """The sentence in the form of a title's words, with its capitals, less the names of whole Items."""
        return f" {_CONTAINERS.sub('/', cased_words(self.text))} "


def page_ranges(text: str) -> list[tuple[Page, Page]]:
    """The ranges in "4-7, 12 and F-1 through F-30"."""
    ranges = []
    for start, end in _PAGE_RANGE.findall(text):
        first, last = read_page(start), read_page(end or start)
        if first and last:
            ranges.append((first, (last[0] or first[0], last[1])))
    return ranges


def read_pointer(markdown: str, text: Extent, to_the_end: bool = False) -> tuple[bool, list[Reference]]:
    """Whether the text under an Item's heading only points elsewhere, and its sentences that point.

    Unless `to_the_end`, reading stops as soon as the Item has said too much to be a pointer.
    """
    if text.size > LONGEST_POINTER:
        return False, []
    references: list[Reference] = []
    said, has_claim, in_list = 0, False, False
    for sentence in _sentences(markdown, text):
        if said > PREAMBLE and not to_the_end:
            break
        lower = sentence.lower()
        verb = _POINTS.search(lower)
        points = _PLACE.search(lower) if verb or in_list else _ADDRESS.match(lower)
        points = None if "not applicable" in lower else points
        if aside := next((words for words in _ASIDES if words in lower), None):
            if aside == "in conjunction with" and points and verb and verb.start() < lower.index(aside):
                references.append(Reference(sentence[: lower.index(aside)]))
            if aside == "in conjunction with" or not (points and _FORMAL.match(lower)):
                continue
        if not points and len(sentence) > PREAMBLE:
            said += len(sentence)
            continue
        has_figures = "$" in sentence and ("\n|" in sentence or "```" in sentence)
        claims = has_figures or (_CLAIM.search(lower) is not None and not lower.startswith(("see ", "refer ")))
        rambles = verb and verb.start() > LONGEST_SUBJECT and not in_list and "information" not in lower[:40]
        said += len(sentence) if claims or rambles or not points else 0
        has_claim = has_claim or claims
        if points:
            references.append(Reference(sentence))
            in_list = in_list or ":\n" in sentence
    if not references or said > PREAMBLE:
        return False, references
    is_bare = said <= BARE_PREAMBLE
    return is_bare or not (has_claim or all(_FURTHER.search(reference.lower) for reference in references)), references


def _sentences(markdown: str, text: Extent) -> Iterator[str]:
    start = text.start
    for end in chain((found.end() for found in _SENTENCE_END.finditer(markdown, *text)), [text.end]):
        if sentence := markdown[start:end].strip("\\*_ \n"):
            yield sentence
        start = end
