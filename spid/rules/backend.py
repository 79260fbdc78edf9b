"""Runs the rules over a window's sentences, and gives each project what later sentences add about it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from spid.names import FUNCTION_WORDS, deal_kind, distinctive_words
from spid.places import Gazetteer
from spid.records import Claim, Window
from spid.rules import programs
from spid.rules.deals import find_deals
from spid.rules.details import add_details
from spid.rules.land_deals import find_land_deals
from spid.rules.milestones import find_milestones
from spid.rules.products import find_product_in_row, find_products
from spid.rules.sentence import RuleMatch, Sentence
from spid.rules.sites import find_sites
from spid.rules.status import RANKS, presumed_status, read_status
from spid.taxonomy import Taxonomy
from spid.text import sentences, strip_markdown, words_of

RULES_VERSION = 5  # raise it when the rules change, and every filing is extracted again
REACH = 110  # characters on each side of a project within which a word tells its status

_THE = r"(?i)\b(?:the|this|that) (?:(?:new|proposed|total|estimated|expected|aggregate|second|third) )*"
_OF_THE_DEAL = re.compile(
    rf"{_THE}(?:transaction|acquisition|merger|sale|deal|disposition|divestiture|purchase price|consideration)"
    r"\b(?! of (?:our|its|(?-i:[A-Z])))|^(?:it|total consideration|(?:final )?net proceeds)\b"
    r"|\b(?:sold|acquired) the business\b"
)
_ANOTHER_DEAL = re.compile(r"\bto (?:sell|acquire|divest) (?:our |its |the )?[A-Z]")
_OF_THE_WORK = re.compile(
    rf"{_THE}(?:project|facility|plant|site|mine|line|center|factory|mill|farm|pipeline|campus|building|plan|program"
    r"|expansion|closure|shutdown|system|implementation|cost|work|operations|action)\b"
    r"|^(?:\w+, )?(?:its?|this was|construction|production|completion|commercial operations?|operations|total"
    r"|the in-service)\b"
    r"|\b(?:to date|(?:began|begin|start|started|commenced?|completed?) construction|now expects?|expects? to incur"
    r"|expects? (?:it|production)|its total cost)\b"
)
_BUILDS_OR_CLOSES = (
    r"(?i)(?:construct\w*(?: of)?|build(?:ing)?(?: out)?|build-?out of|clos(?:e|ed|ure of)) "
    r"(?:our|its|the|an?|approximately|about) "
)
# Careers and the filer's founding are told with deals and openings that are no projects of today.
_HISTORY = re.compile(
    r"(?:M[rs]\. \w+|\b[Hh]e|[Ss]he) (?:joined|served|led|was|held|has)\b|^(?:Prior|Before) .* M[rs]\. "
)
_HISTORY_CUES = frozenset(("mr", "ms", "he", "she"))
_CLAUSE_BREAK = re.compile(r";|,? (?:and|but|while|as well as) |, ")
_OTHERS_CLAUSE = re.compile(r", and [A-Z]\w+ [a-z]+ed\b|; (?![^(]*\))|, \(\d\) ")
_ORDINAL = re.compile(r"\b(?:second|third|fourth)\b")
_ANOTHER = re.compile(r"\b(?:an(?:other)? (?:additional|new)|another|a (?:second|third|fourth))\b")
# Where two see the same words, the earlier wins.
_PHRASINGS = (
    programs.find_systems,
    find_deals,
    find_sites,
    programs.find_restructurings,
    programs.find_named_projects,
    programs.find_bare_expansions,
    programs.find_withdrawals,
    find_products,
)


@dataclass(slots=True)
class _Topic:
    """A project that later sentences may add to."""

    claim: Claim
    start: int  # of its quote


class RulesBackend:
    def __init__(self, taxonomy: Taxonomy, gazetteer: Gazetteer) -> None:
        self._taxonomy = taxonomy
        self._gazetteer = gazetteer

    def extract(self, window: Window) -> list[Claim]:
        """One claim for each project in the window. Its quote runs to the last sentence that speaks of it."""
        text = strip_markdown(window.text)
        if text.startswith("|") and max(cell.count(" ") for cell in text.split("|")) < 12:
            row = Sentence(text, window.filer, self._gazetteer, self._taxonomy, text)
            return list(_claims(row, find_product_in_row(row)))
        topics: list[_Topic] = []
        latest: list[_Topic] = []  # those of the last sentence that had any
        for start, end in sentences(text):
            sentence = Sentence(text[start:end], window.filer, self._gazetteer, self._taxonomy, text)
            if _is_history(sentence):
                continue
            claims = list(_claims(sentence, (seen for rule in _PHRASINGS for seen in rule(sentence))))
            if topic := _topic_referred_to(sentence, claims, latest):
                _merge_into(topic.claim, _follow_up_claim(sentence, topic.claim), text[topic.start : end])
                continue
            if not any(map(_is_named, claims)):
                seen = [*find_milestones(sentence)] or find_land_deals(sentence)
                claims = list(_claims(sentence, seen)) or claims
            if claims := [claim for claim in claims if _identify(claim, sentence, window.heading, latest)]:
                latest = []
            for claim in claims:
                topic = next((each for each in topics if _is_same(each.claim, claim, window.filer)), None)
                if topic:
                    _merge_into(topic.claim, claim, text[topic.start : end])
                else:
                    topics.append(topic := _Topic(claim, start))
                latest.append(topic)
        return [topic.claim for topic in topics]


def _is_history(sentence: Sentence) -> bool:
    is_a_career = not _HISTORY_CUES.isdisjoint(sentence.words) and _HISTORY.search(sentence.text)
    return bool(is_a_career or "was founded" in sentence.text)


def _claims(sentence: Sentence, seen: Iterable[RuleMatch]) -> Iterator[Claim]:
    hits, text = _distinct(sentence, seen), sentence.text
    for hit, (start, end) in zip(hits, _clauses(text, hits), strict=True):
        status = _status(sentence, hit, hits[0], start, end)
        claim = Claim(text, hit.project_type, status, hit.name, hit.subject, hit.location, partners=hit.partners)
        add_details(claim, text[start:end], sentence)
        yield claim


def _status(sentence: Sentence, hit: RuleMatch, first: RuleMatch, start: int, end: int) -> str:
    """From the words near the project within its clause, which runs from `start` to `end`."""
    text, kind, core = sentence.text, hit.project_type, sentence.text[hit.start : hit.end]
    status = read_status(text[max(start, hit.start - REACH) : min(end, hit.end + REACH)], kind, core)
    if status == "unknown" and kind == "transaction":
        status = read_status(text[hit.start : end], kind, core)
    if status == "unknown":  # the items of a list share the verb that opens it
        status = read_status(text[max(first.start - REACH, 0) : first.end], kind, text[first.start : first.end])
    if status == "unknown":
        status = presumed_status(text[max(first.start - REACH, 0) : hit.end + REACH], kind, sentence.context)
    continues = text.startswith(("We continue to ", "The Company continues to "))
    if status == "unknown" and kind != "transaction" and continues:
        status = "in_progress"
    return status if hit.status == "unknown" or status in ("cancelled", "delayed") else hit.status


def _distinct(sentence: Sentence, seen: Iterable[RuleMatch]) -> list[RuleMatch]:
    """One for each stretch of words, from left to right."""
    kept: list[RuleMatch] = []
    for hit in seen:
        overlapping = [other for other in kept if hit.start < other.end and other.start < hit.end]
        if not overlapping and hit.project_type in sentence.taxonomy.types and not sentence.is_other_companys(hit):
            kept.append(hit)
        for other in overlapping:
            other.location = other.location or hit.location
            if other.project_type != "transaction":
                other.name = other.name or hit.name
    named = [hit for hit in kept if _is_named(hit)]
    return sorted(named or kept[:1], key=lambda hit: hit.start)


def _is_named(project: Claim | RuleMatch) -> bool:
    return bool(project.name or project.location or project.partners)


def _topic_referred_to(sentence: Sentence, claims: list[Claim], latest: list[_Topic]) -> _Topic | None:
    """The project that a sentence refers back to. Of several, "the new engine plant" picks the one with an engine."""
    if not latest or any(map(_is_named, claims)) or _ANOTHER.search(sentence.text):
        return None
    if len(latest) == 1 and _refers_back_to(latest[0].claim, sentence):
        return latest[0]
    if not (claims and f"the {claims[0].subject}" in sentence.text):
        return None
    purpose = set(distinctive_words(claims[0].subject or ""))
    return next((each for each in latest if purpose.intersection(words_of(each.claim.subject or ""))), None)


def _refers_back_to(claim: Claim, sentence: Sentence) -> bool:
    text = sentence.text
    if claim.project_type == "transaction":
        return bool(_OF_THE_DEAL.search(text)) and not _ANOTHER_DEAL.search(text)
    towns = (found.place.town for found in sentence.places if found.place.town)
    is_elsewhere = (claim.name or claim.location) and any(town not in claim.quote for town in towns)
    return bool(_OF_THE_WORK.search(text)) and not is_elsewhere


def _follow_up_claim(sentence: Sentence, topic: Claim) -> Claim:
    status = _later_status(sentence.text, topic.project_type)
    claim = Claim(sentence.text, topic.project_type, status, subject=topic.subject)
    add_details(claim, sentence.text, sentence)
    return claim


def _identify(claim: Claim, sentence: Sentence, heading: str | None, latest: list[_Topic]) -> bool:
    """A site with no name or place is still a project if it has a price or a size, or if its context names it.

    So is "construction of our ethanol plant", whose filer has only one.
    """
    if _is_named(claim):
        return True
    if len(latest) == 1 and " at this " in sentence.text:
        claim.location = latest[0].claim.location
    if heading and _names_a_site(heading, sentence):
        claim.name = heading
    subject = claim.subject or ""
    is_acted_on = subject and re.search(_BUILDS_OR_CLOSES + re.escape(subject), sentence.text)
    if is_acted_on and subject in ("Facility", "Plant"):  # a defined term
        claim.name = claim.name or subject
    has_amount = claim.total_cost or claim.spent_to_date or claim.capacity
    is_measured = has_amount and (sentence.is_ours or not subject.endswith("s"))
    return bool(_is_named(claim) or is_measured or (is_acted_on and " " in subject))


def _names_a_site(heading: str, sentence: Sentence) -> bool:
    words = words_of(heading)
    is_title = 1 < len(words) <= 6 and FUNCTION_WORDS.isdisjoint(words) and not heading.endswith("s")
    is_site = is_title and (words[-1] in sentence.taxonomy.assets.last_words or words[-1] in ("project", "expansion"))
    return is_site and sentence.identifies(heading)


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
    is_in_its_area = not other.name and other.location and f", {other.location}" in (one.location or "")
    if is_in_its_area and one.project_type == other.project_type:
        return True  # "the Indiana plant", after "our plant in La Porte, Indiana"
    return _identity(one) == _identity(other)


def _identity(claim: Claim) -> object:
    town = claim.location and claim.location.partition(",")[0]
    purpose = None if claim.name else frozenset(distinctive_words(claim.subject or ""))
    ordinals = _ORDINAL.findall(claim.subject or "")
    return claim.project_type, claim.name, town, purpose, ordinals, None if claim.name or town else claim.partners


def _merge_into(claim: Claim, later: Claim, quote: str) -> None:
    claim.quote = quote
    claim.status = max(claim.status, later.status, key=RANKS.__getitem__)
    claim.partners = tuple(dict.fromkeys(claim.partners + later.partners))
    claim.technologies = tuple(dict.fromkeys(claim.technologies + later.technologies))
    for field in ("total_cost", "spent_to_date", "capacity", "start", "completion"):
        setattr(claim, field, getattr(claim, field) or getattr(later, field))
    if later.status in ("delayed", "completed") and later.completion:  # news outranks the plan that it follows
        claim.completion = later.completion


def _clauses(text: str, hits: list[RuleMatch]) -> list[tuple[int, int]]:
    """Cuts a sentence between its projects, so that each gets its own status, amount and date."""
    if not hits:
        return []
    cuts = []
    for first, second in pairwise(hits):
        breaks = list(_CLAUSE_BREAK.finditer(text, first.end, second.start))
        joining = [mark for mark in breaks if mark[0] != ", "] or breaks
        cuts.append(joining[-1].start() if joining else second.start)
    others = _OTHERS_CLAUSE.search(text, hits[-1].end)
    opening = max(text.rfind("; ", 0, hits[0].start), 0) if hits[0].project_type == "transaction" else 0
    return list(pairwise([opening, *cuts, others.start() if others else len(text)]))
