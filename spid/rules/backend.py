"""Runs the rules over a window's sentences, and gives each project what later sentences add about it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from spid.names import deal_kind, distinctive_words
from spid.places import Gazetteer
from spid.records import Claim, Window
from spid.rules import programs
from spid.rules.deals import find_deals
from spid.rules.details import add_details
from spid.rules.evidence import find_by_evidence
from spid.rules.milestones import find_milestones
from spid.rules.sentence import Sentence, Sighting
from spid.rules.sites import find_sites
from spid.rules.status import RANKS, read_status
from spid.taxonomy import Taxonomy
from spid.text import plain, sentences

RULES_VERSION = 3  # raise it when the rules change, and every filing is extracted again
REACH = 110  # characters on each side of a project within which a word tells its status

_REFERS_BACK = re.compile(
    r"(?i)\b(?:the|this|that) (?:new |proposed |total |estimated |expected |aggregate )*(?:project|facility|plant|site"
    r"|mine|line|center|factory|mill|farm|pipeline|campus|building|transaction|acquisition|merger|sale|deal|plan"
    r"|program|expansion|closure|system|implementation|purchase price|consideration|cost|work|second line|operations)\b"
    r"|^(?:\w+, )?(?:its?|construction|production|completion|commercial operations?|operations|total|the in-service)\b"
    r"|\b(?:to date|(?:began|begin|start|started|commenced?|completed?) construction|now expects?|expects? to incur"
    r"|expects? (?:it|production)|its total cost)\b"
)
_THE_ONE = (
    r"(?i)(?:construct\w*(?: of)?|build(?:ing)?(?: out)?|build-?out of|clos(?:e|ed|ure of)) "
    r"(?:our|its|the|an?|approximately|about) "
)
_BIOGRAPHY = re.compile(
    r"\b(?:M[rs]\. \w+|[Hh]e|[Ss]he) (?:joined|served|led|was|held|has)\b|^(?:Prior|Before) .{0,60} M[rs]\. "
)
_CLAUSE_BREAK = re.compile(r";|,? (?:and|but|while|as well as) |, ")
_OTHERS_CLAUSE = re.compile(r", and [A-Z]\w+ [a-z]+ed\b")
_ORDINAL = re.compile(r"\b(?:second|third|fourth)\b")


class RulesBackend:
    def __init__(self, taxonomy: Taxonomy, gazetteer: Gazetteer) -> None:
        self._taxonomy = taxonomy
        self._gazetteer = gazetteer

    def extract(self, window: Window) -> list[Claim]:
        """One claim for each project in the window. Its quote runs to the last sentence that speaks of it."""
        text = plain(window.text)
        if text.startswith("|") and max(cell.count(" ") for cell in text.split("|")) < 12:
            return []  # a table's row, whose meaning is in column headings that the rules do not read
        readings = (self._read(text, window, rules) for rules in (self._phrasings, self._milestones, self._evidence))
        return next(filter(None, readings), [])

    def _read(self, text: str, window: Window, rules: Callable[[Sentence], Iterable[Sighting]]) -> list[Claim]:
        claims: list[tuple[Claim, int]] = []  # each with the start of its quote
        topic: tuple[Claim, int] | None = None
        for start, end in sentences(text):
            sentence = Sentence(text[start:end], window.filer, self._gazetteer, text)
            found = [] if _BIOGRAPHY.search(sentence.text) else list(self._claims(sentence, rules(sentence)))
            named = [claim for claim in found if claim.name or claim.location or claim.partners]
            if topic and not named and _REFERS_BACK.search(sentence.text):
                kind = topic[0].project_type
                more = Claim(sentence.text, kind, _later_status(sentence.text, kind))
                self._add_details(more, sentence.text, sentence)
                _absorb(topic[0], more, text[topic[1] : end])
                continue
            found = named or [claim for claim in found if self._identify(claim, window, sentence)]
            for claim in found:
                earlier = next((each for each in claims if _is_same(each[0], claim, window.filer)), None)
                if earlier:
                    _absorb(earlier[0], claim, text[earlier[1] : end])
                else:
                    claims.append((claim, start))
                topic = (earlier or claims[-1]) if len(found) == 1 else None
        return [claim for claim, _ in claims]

    def _claims(self, sentence: Sentence, seen: Iterable[Sighting]) -> Iterator[Claim]:
        sightings, text = self._sightings(sentence, seen), sentence.text
        for sighting, (start, end) in zip(sightings, _clauses(text, sightings), strict=True):
            kind, core = sighting.project_type, text[sighting.start : sighting.end]
            status = read_status(text[max(start, sighting.start - REACH) : min(end, sighting.end + REACH)], kind, core)
            if status == "unknown" and kind == "transaction":
                status = read_status(text[sighting.start : end], kind, core)
            if status == "unknown":  # the items of a list share the verb that opens it
                first = sightings[0]
                opening = text[max(first.start - REACH, 0) : first.end]
                status = read_status(opening, kind, text[first.start : first.end])
                if status == "unknown" and re.match(r"(?:We|The Company) continues? to ", text):
                    status = "in_progress" if kind != "transaction" else status
            if sighting.status != "unknown" and status not in ("cancelled", "delayed"):
                status = sighting.status
            claim = Claim(text, kind, status, sighting.name, sighting.subject, sighting.location)
            claim.partners = sighting.partners
            self._add_details(claim, text[start:end], sentence)
            yield claim

    def _phrasings(self, sentence: Sentence) -> Iterable[Sighting]:
        return (
            *programs.find_systems(sentence, self._taxonomy),
            *programs.find_cleanups(sentence),
            *find_deals(sentence),
            *find_sites(sentence, self._taxonomy),
            *programs.find_restructurings(sentence),
            *programs.find_named_projects(sentence),
            *programs.find_bare_sites(sentence),
            *programs.find_products(sentence),
        )

    def _milestones(self, sentence: Sentence) -> Iterable[Sighting]:
        return find_milestones(sentence, self._taxonomy)

    def _evidence(self, sentence: Sentence) -> Iterable[Sighting]:
        return find_by_evidence(sentence, self._taxonomy)

    def _sightings(self, sentence: Sentence, seen: Iterable[Sighting]) -> list[Sighting]:
        """What the rules see, from left to right. Where two see the same words, the earlier rule wins."""
        kept: list[Sighting] = []
        for sighting in seen:
            overlapping = [other for other in kept if sighting.start < other.end and other.start < sighting.end]
            if sighting.project_type in self._taxonomy.types and not overlapping and not sentence.is_anothers(sighting):
                kept.append(sighting)
            for other in overlapping:
                other.location = other.location or sighting.location
                if other.project_type != "transaction":
                    other.name = other.name or sighting.name
        named = [sighting for sighting in kept if sighting.name or sighting.location or sighting.partners]
        return sorted(named or kept[:1], key=lambda sighting: sighting.start)

    def _add_details(self, claim: Claim, text: str, sentence: Sentence) -> None:
        add_details(claim, text, sentence)
        claim.technologies = tuple(text[start:end] for start, end, _ in self._taxonomy.technology_names.find(text))

    def _identify(self, claim: Claim, window: Window, sentence: Sentence) -> bool:
        """A site with no name or place is still a project if it has a price, a size, or a heading that names it.

        So is "construction of our ethanol plant", whose filer has only one.
        """
        heading, subject = window.heading or "", claim.subject or ""
        is_site = self._taxonomy.assets.label(heading) or heading.endswith(("Project", "Expansion"))
        if is_site and len(heading) < 60 and not heading.endswith("s") and distinctive_words(heading, window.filer):
            claim.name = heading
        is_the_one = subject and re.search(_THE_ONE + re.escape(subject), sentence.text)
        if is_the_one and subject in ("Facility", "Plant"):  # a defined term
            claim.name = claim.name or subject
        return bool(claim.name or claim.total_cost or claim.capacity or (is_the_one and " " in subject))


def _later_status(text: str, project_type: str) -> str:
    """In a sentence that goes on about a project, "we sold the business" or "the plant was closed" ends it."""
    ending = re.search(r"\b(?:[Ww]e|Company) (?:sold|closed|acquired) (?:the|it)\b|\bwas (?:sold|closed)\b", text)
    return read_status(text, project_type, ending[0] if ending and project_type in ("transaction", "closure") else "")


def _is_same(one: Claim, other: Claim, filer: str) -> bool:
    """Whether two claims from one paragraph are of one project."""
    if one.project_type == other.project_type == "transaction" and one.name and other.name:
        short, long = sorted((distinctive_words(claim.name or "", filer) for claim in (one, other)), key=len)
        is_same_target = one.name == other.name or (short and long[: len(short)] == short)
        kinds = {deal_kind(claim.subject or "") for claim in (one, other)}
        return bool(is_same_target) and not {"acquisition", "sale"} <= kinds
    return _identity(one) == _identity(other)


def _identity(claim: Claim) -> object:
    town = claim.location and claim.location.partition(",")[0]
    purpose = None if claim.name else frozenset(distinctive_words(claim.subject or ""))
    ordinals = _ORDINAL.findall(claim.subject or "")
    return claim.project_type, claim.name, town, purpose, ordinals, None if claim.name or town else claim.partners


def _absorb(claim: Claim, later: Claim, quote: str) -> None:
    claim.quote = quote
    claim.status = max(claim.status, later.status, key=RANKS.__getitem__)
    claim.partners = tuple(dict.fromkeys(claim.partners + later.partners))
    claim.technologies = tuple(dict.fromkeys(claim.technologies + later.technologies))
    for field in ("total_cost", "spent_to_date", "capacity", "start", "completion"):
        setattr(claim, field, getattr(claim, field) or getattr(later, field))
    if later.status in ("delayed", "completed") and later.completion:  # news outranks the plan that it follows
        claim.completion = later.completion


def _clauses(text: str, sightings: list[Sighting]) -> list[tuple[int, int]]:
    """Cuts a sentence between its projects, so that each gets its own status, amount and date."""
    if not sightings:
        return []
    cuts = []
    for first, second in pairwise(sightings):
        breaks = list(_CLAUSE_BREAK.finditer(text, first.end, second.start))
        joining = [mark for mark in breaks if mark[0] != ", "] or breaks
        cuts.append(joining[-1].start() if joining else second.start)
    others = _OTHERS_CLAUSE.search(text, sightings[-1].end)
    return list(pairwise([0, *cuts, others.start() if others else len(text)]))
