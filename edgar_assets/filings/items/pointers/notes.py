"""Divide the notes to the financial statements by their numbers or letters."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from edgar_assets.filings.items.annual_report import is_audit_report
from edgar_assets.filings.items.outline import Extent, Outline
from edgar_assets.filings.items.titles import RUN_IN, Title

_NUMBERED_TITLE = re.compile(r"(note )?(?:no )?(\d{1,2}|[a-z])(?: (?=[a-z])|$)")
_NUMBERED_PARAGRAPH = re.compile(r"\n((?i:note) )?\(?(\d{1,2}|[A-Z])\\?(?:[.):]| ?[-–—])+ ?(?=[A-Z])")


class Note(NamedTuple):
    name: str  # "12" or "q"
    words: str  # of its title, if it has one
    extent: Extent


class _Opening(NamedTuple):
    name: str
    has_note_label: bool
    title: Title


def split_notes(outline: Outline, statements: Extent, like: str) -> list[Note]:
    """The notes that are named in the same way as `like`: by number or by letter."""
    titles = outline.titles_in(statements)
    openings = {
        title.start: _Opening(found[2], bool(found[1]), title._replace(words=title.words[found.end() :] or below.words))
        for title, below in zip(titles, [*titles[1:], *titles[-1:]], strict=True)
        if (found := _NUMBERED_TITLE.match(title.words))
    }
    series = _best_series(openings.values(), like)
    if not {like, _next_name(like)} <= {opening.name for opening in series}:  # some notes have no title
        for found in _NUMBERED_PARAGRAPH.finditer(outline.markdown, *statements):
            title = Title(found.start() + 1, found.end(), RUN_IN, "")
            openings.setdefault(title.start, _Opening(found[2].lower(), bool(found[1]), title))
        series = _best_series((opening for _, opening in sorted(openings.items())), like)

    firsts = [next(same) for _, same in groupby(series, key=lambda opening: opening.name)]  # the rest say "continued"
    if not firsts:
        return []
    reports = (title.start for title in titles if title.start > firsts[-1].title.start and is_audit_report(title))
    ends = [*(opening.title.start for opening in firsts[1:]), next(reports, statements.end)]
    return [
        Note(name, title.words, Extent(title.start, end)) for (name, _, title), end in zip(firsts, ends, strict=True)
    ]


def _next_name(name: str) -> str:
    return str(int(name) + 1) if name.isdigit() else chr(ord(name) + 1)


def _best_series(candidates: Iterable[_Opening], like: str) -> list[_Opening]:
    openings = [opening for opening in candidates if opening.name.isdigit() == like.isdigit()]
    labelled = [opening for opening in openings if opening.has_note_label]
    if len({opening.name for opening in labelled}) >= 3:
        return labelled
    # The most prominent series whose numbers rise by one or two, which leaves out footnotes and lists.
    best: dict[int, tuple[int, list[_Opening]]] = {}
    for opening in openings:
        value = int(opening.name) if opening.name.isdigit() else ord(opening.name)
        score, series = max((best.get(value - step, (0, [])) for step in (1, 2)), key=lambda found: found[0])
        score += RUN_IN + 2 - opening.title.level
        if score > best.get(value, (0, []))[0]:
            best[value] = (score, [*series, opening])
    return max(best.values(), key=lambda found: found[0], default=(0, []))[1]
