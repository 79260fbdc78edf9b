"""Read an Item's own words: whether it only points elsewhere, and which pages, notes, Items and titles it names."""

import re
from dataclasses import dataclass

from edgar_assets.filings.items.outline import Page, cased_words, read_page

LONGEST_POINTER = 6000
# How much an Item may say for itself and still be a pointer: beside "see", and beside "incorporated by reference".
PREAMBLE, FORMAL_PREAMBLE = 220, 500

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!Inc\.)(?<!No\.)(?<!Co\.)(?<!Corp\.)(?<!\b\d\.)(?<!\b\d\w\.)(?:(?<=\.)|(?<=\.[\"”)])) (?=[A-Z(])"
    r"|(?<=\d\.) (?=(?:Forward|All|It|The|We|Our|See|Refer|For|In|There|Such|This|These|Also)\b)|(?<=[.\"”])\n\n"
)
_POINTS = re.compile(
    r"\b(?:see|refer|reference|referred|set (?:forth|out)|included|appears?|appearing|contained|found|presented|discussed"
    r"|described|provided|located|listed|filed|submitted|begins?|beginning|commenc\w+|attached|annexed|follows?"
    r"|following|disclosed|reported|shown|summarized|incorporated|indexed)\b"
)
_PLACE = re.compile(
    r"\b(?:(?:foot)?notes?|items?|pages?|section|(?:sub)?(?:heading|caption)s?|exhibit|annual report|proxy|index|md&a"
    r"|financial statements|discussion and analysis|entitled|information statement)\b|[\"“]"
)
_FORMAL = re.compile(r"incorporated (?:\w+ ){0,7}?by (?:this )?reference|(?:required|called for) by (?:this )?item")
_FURTHER = re.compile(r"\b(?:further|additional|more|also|other information)\b")
_ASIDE = re.compile(
    r"in conjunction with|forward-looking|could differ materially|\bomitted\b|\bthreshold\b|not (?:be )?deemed"
)
_CLAIM = re.compile(r"\b(?:no|not|any)\b.{0,40}\b(?:material|significant)|not (?:applicable|required)|\bbelieves?\b")
_OTHER_FILING = re.compile(r"proxy|information statement|form 8-k|registration statement|prospectus")
_EARLIER_REPORT = re.compile(r"10-k\b|annual report")
_ANNUAL_REPORT = re.compile(
    r"(?<!this )annual report(?!,? (?:on|in|filed on) form)|report to (?:\w+ )?(?:share|stock|security)|exhibit \(?(?:13|99)"
)
_EXHIBIT = re.compile(r"exhibit (?:no\. )?\(?(\d\d)(?:\.(\d+))?")
_PAGE = r"(?:[A-Z]{1,3} ?[-–] ?|F)?\d{1,3}(?![\d%]|,\d{3})"
_PAGE_RANGE = re.compile(rf"({_PAGE})(?: ?(?:[-–—]+|through|thru|to) ?(?:page )?({_PAGE}))?")
_PAGE_LIST = re.compile(rf"(?i:\bpages?|\bpp?\.) ((?:{_PAGE}(?:[-–—, ]|through|thru|to|and|page)*+)+)")
_NOTE_LIST = re.compile(
    r"(?i:\b(?:foot)?notes?)(?: No\.)? ((?:[(\"“]?(?:\d{1,2}|[A-Z](?=\d?\b))[A-Za-z]?\b[)\"”]?(?:, | and |, and | & )?)+)"
)
_NOTE = re.compile(r"\d+|\b[A-Z]\b")
_ITEM = re.compile(r"(?i)(?<!this )\bitem (\d{1,2}[a-k]?)\b")
_QUOTED = re.compile(r"[\"“]([^\"“”]{3,250})[\"”]")
_MDA = re.compile(r"discussion and analysis|md&a|financial review|financial discussion")
# These name where a title is to be found; their words are not the title.
_CONTAINERS = re.compile(
    r"(?i)managements? (?:s )?discussion and analysis(?: of (?:the |consolidated )*(?:financial condition|results of operations?)"
    r"(?: and (?:the )?(?:financial condition|results of operations?))?)?|\bMD and A\b|financial statements and supplementa\w+ data"
    r"|(?:notes? to )?(?:the |our )?(?:(?:unaudited|condensed|consolidated|combined|interim) )*financial statements"
)


@dataclass(slots=True)
class Reference:
    """One sentence that points somewhere."""

    text: str
    lower: str

    @property
    def in_annual_report(self) -> bool:
        return _ANNUAL_REPORT.search(self.lower) is not None

    @property
    def in_mda(self) -> bool:
        return _MDA.search(self.lower) is not None

    @property
    def in_statements(self) -> bool:
        return "financial statements" in self.lower or re.search(r"\b(?:foot)?notes?\b", self.lower) is not None

    def in_other_filing(self, quarterly: bool) -> bool:
        if self.notes() and re.search(r"this (?:\w+ )?(?:report|form)|\bherein\b|part i\b", self.lower):
            return False
        return bool(_OTHER_FILING.search(self.lower) or (quarterly and _EARLIER_REPORT.search(self.lower)))

    def exhibits(self) -> list[str]:
        return [f"EX-{number}.{int(part)}" if part else f"EX-{number}" for number, part in _EXHIBIT.findall(self.lower)]

    def pages(self) -> list[tuple[Page, Page]]:
        return [pages for listed in _PAGE_LIST.findall(self.text) for pages in page_ranges(listed)]

    def notes(self) -> list[str]:
        return [note.lower() for listed in _NOTE_LIST.findall(self.text) for note in _NOTE.findall(listed)]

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


def read_pointer(text: str) -> tuple[bool, list[Reference]]:
    """Whether the text under an Item's heading only points elsewhere, and its sentences that point."""
    if len(text) > LONGEST_POINTER:
        return False, []
    references: list[Reference] = []
    said = 0
    in_list = False
    for sentence in _SENTENCE_END.split(text.strip()):
        lower = sentence.lower()
        points = bool(_POINTS.search(lower) and _PLACE.search(lower))
        aside = _ASIDE.search(lower)
        if aside and not (points and (_FORMAL.search(lower) or lower.startswith(("see", "refer")))):
            if points and _POINTS.search(lower, 0, aside.start()) and aside[0] == "in conjunction with":
                references.append(Reference(sentence[: aside.start()], lower[: aside.start()]))
        elif points or (in_list and _PLACE.search(lower)):
            references.append(Reference(sentence, lower))
            in_list = in_list or ":\n" in sentence
            said += len(sentence) if _CLAIM.search(lower) or ("\n|" in sentence and "$" in sentence) else 0
        else:
            said += len(sentence)
    if not references:
        return False, []
    if any(_FORMAL.search(r.lower) and not _FURTHER.search(r.lower) for r in references):
        return said <= FORMAL_PREAMBLE, references
    is_further = all(_FURTHER.search(reference.lower) for reference in references)
    return said <= (0 if is_further or _CLAIM.search(text.lower()) else PREAMBLE), references
