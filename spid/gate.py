"""The gate: which sections are read, and which of their sentences are worth a backend's time."""

import re
from collections.abc import Iterator, Sequence

from spid import cues
from spid.names import distinctive_words, has_drug, has_name
from spid.quantities import prose_scale
from spid.records import Passage, Window
from spid.signs import ACTS, is_outside, read_signs
from spid.taxonomy import Taxonomy
from spid.text import paragraphs, plain, sentences, words_of

GATE_VERSION = 5  # raise it when the windows change, and every filing is gated again
MIN_SECTION_WORDS = 30
MAX_WINDOW_CHARACTERS = 2400

_LONGEST_COVER = 12_000  # characters; a longer one has swallowed text whose Item was not found
_ANNUAL_ITEMS = {"1", "1A", "2", "7", "7A"}
_QUARTERLY_ITEMS = {("I", "2"), ("I", "3"), ("II", "1A")}

# A sentence with these assets needs a name, place or amount as well; any other asset is telling enough by itself.
_COMMON_TYPES = ("new_facility", "network_infrastructure")
# A sum, a size or a count.
_PARTICULAR = re.compile(r"\$|\b(?!(?:19|20)\d\d\b)\d[\d,.]+[ -](?!percent)[A-Za-z]")
_ENOUGH_SIGNS = 3  # at 2, over a fifth of the tokens would be sent
_OVERRULING_SIGNS = 5  # enough even beside a word of financing, results or the like
_SHORT_PARAGRAPH = 400  # characters; one that short is kept whole


def is_eligible(form: str, kind: str, part: str | None, item: str | None, document_type: str, characters: int) -> bool:
    """Whether a section of this kind, in this form, is one where filers describe their projects."""
    is_current = form.startswith("8-K")
    if kind == "full_document" or (kind == "cover" and characters > _LONGEST_COVER):
        return is_current or form.startswith(("10-K", "10K", "10-Q", "10Q", "20-F", "40-F", "6-K")) or not form
    if kind == "exhibit":
        return is_current and document_type.upper().startswith("EX-99")
    if form.startswith(("10-K", "10K")):
        return item in _ANNUAL_ITEMS
    if form.startswith(("10-Q", "10Q")):
        return (part, item) in _QUARTERLY_ITEMS
    return is_current and kind == "item"


class Gate:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._assets = taxonomy.assets

    def windows(self, passages: Sequence[Passage], filer: str = "") -> list[Window]:
        """The focus windows of one section. None spans two paragraphs, so a repeated paragraph gives the same text."""
        scale = prose_scale("\n".join(passage.text for passage in passages))
        windows = []
        for passage in passages:
            heading = None
            for offset, paragraph in paragraphs(passage.text):
                if _is_heading(paragraph):
                    heading = plain(paragraph).lstrip("# ")
                elif not cues.ANY.isdisjoint(words_of(paragraph)) and not _is_figures(paragraph):
                    windows += [
                        Window(passage.document_id, passage.start + offset + a, paragraph[a:b], heading, filer, scale)
                        for a, b in self._spans(paragraph, heading, filer)
                    ]
        return windows

    def _spans(self, paragraph: str, heading: str | None, filer: str) -> Iterator[tuple[int, int]]:
        """Runs of sentences that pass, each with the sentences after it that go on about the same thing."""
        is_named = bool(heading and len(heading) < 60 and distinctive_words(heading, filer))
        spans = list(_bounded(sentences(paragraph)))
        if len(paragraph) <= _SHORT_PARAGRAPH:
            if any(self._passes(paragraph[start:end], filer, is_named) for start, end in spans):
                yield spans[0][0], spans[-1][1]
            return
        run: tuple[int, int] | None = None
        skipped = 0
        for start, end in spans:
            sentence = paragraph[start:end]
            is_near = run is not None and skipped <= 1
            if not (self._passes(sentence, filer, is_named) or (is_near and cues.GOES_ON.search(sentence))):
                skipped += 1
                continue
            if run and (not is_near or end - run[0] > MAX_WINDOW_CHARACTERS):
                yield run
                run = None
            run, skipped = (run[0] if run else start, end), 0
        if run:
            yield run

    def _passes(self, sentence: str, filer: str, is_under_name: bool) -> bool:
        """A sentence passes when it has a word for an undertaking and something that says which one."""
        words = set(words_of(sentence.replace("esearch and development", "")))
        if len(words) < 3 or cues.ANY.isdisjoint(words):
            return False
        is_named = has_name(sentence, filer) or has_drug(words)
        return self._is_worded(sentence, words, is_named, is_under_name) or self._has_signs(sentence, words, is_named)

    def _has_signs(self, sentence: str, words: set[str], is_named: bool) -> bool:
        if words.isdisjoint(ACTS):
            return False
        signs = read_signs(sentence, words, is_named, self._assets.last_words)
        is_particular = signs.is_named or signs.is_priced or signs.is_sized or signs.is_ours
        needed = _ENOUGH_SIGNS - (signs.is_named and (signs.is_ours or signs.is_scheduled or signs.is_plain))
        if not is_particular or signs.weight < needed:
            return False
        return signs.weight >= _OVERRULING_SIGNS or not is_outside(sentence, words)

    def _is_worded(self, sentence: str, words: set[str], is_named: bool, is_under_name: bool) -> bool:
        is_firm = words.isdisjoint(("may", "could"))
        if (
            (words & cues.PROGRAMS and words & cues.ADOPTED)
            or (is_named and (words & cues.WITH_A_NAME or (words & cues.TRADES and words & cues.TRADED)))
            or ("$" in sentence and words & cues.WITH_AN_AMOUNT)
            or (is_named and cues.WORK_ON_A_NAME.occur(sentence, words) and not cues.ROUTINE.search(sentence))
            or (is_firm and cues.UNDERTAKINGS.occur(sentence, words))
            or (words & {"new", "legacy"} and cues.NEW_SYSTEM.search(sentence))
        ):
            return True
        if is_firm and cues.MILESTONES.occur(sentence, words) and (is_named or _PARTICULAR.search(sentence)):
            return True
        is_work, is_ahead = not words.isdisjoint(cues.WORKS), is_firm and is_named and not words.isdisjoint(cues.AHEAD)
        if is_work and is_ahead and not cues.ROUTINE.search(sentence):
            return True
        if not (is_work or is_ahead) or words.isdisjoint(self._assets.last_words):
            return False
        text = " ".join(sentence.split())
        for phrase in cues.NOT_ASSETS:
            text = text.replace(phrase, "")
        is_ending = not words.isdisjoint(("ceased", "cease", "exit", "close", "closed", "closure"))
        types = {
            label
            for start, end, label in self._assets.find(text)
            if is_ending or text[start:end].lower() not in ("operation", "operations", "building")
        }
        if types.difference(_COMMON_TYPES):
            return is_named or is_firm or "technology_system" in types
        return bool(types) and (is_named or (is_firm and (is_under_name or _PARTICULAR.search(sentence) is not None)))


def _is_figures(paragraph: str) -> bool:
    """A table's row of a label and numbers, as in a cash flow statement."""
    return (
        paragraph.startswith("|")
        and not re.search(r"[a-z]{3}", paragraph.lstrip("| ").partition("|")[2])
        and len(paragraph) < 200
    )


def _is_heading(paragraph: str) -> bool:
    """Marked as a heading, or a short line wholly in bold or italics. A headline of many words is read as text."""
    is_marked = paragraph.startswith("#") or (paragraph.startswith("*") and paragraph.endswith("*"))
    return is_marked and paragraph.count(" ") < 12


def _bounded(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        for piece in range(start, end, MAX_WINDOW_CHARACTERS):
            yield piece, min(piece + MAX_WINDOW_CHARACTERS, end)
