"""Parse what a pointer's sentence cites: pages, notes, Items, titles, exhibits, or another filing."""

import re
from functools import cached_property

from edgar_assets.filings.items.outline import PAGE, PageNumber, page_ranges
from edgar_assets.filings.items.titles import title_words

_OTHER_FILING = r"proxy|information statement|form 8-k|registration statement|prospectus"
_OUTSIDE_ANNUAL = re.compile(_OTHER_FILING)
_OUTSIDE_QUARTERLY = re.compile(
    rf"{_OTHER_FILING}|(?:annual report on form )?10\W?k\b|annual report|10\W?q for the|item 7"
)
_INSIDE = re.compile(
    r"this (?:\w+ )?(?:report|form)|\bherein\b(?! by)|\bhereof|\babove|analysis(?= and pages)"
    r"|condensed|unaudited|interim|(?:which|that) (?:update|supplement)s?|item 2(?= and $)"
    r"|part i\W{1,3}item [12]\b(?!\.? ?\W?(?:business|propert))|item [12] of part i\b|part i of"
)
_ANNUAL_REPORT = re.compile(
    r"(?<!this )annual report(?!,? (?:on|in|filed on) form)|report to (?:\w+ )?(?:share|stock|security)"
    r"|financial report\b|exhibit \(?(?:13|99)"
)
_EXHIBIT = re.compile(r"exhibits? (?:no\. )?\(?(\d\d)(?:\.0*(\d+))?")
_PAGE_LIST = re.compile(rf"(?i:\bpages?|\bpp?\.) ((?:{PAGE}(?>(?:[-–—, ]|through|thru|to|and|page)*))+)")
_NOTE_LIST = re.compile(
    r"(?i:\b(?:foot)?notes?)(?: No\.)? ((?:[(\"“]?(?:\d{1,2}[A-Za-z]?|[A-Z]\d?)\b[)\"”]?(?:, and |, | and | & )?)+)"
)
_NOTE = re.compile(r"\b\d+|\b[A-Z]")
_ITEM = re.compile(r"(?i)(?<!this )\bitem (\d{1,2}[a-k]?)\b")
_QUOTED = re.compile(r"[\"“]([^\"“”]{3,250})[\"”]")
_PATH_STEP = re.compile(r" [-–] |—|--|–")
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
    """A sentence that refers the reader to text elsewhere."""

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

    def pages(self) -> list[tuple[PageNumber, PageNumber]]:
        return [pages for listed in _PAGE_LIST.findall(self.text) for pages in page_ranges(listed)]

    def notes(self) -> list[str]:
        named = (note.lower() for listed in _NOTE_LIST.findall(self.text) for note in _NOTE.findall(listed))
        return list(dict.fromkeys(named))

    def items(self) -> list[str]:
        return [number.upper() for number in _ITEM.findall(self.text)]

    def quoted(self) -> list[str]:
        """The titles in quotation marks; of a path such as "Liquidity—Market Risk", the last."""
        return [path[-1] for path in self.quoted_paths() if path[-1]]

    def quoted_paths(self) -> list[list[str]]:
        paths = (_PATH_STEP.split(quote) for quote in _QUOTED.findall(self.text))
        return [[_CONTAINERS.sub("", title_words(name)).strip().lower() for name in path] for path in paths]

    @cached_property
    def title_form(self) -> str:
        """The sentence as `title_words` gives it, without the names of whole Items."""
        return f" {_CONTAINERS.sub('/', title_words(self.text))} "
