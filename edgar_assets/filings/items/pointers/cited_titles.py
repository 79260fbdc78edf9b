"""Match the titles that a pointer names, in quotation marks or only in capitals, with those of a document."""

import re

from rapidfuzz import fuzz

from edgar_assets.filings.items.catalog import Item
from edgar_assets.filings.items.drafts import Location
from edgar_assets.filings.items.pointers.references import Reference
from edgar_assets.filings.items.titles import Title
from edgar_assets.filings.items.topics import is_related, text_on_topic

MIN_SIMILARITY = 86  # of 100, for a title that is misquoted

_NUMBER = re.compile(r"(?:note )?\d{1,2} |note [a-z] ")
_NO_TITLE = re.compile(
    r"(?:items?|part|notes?|exhibits?|form|pages?)\b|(?:the )?(?:general|report|index|information|registrant)$"
    r"|.*\b(?:inc|corp|corporation|company|co|subsidiaries|ltd|llc|plc)$|[a-z]+ (?:30|31)\b|\d+$"
)


def _unnumbered(words: str) -> str:
    found = _NUMBER.match(words)
    return words[found.end() :] if found else words


def cited_titles(item: Item, reference: Reference, scope: Location, outer: str = "") -> list[Title]:
    """The titles of a scope that the sentence names. `outer` is the title of the scope itself."""
    titles = scope.outline.titles_in(scope.extent)
    quoted = [name for name in map(_unnumbered, reference.quoted()) if name not in outer and not _NO_TITLE.match(name)]
    pages = [extent for first, last in reference.pages() if (extent := scope.outline.printed_pages(first, last))]

    def best(alike: list[Title]) -> Title:
        return min(alike, key=lambda title: (not any(extent.contains(title.start) for extent in pages), title.level))

    mentioned = _mentioned(titles, reference, outer)
    found = {name: best(mentioned[name]) for name in _names(mentioned, reference, quoted)}
    on_topic = {name for name, title in found.items() if is_related(item, title.words)}
    named = [title for name, title in found.items() if name in quoted or name in on_topic or not on_topic]
    for name in quoted:
        if name not in mentioned and len(name) > 8 and (close := [t for t in titles if _is_misquoted(name, t)]):
            named.append(best(close))
    return named


def _mentioned(titles: list[Title], reference: Reference, outer: str) -> dict[str, list[Title]]:
    """By their words, the titles whose words occur in the sentence."""
    sentence = reference.title_form.lower()
    mentioned: dict[str, list[Title]] = {}
    for title in titles:
        words = _unnumbered(title.words)
        if words in sentence and len(words) > 3 and words not in outer:
            mentioned.setdefault(words, []).append(title)
    return mentioned


def _names(mentioned: dict[str, list[Title]], reference: Reference, quoted: list[str]) -> list[str]:
    """Leave out words that occur by chance, within a longer name, or only as the parent of a title that is found."""
    cased = reference.title_form
    parents = {name for *path, last in reference.quoted_paths() if _unnumbered(last) in mentioned for name in path}
    names = [name for name in mentioned if name in quoted or _is_capitalized(cased, name)]
    return [
        name
        for name in names
        if name in quoted or not (name in parents or any(name in longer for longer in names if longer != name))
    ]


def _is_misquoted(name: str, title: Title) -> bool:
    return name in title.words or fuzz.ratio(name, title.words) >= MIN_SIMILARITY


def _is_capitalized(cased: str, words: str) -> bool:
    """Whether the words have a capital in the sentence although they do not open it."""
    sentence = cased.lower()
    at = sentence.find(f" {words} ", 1)
    while at >= 0 and not cased[at + 1].isupper():
        at = sentence.find(f" {words} ", at + 1)
    return at >= 0 and not _NO_TITLE.match(words)


def text_under_titles(item: Item, titles: list[Title], scope: Location) -> list[Location]:
    """The text under each title. Of a path of titles, one inside the other, the innermost is meant."""
    extents = [text_on_topic(item, scope.outline, title, scope.extent) for title in titles]
    inner = [e for e in extents if not any(e.start < other.start < e.end for other in extents)]
    # A title of the same rank is no inner title: "Legal Matters" and "Investigations" stand side by side.
    beside = [
        extent
        for title, extent in zip(titles, extents, strict=True)
        if extent not in inner and not any(t.level > title.level and extent.contains(t.start) for t in titles)
    ]
    return [Location(scope.outline, extent) for extent in inner + beside]
