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

_REFERS_BACK = re.compile(
    r"(?i)\b(?:the|this|that) (?:new |proposed |total |estimated |expected |aggregate )*(?:project|facility|plant|site"
    r"|mine|line|center|factory|mill|farm|pipeline|campus|building|transaction|acquisition|merger|sale|deal|plan|program"
    r"|expansion|closure|system|implementation|purchase price|consideration|cost|investment|work)\b"
    r"|^(?:\w+, )?(?:it|construction|production|completion|commercial operations?|operations|total)\b"
    r"|\b(?:to date|(?:began|begin|start|started|commenced?|completed?) construction|now expects?)\b"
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
            sentence = Sentence(text[start:end], window.filer, self._gazetteer)
            found = list(self._claims(sentence))
            named = [claim for claim in found if claim.name or claim.location or claim.partners]
            if topic and not named and _REFERS_BACK.search(sentence.text):
                self._continue(topic, sentence)
                topic.quote = text[topic_start:end]
                continue
            found = named or [claim for claim in found if self._identify(claim, window)]
            claims += found
            if found:
                topic, topic_start = found[0] if len(found) == 1 else None, start
        return claims

    def _claims(self, sentence: Sentence) -> Iterator[Claim]:
        sightings = self._sightings(sentence)
        for sighting, (start, end) in zip(sightings, _clauses(sentence.text, sightings), strict=True):
            clause = sentence.text[start:end]
            status = read_status(clause, sighting.project_type)
            if status == "unknown" and len(sightings) > 1:  # a list shares the verb that opens it
                status = read_status(sentence.text[: sightings[0].end], sighting.project_type)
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

    def _identify(self, claim: Claim, window: Window) -> bool:
        """A site with no name or place is still a project if it has a price, or a heading that names such a site."""
        heading = window.heading or ""
        is_site = self._taxonomy.assets.label(heading) or heading.endswith(("Project", "Expansion"))
        if is_site and len(heading) < 60 and not heading.endswith("s") and distinctive_words(heading, window.filer):
            claim.name = heading
        return bool(claim.name or claim.total_cost)


def _clauses(text: str, sightings: list[Sighting]) -> list[tuple[int, int]]:
    """Cuts a sentence between its projects, so that each gets its own status, amount and date."""
    cuts = []
    for first, second in pairwise(sightings):
        breaks = list(_CLAUSE_BREAK.finditer(text, first.end, second.start))
        joining = [mark for mark in breaks if mark[0] != ", "] or breaks
        cuts.append(joining[-1].start() if joining else second.start)
    return list(pairwise([0, *cuts, len(text)])) if sightings else []
