"""Find the MD&A and the financial statements in pages that have no Item headings."""

import re
from bisect import bisect_right
from typing import NamedTuple

from edgar_assets.filings.blocks import TABLE_KINDS
from edgar_assets.filings.items.outline import Extent, Outline
from edgar_assets.filings.items.titles import RUN_IN, Title

SHORTEST_PART = 600  # of prose; a title with less under it is a line of some index
LONGEST_REPORT = 20_000  # of an auditor or of management, with critical audit matters
LONGEST_FOOTNOTES = 2500  # under a statement
NEAR = 12_000
MOST_SUBTITLES = 40  # between a title and its first paragraph

# The titles that can open the notes, the most reliable first.
_NOTES = (
    re.compile(r"(?:(?!see |in |of )\w+ ){0,8}?notes to (?:\w+ ){0,5}?(?:statements?|accounts)|financial notes$"),
    re.compile(r"note (?:1|a)\b|(?:1|a) (?:\w+ ){0,8}accounting policies"),
    re.compile(r"(?:summary of )?(?:significant |major )?accounting policies"),
)
_OPENS_NOTES = re.compile(
    r"(?:note )?(?:1|a)\b(?! financial statements)|.*(?:accounting policies|basis of|organization|nature of)"
)
_STATEMENT = re.compile(
    r"(?:\w+ ){0,7}?(?:statements? of (?:\w+ ){0,3}?(?:income|operations|earnings|cash|financial|condition|changes"
    r"|equity|loss|\w*holders|\w*owners|capitalization|retained|profit)|balance sheets?"
    r"|(?:income|earnings|cash flows?|equity) statements?|consolidated (?:results of operations|financial position))\b"
)
_REPORT = re.compile(
    r"(?:\w+ )?reports? of (?:\w+ ){0,6}?(?:independent|management)|independent (?:\w+ ){0,5}?(?:report|opinion)"
    r"|auditors report|managements? (?:annual )?(?:report|responsibilit|statement|discussion of financial resp)"
    r"|(?:statement of )?(?:\w+ )?responsibilit\w+ for (?:\w+ ){0,2}financial"
)
_STATEMENTS_TITLE = re.compile(
    r"index to (?:\w+ ){0,3}financial|(?:audited |consolidated )+financial statements$"
    r"|(?:item \d+ )?financial statements and supplement"
)
_MDA = re.compile(
    r"(?:\w+ ){0,8}?managements? (?:s )?(?:financial )?(?:discussion|analysis|narrative)(?! of financial resp)"
    r"|md and a$|(?:\d+ )?(?:operating and )?financial (?:review|discussion)$"
)
_MDA_OPENING = re.compile(r"(?:consolidated )?(?:review|results) of operations|operating results|financial review")
_MDA_PREFACE = re.compile(r"(?:\w+ )?(?:overview|introduction|summary)$|forward looking")
_BACK_MATTER = re.compile(
    r"exhibits? index|index (?:to|of) exhibits|(?:list of )?exhibits$|signatures?$"
    r"|board of directors(?: and (?:\w+ )?(?:officers|management))?$|directors and (?:executive )?officers$"
    r"|(?:share|stock) ?(?:holder|owner)s? information|(?:corporate|investor) directory$"
)
_SELECTED_DATA = re.compile(
    r"(?:\w+ year )?(?:summary of )?selected (?:\w+ )?financial data|(?:five|ten|eleven) year (?:\w+ )?summary"
)
_SCHEDULE = re.compile(r"schedule [ivx]+\b|certifications?\b|consent of")
_PARENT_ONLY = re.compile(r"condensed|parent (?:company|only)|^schedule i")
# A reference, or a line of contents that ends in its page number.
_NO_TITLE = re.compile(r"(?:see|refer|the accompanying|the notes) |(?!note \d+$).* (?!3[01]$)\d{1,3}$")
_FIGURES = re.compile(r"\d,\d{3}|\$ ?\d")


class Statements(NamedTuple):
    extent: Extent  # the notes, with the statements and reports that lead up to them and what follows them
    notes: int  # where the notes start
    detached: Extent | None  # the statements themselves, where the MD&A stands between them and the notes


def is_audit_report(title: Title) -> bool:
    """Whether the title opens a report of the auditors, or of management on its responsibility."""
    return _REPORT.match(title.words) is not None


def opens_back_pages(outline: Outline, title: Title) -> bool:
    """Whether a title after the signatures starts other pages, such as an exhibit index or the statements."""
    patterns = (_BACK_MATTER, _REPORT, _STATEMENTS_TITLE, _MDA, _SELECTED_DATA, _SCHEDULE)
    is_opening = any(pattern.match(title.words) for pattern in patterns) or is_statement(outline, title)
    return is_opening and not title.words.startswith(("signature", "board", "directors"))


def is_statement(outline: Outline, title: Title) -> bool:
    if not _STATEMENT.match(title.words) or title.words.startswith("off "):
        return False
    index = outline.index_at(title.start)
    grids = (block for block in outline.blocks[index : index + 7] if block.kind in TABLE_KINDS)
    return any(_FIGURES.search(outline.markdown, block.start, block.end) for block in grids)


def find_notes(outline: Outline, region: Extent) -> Extent | None:
    """The notes and what follows them. Of several sets, such as a schedule's or a list of contents, the longest."""
    titles = outline.titles_in(region)
    for pattern in _NOTES:
        found: list[Extent] = []
        for index, title in enumerate(titles):
            if (found and title.start < found[-1].end) or not pattern.match(title.words):
                continue
            after_figures = _FIGURES.search(outline.markdown, max(title.start - 1500, region.start), title.start)
            opens_notes = any(_OPENS_NOTES.match(below.words) for below in titles[index : index + 6])
            if (after_figures or opens_notes) and _has_prose_under(outline, title, region):
                later = (titles[at] for at in range(index + 1, len(titles)))
                end = next((other.start for other in later if _follows_notes(outline, other, region)), region.end)
                found.append(Extent(title.start, end))
        if found:
            return max(found, key=lambda extent: extent.size)
    return None


def _follows_notes(outline: Outline, title: Title, region: Extent) -> bool:
    if title.level == RUN_IN:
        return False
    return bool(_BACK_MATTER.match(title.words) or (_is_mda(title) and _has_prose_under(outline, title, region)))


def find_statements(outline: Outline, region: Extent) -> Statements | None:
    notes = find_notes(outline, region)
    if notes is None:
        return None
    before = [title for title in outline.titles_in(region) if title.level != RUN_IN and title.start < notes.start]
    start, has_statement = notes.start, False
    for title in reversed(before):
        if _is_mda(title) or start - title.start > 3 * LONGEST_REPORT:
            break
        statement = is_statement(outline, title)
        longest = LONGEST_REPORT if is_audit_report(title) else LONGEST_FOOTNOTES
        is_part = statement or is_audit_report(title) or _STATEMENTS_TITLE.match(title.words)
        if is_part and outline.prose_length(Extent(title.start, start)) <= longest:
            start, has_statement = title.start, has_statement or statement
    detached = None if has_statement else _statements_before_mda(outline, before)
    return Statements(Extent(start, notes.end), notes.start, detached)


def _is_mda(title: Title) -> bool:
    return _MDA.match(title.words) is not None


def is_parent_only(outline: Outline, region: Extent, statements: Statements) -> bool:
    """Whether these are a holding company's own condensed statements, which it files as a schedule."""
    opening = Extent(statements.extent.start - 1000, statements.notes + 500)
    return any(opening.contains(t.start) and _PARENT_ONLY.search(t.words) for t in outline.titles_in(region))


def _statements_before_mda(outline: Outline, titles: list[Title]) -> Extent | None:
    first = next((title for title in titles if _is_mda(title) or is_statement(outline, title)), None)
    mda = next((title for title in titles if _is_mda(title)), None)
    return Extent(first.start, mda.start) if first and mda and first is not mda else None


def find_mda(outline: Outline, region: Extent, named: list[Title], by_title_only: bool) -> Extent | None:
    """From the MD&A's title, or one that the pointer names, to the statements or whatever else comes next."""
    statements = find_statements(outline, region)
    titles = [title for title in outline.titles_in(region) if title.level != RUN_IN]
    titles = [title for title in titles if not (statements and statements.extent.contains(title.start))]
    own = sorted([title for title in titles if _is_mda(title)] + [title for title in named if title in titles])
    first = next((title for title in own if _has_prose_under(outline, title, region)), None)
    if first is None and not by_title_only:
        first = next((t for t in titles if _MDA_OPENING.match(t.words) and _has_prose_under(outline, t, region)), None)
        prefaces = (t for t in titles if first and 0 < first.start - t.start < NEAR and _MDA_PREFACE.match(t.words))
        first = next(prefaces, first)
    if first is None:
        return None
    end = statements.extent.start if statements and statements.extent.start > first.start else region.end
    last_own = max((title.start for title in own if title.start < end), default=first.start)
    ends = (title.start for title in titles if last_own < title.start < end and _follows_mda(title, first))
    return Extent(first.start, next(ends, end))


def _follows_mda(title: Title, mda: Title) -> bool:
    if _BACK_MATTER.match(title.words) or _SELECTED_DATA.match(title.words):
        return title.level <= mda.level and title.start - mda.start > NEAR
    return is_audit_report(title) and "independent" in title.words


def _has_prose_under(outline: Outline, title: Title, region: Extent) -> bool:
    """Whether paragraphs come soon after a title, with no other part of the report starting first."""
    if _NO_TITLE.match(title.words):
        return False
    titles = outline.titles_in(region)
    following = bisect_right(titles, title.start, key=lambda other: other.start)
    limit = min(region.end, title.start + NEAR)
    for other in titles[following : following + MOST_SUBTITLES]:
        is_statement_title = _STATEMENT.match(other.words) and "notes" not in other.words
        if is_audit_report(other) or is_statement_title or (_is_mda(other) and not _is_mda(title)):
            if other.start < limit and outline.prose_length(Extent(title.start, other.start)) == 0:
                return False
            break
    return outline.prose_length(Extent(title.start, limit)) >= SHORTEST_PART
