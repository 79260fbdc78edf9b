"""Find the MD&A, the financial statements and a numbered note in pages that have no Item headings."""

import re
from itertools import groupby

from edgar_assets.filings.items.outline import RUN_IN, Extent, Outline, Title

SHORTEST_PART = 600  # of prose; a title with less under it is a line of some index
LONGEST_REPORT = 20_000  # of an auditor or of management, with critical audit matters
LONGEST_FOOTNOTES = 2500  # under a statement

_NOTES = re.compile(r"(?:\w+ ){0,8}?notes to (?:\w+ ){0,5}?(?:financial )?statements|notes$|notes to (?:the )?accounts")
_FIRST_NOTE = re.compile(r"(?:note (?:1|a)\b|(?:1 |a )?(?:summary of )?(?:significant )?accounting policies)")
_STATEMENT = re.compile(
    r"(?:\w+ ){0,7}?(?:statements? of (?:\w+ ){0,3}?(?:income|operations|earnings|cash|financial|condition|changes|equity|loss"
    r"|\w*holders|\w*owners|capitalization|retained|profit)|balance sheets?|(?:income|cash flows?|equity) statements?)\b"
)
_REPORT = re.compile(
    r"(?:\w+ )?reports? of (?:\w+ ){0,6}?(?:independent|management)|independent (?:\w+ ){0,5}?(?:report|opinion)|auditors report"
    r"|managements? (?:annual )?(?:report|responsibilit|statement)|(?:statement of )?(?:\w+ )?responsibilit\w+ for (?:\w+ ){0,2}financial"
    r"|index to (?:\w+ ){0,3}financial|(?:audited |consolidated )+financial statements$|financial statements and supplement"
)
_MDA = re.compile(r"(?:\w+ ){0,8}?managements? (?:s )?(?:financial )?(?:discussion|analysis|narrative)|md and a$")
_MDA_ALIAS = re.compile(
    r"(?:\d+ )?(?:operating and )?financial (?:review|discussion)|(?:review|results) of operations$"
)
_AFTER_STATEMENTS = re.compile(
    r"exhibits? index|index (?:to|of) exhibits|(?:list of )?exhibits$|signatures?$|(?:board of )?directors(?: and \w+ ?\w*)?$"
    r"|(?:share|stock) ?(?:holder|owner)s? information|(?:corporate|investor) (?:information|directory)$"
)
_SELECTED_DATA = re.compile(
    r"(?:\w+ year )?(?:summary of )?selected (?:\w+ )?financial data|(?:five|ten|eleven) year (?:\w+ )?summary"
)
_NOTE = re.compile(r"(note )?(?:no )?(\d{1,2}|[a-z])(?: (?=[a-z])|$)")


def find_notes_start(outline: Outline, region: Extent) -> Title | None:
    titles = outline.titles_in(region)
    for pattern in (_NOTES, _FIRST_NOTE):
        for title in titles:
            is_reference = title.words.startswith(("see ", "the ", "refer "))
            if pattern.match(title.words) and not is_reference and _opens_prose(outline, title, region):
                return title
    return None


def find_statements(outline: Outline, region: Extent) -> Extent | None:
    """The notes, with the statements and reports that lead up to them and what follows them."""
    notes = find_notes_start(outline, region)
    if notes is None:
        return None
    titles = [title for title in outline.titles_in(region) if title.level < RUN_IN]
    start = notes.start
    for title in reversed([title for title in titles if title.start < notes.start]):
        allowed = (
            LONGEST_REPORT if _REPORT.match(title.words) else LONGEST_FOOTNOTES if _is_statement(outline, title) else 0
        )
        if _MDA.match(title.words) or start - title.start > 3 * LONGEST_REPORT:
            break
        if allowed and outline.prose_in(Extent(title.start, start)) <= allowed:
            start = title.start
    for title in titles:
        if title.start > notes.start and (
            _AFTER_STATEMENTS.match(title.words) or (_MDA.match(title.words) and _opens_prose(outline, title, region))
        ):
            return Extent(start, title.start)
    return Extent(start, region.end)


def find_mda(outline: Outline, region: Extent, named: list[Title]) -> Extent | None:
    """From the MD&A's title, or one that the pointer names, to the statements or whatever else comes next."""
    titles = [title for title in outline.titles_in(region) if title.level < RUN_IN]
    statements = find_statements(outline, region)
    usual = [title for title in titles if _MDA.match(title.words)]
    for candidates in (sorted(usual + named), [title for title in titles if _MDA_ALIAS.match(title.words)]):
        for title in candidates:
            if not _opens_prose(outline, title, region) or (statements and statements.holds(title.start)):
                continue
            end = statements.start if statements and statements.start > title.start else region.end
            last_own = max((own.start for own in candidates if own.start < end), default=title.start)
            ends = (t.start for t in titles if last_own < t.start < end and _follows_mda(t, title))
            return Extent(title.start, next(ends, end))
    return None


def _follows_mda(title: Title, mda: Title) -> bool:
    if _AFTER_STATEMENTS.match(title.words) or _SELECTED_DATA.match(title.words):
        return title.level <= mda.level
    return _REPORT.match(title.words) is not None and "independent" in title.words


def _opens_prose(outline: Outline, title: Title, region: Extent) -> bool:
    """Whether paragraphs come soon after a title, with no other part of the report starting first."""
    prose = 0
    for block in outline.blocks_in(Extent(title.start, min(region.end, title.start + 12_000))):
        if block.kind == "paragraph" and block.end - block.start > 150:
            prose += block.end - block.start
            if prose >= SHORTEST_PART:
                return True
        elif block.start > title.start and prose < 200:
            for other in outline.titles_in(Extent(block.start, block.end)):
                if _REPORT.match(other.words) or _is_statement(outline, other):
                    return False
    return False


def _is_statement(outline: Outline, title: Title) -> bool:
    if not _STATEMENT.match(title.words):
        return False
    index = outline.index_at(title.start)
    return any(block.kind in ("table", "preformatted") for block in outline.blocks[index : index + 7])


def find_note(outline: Outline, statements: Extent, number: str) -> tuple[Title, Extent] | None:
    """The note with this number or letter, up to the next one."""
    numbered = [(found, title) for title in outline.titles_in(statements) if (found := _NOTE.match(title.words))]
    numbered = [(found, title) for found, title in numbered if found[2].isdigit() == number.isdigit()]
    notes = [(found[2], title) for found, title in numbered if found[1]]
    if len({name for name, _ in notes}) < 3:
        notes = _counting_up([(found[2], title) for found, title in numbered])
    firsts = [next(same) for _, same in groupby(notes, key=lambda note: note[0])]  # the rest say "continued"
    ends = [title.start for _, title in firsts[1:]] + [statements.end]
    matches = [
        (title, Extent(title.start, end)) for (name, title), end in zip(firsts, ends, strict=False) if name == number
    ]
    if not matches:
        return None
    title, extent = max(matches, key=lambda match: match[1].size)
    after = (t.start for t in outline.titles_in(statements) if extent.holds(t.start) and _REPORT.match(t.words))
    return title, Extent(extent.start, next(after, extent.end)) if extent.end == statements.end else extent


def _counting_up(numbered: list[tuple[str, Title]]) -> list[tuple[str, Title]]:
    """The longest series of titles whose numbers rise by one or two, which leaves out footnotes and lists."""
    best: dict[int, tuple[int, list[tuple[str, Title]]]] = {}
    for name, title in numbered:
        value = int(name) if name.isdigit() else ord(name) - ord("a") + 1
        score, series = max((best.get(value - step, (0, [])) for step in (1, 2)), key=lambda found: found[0])
        score += 2 * RUN_IN - title.level
        if score > best.get(value, (0, []))[0]:
            best[value] = (score, [*series, (name, title)])
    return max(best.values(), key=lambda found: found[0], default=(0, []))[1]
