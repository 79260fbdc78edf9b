"""Runs the rules over a window's sentences, and gives each project what later sentences add about it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from spid.names import distinctive_words
from spid.places import Gazetteer
from spid.records import Claim, Window
from spid.rules import programs
from spid.rules.deals import find_deals
from spid.rules.details import add_details
from spid.rules.sentence import Sentence, Sighting
from spid.rules.sites import find_sites
from spid.rules.status import RANKS, read_status
from spid.taxonomy import Taxonomy
from spid.text import plain, sentences

RULES_VERSION = 1
REACH = 110  # characters on each side of a project within which a word can tell its status

_REFERS_BACK = re.compile(
    r"(?i)\b(?:the|this|that) (?:new |proposed |total |estimated |expected |aggregate )*(?:project|facility|plant|site"
    r"|mine|line|center|factory|mill|farm|pipeline|campus|building|transaction|acquisition|merger|sale|deal|plan|program"
    r"|expansion|closure|system|implementation|purchase price|consideration|cost|investment|work)\b"
    r"|^(?:\w+, )?(?:it|construction|production|completion|commercial operations?|operations|total|the in-service)\b"
    r"|\b(?:to date|(?:began|begin|start|started|commenced?|completed?) construction|now expects?|expects? to incur|expects? it)\b"
)
_THE_ONE = r"(?i)(?:construct\w*(?: of)?|build(?:ing)?(?: out)?|build-?out of|clos(?:e|ed|ure of)) (?:our|its|the|an? (?=new)) ?"
_OFF_TOPIC = re.compile(
    r"\b(?:M[rs]\. \w+|[Hh]e|[Ss]he) (?:joined|served|led|was|held|has)\b|^Prior to .{0,60} M[rs]\. |WHEREAS"
)
_CLAUSE_BREAK = re.compile(r";|,? (?:and|but|while|as well as) |, ")


class RulesBackend:
    def __init__(self, taxonomy: Taxonomy, gazetteer: Gazetteer) -> None:
        self._taxonomy = taxonomy
        self._gazetteer = gazetteer

    def extract(self, window: Window) -> list[Claim]:
        text = plain(window.text)
        if text.startswith("|") and max(cell.count(" ") for cell in text.split("|")) < 12:
            return []  # a table's row, whose meaning is in column headings that the rules do not read
        claims: list[Claim] = []
        topic: Claim | None = None
        topic_start = 0
        for start, end in sentences(text):
            sentence = Sentence(text[start:end], window.filer, self._gazetteer, text)
            found = [] if _OFF_TOPIC.search(sentence.text) else list(self._claims(sentence))
            named = [claim for claim in found if claim.name or claim.location or claim.partners]
            is_same = bool(topic and named) and all(_key(claim) == _key(topic) for claim in named)
            if topic and (is_same or (not named and _REFERS_BACK.search(sentence.text))):
                self._continue(topic, sentence)
                topic.quote = text[topic_start:end]
                continue
            found = named or [claim for claim in found if self._identify(claim, window, sentence)]
            claims += found
            if found:
                topic, topic_start = found[0] if len(found) == 1 else None, start
        return claims

    def _claims(self, sentence: Sentence) -> Iterator[Claim]:
        sightings = self._sightings(sentence)
        for sighting, (start, end) in zip(sightings, _clauses(sentence.text, sightings), strict=True):
            clause = sentence.text[start:end]
            near = sentence.text[max(start, sighting.start - REACH) : min(end, sighting.end + REACH)]
            status = read_status(near, sighting.project_type, sentence.text[sighting.start : sighting.end])
            if status == "unknown" and len(sightings) > 1:  # a list shares the verb that opens it
                opening = sentence.text[max(sightings[0].start - REACH, 0) : sightings[0].end]
                status = read_status(opening, sighting.project_type)
            if sighting.status != "unknown" and status not in ("cancelled", "delayed"):
                status = sighting.status
            claim = Claim(
                sentence.text, sighting.project_type, status, sighting.name, sighting.subject, sighting.location
            )
            claim.partners = sighting.partners
            self._add(claim, clause, sentence)
            yield claim

    def _sightings(self, sentence: Sentence) -> list[Sighting]:
        """What the rules see, from left to right. Where two see the same words, the earlier rule here wins."""
        kept: list[Sighting] = []
        for sighting in (
            *programs.find_systems(sentence, self._taxonomy),
            *programs.find_cleanups(sentence),
            *find_deals(sentence),
            *find_sites(sentence, self._taxonomy),
            *programs.find_restructurings(sentence),
            *programs.find_named_projects(sentence),
            *programs.find_products(sentence),
        ):
            overlapping = [other for other in kept if sighting.start < other.end and other.start < sighting.end]
            if sighting.project_type in self._taxonomy.types and not overlapping:
                kept.append(sighting)
            for other in overlapping:
                if other.project_type != "transaction":
                    other.name, other.location = other.name or sighting.name, other.location or sighting.location
        named = [sighting for sighting in kept if sighting.name or sighting.location or sighting.partners]
        return sorted(named or kept[:1], key=lambda sighting: sighting.start)

    def _continue(self, claim: Claim, sentence: Sentence) -> None:
        claim.status = max(claim.status, read_status(sentence.text, claim.project_type), key=RANKS.__getitem__)
        self._add(claim, sentence.text, sentence)

    def _add(self, claim: Claim, text: str, sentence: Sentence) -> None:
        add_details(claim, text, sentence)
        found = (text[start:end] for start, end, _ in self._taxonomy.technology_names.find(text))
        claim.technologies = tuple(dict.fromkeys((*claim.technologies, *found)))

    def _identify(self, claim: Claim, window: Window, sentence: Sentence) -> bool:
        """A site with no name or place is still a project if it has a price, a size, or a heading that names it.

        So is "construction of our ethanol plant", whose filer has only one.
        """
        heading = window.heading or ""
        is_site = self._taxonomy.assets.label(heading) or heading.endswith(("Project", "Expansion"))
        if is_site and len(heading) < 60 and not heading.endswith("s") and distinctive_words(heading, window.filer):
            claim.name = heading
        subject = claim.subject or ""
        is_the_one = subject and re.search(_THE_ONE + re.escape(subject), sentence.text)
        if is_the_one and subject in ("Facility", "Plant"):  # a defined term
            claim.name = claim.name or subject
        return bool(claim.name or claim.total_cost or claim.capacity or (is_the_one and " " in subject))


def _key(claim: Claim | None) -> object:
    return claim and (claim.project_type, claim.name, claim.location)


def _clauses(text: str, sightings: list[Sighting]) -> list[tuple[int, int]]:
    """Cuts a sentence between its projects, so that each gets its own status, amount and date."""
    cuts = []
    for first, second in pairwise(sightings):
        breaks = list(_CLAUSE_BREAK.finditer(text, first.end, second.start))
        joining = [mark for mark in breaks if mark[0] != ", "] or breaks
        cuts.append(joining[-1].start() if joining else second.start)
    return list(pairwise([0, *cuts, len(text)])) if sightings else []
