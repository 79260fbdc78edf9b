"""The gate: which sections are read, and which of their sentences are worth a backend's time."""

import re
from collections.abc import Iterator, Sequence

from spid.names import distinctive_words, has_name
from spid.quantities import CAPACITY, prose_scale
from spid.records import Passage, Window
from spid.taxonomy import Taxonomy
from spid.text import paragraphs, plain, sentences, word_set, words_of

GATE_VERSION = 1  # raise it when the windows change, and every filing is gated again
MIN_SECTION_WORDS = 30
MAX_WINDOW_CHARACTERS = 2400

_LONGEST_COVER = 12_000  # characters; a longer one has swallowed text whose Item was not found
_ANNUAL_ITEMS = {"1", "1A", "2", "7", "7A"}
_QUARTERLY_ITEMS = {("I", "2"), ("I", "3"), ("II", "1A")}

_WORKS = word_set("""
    build builds building built buildout construct constructs constructed constructing construction develop developing
    development redevelop redevelopment expand expands expanded expanding expansion expansions open opens opened opening
    reopen new future second planned proposed greenfield renovate renovated renovating renovation remodel retrofit
    modernize modernization upgrade upgraded upgrading upgrades restart restarted install installed installing
    installation deploy deploying deployment ramp ramps ramping commissioned commissioning groundbreaking broke relocate
    relocated relocating relocation convert converting conversion retool retooling establish established establishing
    add adding invest investing close closes closed closing closure closures shut shutdown idle idled idling curtail
    curtailed curtailment mothball mothballed mothballing retire retired retirement decommission decommissioning exit
    exited cease ceased consolidate complete completed completion commence commenced began begin startup started
    sell sold sale acquire acquired
    cancel canceled cancelled abandon abandoned delay delayed postponed suspend suspended paused implement implemented
    implementing implementation rollout migrate migrating migration replace replacing replacement transition
""")
_DEALS = word_set("""
    acquire acquires acquired acquiring acquisition acquisitions merger merge merged divest divested divesting
    divestiture divestitures divestment spin spinoff spun separation takeover venture
""")
_TRADES = word_set("sale sell sells sold selling purchase purchased buy bought separate disposition disposal combine")
_TRADED = word_set(
    "agreement interest operations mill facility business businesses stake subsidiary division definitive completed brand brands inc llc ltd plant"
)
_PROGRAMS = word_set("""
    restructuring restructure realignment reorganization transformation productivity optimization rationalization
    simplification turnaround workforce headcount layoffs eliminate savings
""")
_ADOPTED = word_set("plan program initiative actions announced approved initiated committed launched")
_PRODUCTS = word_set("""
    launch launched launching unveiled developing phase trial trials nda bla snda sbla investigational candidate
""")
_CLEANUPS = word_set("remediation remediate remedial cleanup dredging dredged superfund reclamation")
_SITEWORK = word_set(
    "project construction expansion closure renovation redevelopment deployment buildout rollout sanctioned"
)
_CUES = (
    word_set("plan program initiative transaction")
    | _WORKS
    | _DEALS
    | _TRADES
    | _PROGRAMS
    | _PRODUCTS
    | _CLEANUPS
    | _SITEWORK
)
# Too common to count as assets by themselves, as in "results of operations" and "building our brand".
_WEAK_ASSETS = word_set("operation operations building")
_FINANCE = re.compile(r"(?i)(?:credit|loan|revolving) facilit|property, plant")
_NAMED_WORK = re.compile(
    r"(?:[Dd]evelopment of|develop|introduc\w+(?: of)?|transaction with|[Ii]nvestment in) (?:the |our |its )?(?:new )?[A-Z]"
    r"|[a-z”] (?:[A-Z][\w-]+ )+(?:[Pp]lan|Program|Initiative|development)\b"
)
_PAY = re.compile(r"(?i)incentive|pension|retirement|repurchase|compensation|stock|benefit")
_UNDERTAKING = re.compile(
    r"\b(?:[Cc]onstruction (?:of|on|is|was|began|contract)|under construction|constructing|to (?:construct|build) (?:an?|the|our)"
    r"|(?:[Tt]he|[Tt]his|[Oo]ur|its) (?:\w+ )?(?:[Pp]roject|Merger|Separation|Acquisition|restructuring|plant closure)\b"
    r"|(?:acquired|sold|divested|closed|opened|formed) (?:an?|our|its|two|three) |joint venture (?:with|to|in)"
    r"|(?:are|is) developing|[Bb]uild(?:ing)?[ -]?out|sanctioned|(?:sale|spin-off|divestiture|separation) of (?:our|its) "
    r"|(?:agreements?|agreed|plans?) to (?:acquire|sell|purchase|close|open)|(?:completed|announced) the (?:\w+ )?"
    r"(?:acquisition|sale|clos|purchase|construction))"
)
_GOES_ON = re.compile(
    r"(?i)\b(?:the|this|that|these|its) (?:[\w-]+ ){0,2}(?:project|facility|plant|site|mine|line|center|transaction"
    r"|acquisition|merger|sale|deal|plan|program|expansion|closure|system|price|consideration|venture|work)\b"
    r"|\b(?:construction|completion|completed|to date|commercial operation|in.service|expect(?:s|ed)? to|total cost)\b|^it\b"
)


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
                elif not _CUES.isdisjoint(words_of(paragraph)) and not _is_figures(paragraph):
                    windows += [
                        Window(passage.document_id, passage.start + offset + a, paragraph[a:b], heading, filer, scale)
                        for a, b in self._spans(paragraph, heading, filer)
                    ]
        return windows

    def _spans(self, paragraph: str, heading: str | None, filer: str) -> Iterator[tuple[int, int]]:
        """Runs of sentences that pass, each with the sentences after it that go on about the same thing."""
        is_named = bool(heading and len(heading) < 60 and distinctive_words(heading, filer))
        run: tuple[int, int] | None = None
        skipped = 0
        for start, end in _bounded(sentences(paragraph)):
            sentence = paragraph[start:end]
            is_near = run is not None and skipped <= 1
            if not (self._passes(sentence, filer, is_named) or (is_near and _GOES_ON.search(sentence))):
                skipped += 1
                continue
            if run and (not is_near or end - run[0] > MAX_WINDOW_CHARACTERS):
                yield run
                run = None
            run, skipped = (run[0] if run else start, end), 0
        if run:
            yield run

    def _passes(self, sentence: str, filer: str, under_name: bool) -> bool:
        """A sentence passes when it has a word for an undertaking and something that says which one."""
        words = set(words_of(sentence.replace("esearch and development", "")))
        if len(words) < 4 or _CUES.isdisjoint(words):
            return False
        is_firm = words.isdisjoint(("may", "could"))
        if (words & _PROGRAMS and words & _ADOPTED) or (is_firm and _UNDERTAKING.search(sentence)):
            return True
        is_named = has_name(sentence, filer)
        if is_named and (
            words & _DEALS
            or words & _SITEWORK
            or words & _PRODUCTS
            or words & _CLEANUPS
            or (words & _TRADES and words & _TRADED)
            or (_NAMED_WORK.search(sentence) and not _PAY.search(sentence))
        ):
            return True
        if "$" in sentence and words & {"project", "construction", "acquire", "divest"}:
            return True
        if not (words & _WORKS and (words - _WEAK_ASSETS) & self._assets.last_words) and not words & {"ceased", "exit"}:
            return False
        assets = self._assets.find(_FINANCE.sub("", " ".join(sentence.split())))
        if any(asset.label != "new_facility" and asset.label != "network_infrastructure" for asset in assets):
            return is_named or "may" not in words or any(asset.label == "technology_system" for asset in assets)
        return bool(assets) and (is_named or (is_firm and (under_name or "$" in sentence or _has_size(sentence))))


def _has_size(sentence: str) -> bool:
    return CAPACITY.search(sentence) is not None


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
