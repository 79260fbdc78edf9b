"""The gate: a cheap filter that picks the sections, and the sentences in them, that are sent to a backend."""

import re
from collections.abc import Iterator, Sequence

from spid import cues
from spid.features import ACTION_WORDS, is_off_topic, read_features
from spid.names import distinctive_words, has_drug, has_name
from spid.quantities import prose_scale
from spid.records import Passage, Window
from spid.taxonomy import Taxonomy
from spid.text import paragraphs, sentences, strip_markdown, words_of

GATE_VERSION = 5  # raise it when the windows change, and every filing is gated again
MIN_SECTION_WORDS = 30
MAX_WINDOW_CHARACTERS = 2400

_LONGEST_COVER = 12_000  # characters; a longer one has swallowed text whose Item was not found
_ANNUAL_ITEMS = {"1", "1A", "2", "7", "7A"}
_QUARTERLY_ITEMS = {("I", "2"), ("I", "3"), ("II", "1A")}

# A sentence with these assets needs a name, place or amount as well; any other asset is enough by itself.
_COMMON_TYPES = ("new_facility", "network_infrastructure")
# A sum, a size or a count.
_QUANTITY = re.compile(r"\$|\b(?!(?:19|20)\d\d\b)\d[\d,.]+[ -](?!percent)[A-Za-z]")
_MIN_SCORE = 3  # at 2, over a fifth of the tokens would be sent
_MIN_OFF_TOPIC_SCORE = 5  # enough even beside a word of financing, results or the like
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
                    heading = strip_markdown(paragraph).lstrip("# ")
                elif not cues.ANY.isdisjoint(words_of(paragraph)) and not _is_figures(paragraph):
                    windows += [
                        Window(passage.document_id, passage.start + offset + a, paragraph[a:b], heading, filer, scale)
                        for a, b in self._spans(paragraph, heading, filer)
                    ]
        return windows

    def _spans(self, paragraph: str, heading: str | None, filer: str) -> Iterator[tuple[int, int]]:
        """Runs of sentences that pass, each with the following sentences that continue the same subject."""
        is_named = bool(heading and len(heading) < 60 and distinctive_words(heading, filer))
        spans = list(_split_long_spans(sentences(paragraph)))
        if len(paragraph) <= _SHORT_PARAGRAPH:
            if any(self._passes(paragraph[start:end], filer, is_named) for start, end in spans):
                yield spans[0][0], spans[-1][1]
            return
        run: tuple[int, int] | None = None
        skipped = 0
        for start, end in spans:
            sentence = paragraph[start:end]
            is_near = run is not None and skipped <= 1
            if not (self._passes(sentence, filer, is_named) or (is_near and cues.CONTINUATION.search(sentence))):
                skipped += 1
                continue
            if run and (not is_near or end - run[0] > MAX_WINDOW_CHARACTERS):
                yield run
                run = None
            run, skipped = (run[0] if run else start, end), 0
        if run:
            yield run

    def _passes(self, sentence: str, filer: str, under_name: bool) -> bool:
        """Whether a sentence has a word for a project, and a name, amount or the like that says which one."""
        words = set(words_of(sentence.replace("esearch and development", "")))
        if len(words) < 3 or cues.ANY.isdisjoint(words):
            return False
        is_named = has_name(sentence, filer) or has_drug(words)
        return self._matches_cues(sentence, words, is_named, under_name) or self._scores_high(sentence, words, is_named)

    def _scores_high(self, sentence: str, words: set[str], is_named: bool) -> bool:
        if words.isdisjoint(ACTION_WORDS):
            return False
        features = read_features(sentence, words, is_named, self._assets.last_words)
        is_specific = features.is_named or features.is_priced or features.is_sized or features.filer_is_subject
        is_strong = features.filer_is_subject or features.is_scheduled or features.has_strong_action
        needed = _MIN_SCORE - (features.is_named and is_strong)
        if not is_specific or features.score < needed:
            return False
        return features.score >= _MIN_OFF_TOPIC_SCORE or not is_off_topic(sentence, words)

    def _matches_cues(self, sentence: str, words: set[str], is_named: bool, under_name: bool) -> bool:
        is_factual = words.isdisjoint(("may", "could"))
        if (
            (words & cues.PROGRAM_WORDS and words & cues.PROGRAM_ACTIONS)
            or (is_named and (words & cues.WITH_A_NAME or (words & cues.DEAL_VERBS and words & cues.DEAL_OBJECTS)))
            or ("$" in sentence and words & cues.WITH_AN_AMOUNT)
            or (is_named and cues.WORK_ON_A_NAME.matches(sentence, words) and not cues.ROUTINE.search(sentence))
            or (is_factual and cues.PROJECT_PHRASES.matches(sentence, words))
            or (words & {"new", "legacy"} and cues.NEW_SYSTEM.search(sentence))
        ):
            return True
        if is_factual and cues.MILESTONES.matches(sentence, words) and (is_named or _QUANTITY.search(sentence)):
            return True
        is_work = not words.isdisjoint(cues.WORK_WORDS)
        is_future = is_factual and is_named and not words.isdisjoint(cues.FUTURE_WORDS)
        if is_work and is_future and not cues.ROUTINE.search(sentence):
            return True
        if not (is_work or is_future) or words.isdisjoint(self._assets.last_words):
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
            return is_named or is_factual or "technology_system" in types
        return bool(types) and (is_named or (is_factual and (under_name or _QUANTITY.search(sentence) is not None)))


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


def _split_long_spans(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in spans:
        for piece in range(start, end, MAX_WINDOW_CHARACTERS):
            yield piece, min(piece + MAX_WINDOW_CHARACTERS, end)
