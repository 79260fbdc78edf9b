"""The rule for a sentence that fits no phrasing.

Filers word a project in endless ways, but its milestones in few: ground is broken, a unit enters service, a line is
idled. A sentence that states one as fact is about the site, town or name that stands nearest to it.
"""

import re
from collections.abc import Iterator

from spid.names import LEGAL_FORMS, find_names, trim_name
from spid.phrases import KeywordPatterns
from spid.quantities import CAPACITY
from spid.rules.nouns import Noun, find_nouns, name_of
from spid.rules.programs import hinted_type
from spid.rules.sentence import RuleMatch, Sentence
from spid.rules.verbs import ACTIONS, is_interruption
from spid.text import verb_forms, word_set, words_of

_REACH = 80  # characters between a milestone and what it is about
_AN_OBJECT = r"(?=(?:,? (?:own|and|operate))* (?:an?|the|our|its|two|three|new|(?-i:[A-Z\d])\w*)\b)"

_CLEANING = KeywordPatterns(
    verb_forms("remediate excavate reclaim dredge") | word_set("remediation remedial reclamation cleanup"),
    {
        "clean cleaning": "clean(?:ing)?[ -]up",
        "capture control controls reduction wastewater recovery scrubber scrubbers": (
            r"(?:install|add|build|construct|spend)\w* [^.]{0,50}?(?:carbon capture|wastewater treatment|scrubbers?"
            r"|(?:emissions?|pollution|catalytic) (?:controls?|reduction)|(?:gas|vapor) recovery)"
        ),
    },
)
_CLOSING = KeywordPatterns(
    verb_forms("mothball shutter decommission")
    | word_set("curtail curtailed curtailing idled idling shutdown closure demolition"),
    {
        "curtailment": "curtailment (?:of|at)",
        "close shut idle retire retired consolidated": (
            rf"(?:to|will|permanently) (?:close|shut down|idle|retire){_AN_OBJECT}"
            r"|(?:be|was|were) (?:retired|consolidated)"
        ),
        "permanently": "permanently (?:closed|shut)",
        "consolidate consolidating closing": "(?:consolidat(?:e|ing)|closing)(?= (?:our|its) )",
        "stop stopped halt halted cease ceased end ended": (
            r"(?:stop|stopped|halt|halted|ceased?|end|ended) (?:\w+ )?(?:production|operations|manufacturing)"
            r"|production(?= at .{0,60}\b(?:ceased|will (?:end|cease))\b)|ceased(?= at )"
        ),
        "maintenance": "care and maintenance",
    },
)
_BUILDING = KeywordPatterns(
    verb_forms("redevelop renovate repower retool modernize relocate remodel")
    | word_set("""
        constructing commissioning commissioned groundbreaking greenfield redevelopment renovation
        modernization relocation sanctioned energized installing
    """),
    {
        "construction": r"construction(?!,| and| in progress| industr| equipment| materials| market| loans?| site)",
        "constructed built redeveloped": "being (?:built|constructed|redeveloped)",
        "build building construct adding": r"(?:are|is|began|to|will|and|develop,) (?:build(?:ing)?|construct|adding)"
        + _AN_OBJECT,
        "develop development": r"develop(?:ment of)?(?= an? \d)",  # a thing that is told by its size
        "ground": r"br(?:oke|eak|oken) ground",
        "expansion upgrade": r"(?:expansion|upgrade)(?= (?:of|at) (?:the|our|its|an?) )",
        "capacity": r"(?:increase|expand|double) (?:the )?capacity (?:of|at)",
        "invest investing spend investment": (
            r"(?:to|will|are|is|has|have) (?:invest(?:ing|ed)?|spend)(?= [^$]{0,20}\$)|[mb]illion investment"
        ),
        "cost": r"(?:estimated|total|at a) cost",
        "selected chose": r"(?:selected|chose)(?= [^.]{0,50} (?:site|location) for)",
        "decision funding feasibility": r"final investment decision|full funding|feasibility study",
        "oil gas ore": "first (?:oil|gas|ore)(?= from| at)",
        "service": r"(?:placed|put|be|enter(?:ed)?) (?:\S+ ){0,6}?(?:in|into) service|in-service date",
        "completion commercial": r"(?:substantial|mechanical) completion|commercial (?:operations?|production)",
        "start startup": r"start[- ]?up of|start of production",
        "open operational completed finished": (
            r"(?:expect(?:ed|s)?|scheduled|slated|on track) to (?:open|be (?:\w+ )?(?:operational|completed|finished))"
        ),
        "schedule budget": r"(?:on|behind|ahead of) (?:schedule|budget)",
    },
)
_NOT_WORKS = re.compile(
    r"(?i)\b(?:acquisitions?|merger|transaction|sale|offering|separation|spin-off|repurchases?|audit|loans?|customers?"
    r"|revenues?|leasehold|services|expenses)\b"
)
# Software is built and expanded too, so a name with no noun is a site only with these words, a size or a town.
_PHYSICAL = re.compile(
    r"(?i)construct|ground|redevelop|renovat|remodel|repower|retool|commission|sanction|in.service|first |funding"
    r"|investment decision|substantial|commercial|production|curtail|idl|mothball|shutdown|closure|retire|dredg|reclam"
)
_TO_AN_OBJECT = re.compile(
    r" (?:(?:(?:an?|the|its|our|capacity|work)\b[a-z ]{0,30} )?(?:of|on|at|for|from) )?"
    r"(?:(?:the|our|its) )?(?:new |former )?"
)
_FROM_A_SUBJECT = re.compile(
    r"(?:, [^,]{5,80},)? (?:(?:is|are|was|were|will|has|have|remains|\w+ed) (?:(?!an? |the )\w+ ){0,3})"
)
_NOT_A_NAME = re.compile(r"^[a-z]?[A-Z]+s?$|(?:ish|ian|ese|ean)$")  # "EPA", "Chinese"
_WATER = re.compile(r"\b(?:[A-Z][a-z]+ ){1,3}(?:River|Harbor|Creek|Bay)\b")
_ORGANIZATION_WORDS = LEGAL_FORMS | word_set("""
    act agency agreement authority bank board commission council court department government ministry order
    permit rule university
""")


def find_milestones(sentence: Sentence) -> Iterator[RuleMatch]:
    for kind, wordings in (("environmental", _CLEANING), ("closure", _CLOSING), (None, _BUILDING)):
        for milestone in wordings.find(sentence.text, sentence.words):
            if _is_stated(kind, milestone, sentence) and (hit := _site_of(kind, milestone, sentence)):
                yield hit
                return
    if not sentence.words.isdisjoint(("dredged", "dredging")) and (water := _WATER.search(sentence.text)):
        yield RuleMatch(*water.span(), "environmental", water[0])


def _is_stated(kind: str | None, milestone: re.Match[str], sentence: Sentence) -> bool:
    text, (start, end) = sentence.text, milestone.span()
    if sentence.is_hypothetical(start) or (start > 0 and text[start].isupper()):
        return False
    if kind == "closure":
        return not is_interruption(text, start, end)
    return not _NOT_WORKS.search(text, max(start - _REACH, 0), end + _REACH)


def _site_of(kind: str | None, milestone: re.Match[str], sentence: Sentence) -> RuleMatch | None:
    text = sentence.text
    nouns = [noun for noun in find_nouns(sentence) if _gap(milestone, noun.lead, noun.reach) < _REACH]
    nouns.sort(key=lambda noun: _gap(milestone, noun.lead, noun.reach))
    noun = _whole_site(nouns, sentence) if nouns else None
    if noun and not _is_one_site(noun):  # "idling the Korvath and Ulmsby smelters"
        is_ours = text.startswith(("our ", "its "), noun.lead)  # "our Korvath operations"
        name = name_of(noun, sentence)[0] if noun.is_vague and is_ours else _bare_name(milestone, sentence)
        return RuleMatch(*milestone.span(), kind, name) if name and kind == "closure" else None
    name, location = name_of(noun, sentence) if noun else (None, None)

    is_sized = "$" in text or bool(CAPACITY.search(text))
    is_placed = any(each.place.town and each.place.region for each in sentence.places)
    is_physical = (is_sized and "at" in sentence.words) or is_placed or bool(_PHYSICAL.search(milestone[0]))
    place = noun.place if noun else None
    if not (name or place) and is_physical:
        name = _bare_name(milestone, sentence)
    if not (place or (noun and name)) and (noun or is_physical):
        towns = (each for each in sentence.places if each.place.town and _gap(milestone, each.start, each.end) < _REACH)
        place = next(towns, None)
    if place and (place.place.town or not location):
        location = sentence.location(place)
    if not (name or location or (noun and "$" in text and sentence.is_ours)):
        return None
    subject = text[noun.start : noun.end] if noun else None
    return RuleMatch(*milestone.span(), kind or _type_of_works(sentence, name, noun), name, subject, location)


def _whole_site(nouns: list[Noun], sentence: Sentence) -> Noun:
    """The nearest or, if that has no name or place, the site that it is part of: "a line at the Korvath plant"."""
    nearest = nouns[0]
    later = (noun for noun in nouns if noun.lead > nearest.lead)
    wholes = (nearest, *(noun for noun in later if sentence.text.endswith((" at ", " of "), 0, noun.lead)))
    return next((noun for noun in wholes if noun.place or name_of(noun, sentence)[0]), nearest)


def _gap(milestone: re.Match[str], start: int, end: int) -> int:
    return max(start - milestone.end(), milestone.start() - end, 0)


def _is_one_site(noun: Noun) -> bool:
    is_in_town = bool(noun.place and noun.place.place.town)
    return not noun.is_vague and (is_in_town or not noun.is_plural)


def _type_of_works(sentence: Sentence, name: str | None, noun: Noun | None) -> str:
    text = sentence.text
    if noun and noun.project_type != "new_facility":
        return noun.project_type
    if not noun and (hinted := hinted_type(name or "", text)):
        return hinted
    is_at_ours = noun and "new" not in sentence.words and text.endswith(("at ", "illion in ", "ment in "), 0, noun.lead)
    is_enlarged = any(action.lastgroup == "expansion" for action in ACTIONS.finditer(text))
    return "facility_expansion" if is_at_ours or is_enlarged else "new_facility"


def _bare_name(milestone: re.Match[str], sentence: Sentence) -> str | None:
    """The milestone's object or subject, unless that is a place, a party or a regulator."""
    text = sentence.text
    for match in find_names(text, sentence.filer):
        name = trim_name(match[0])
        start = match.end() - len(name)
        is_object = _TO_AN_OBJECT.fullmatch(text, milestone.end(), start)
        is_subject = match.start() == 0 and _FROM_A_SUBJECT.fullmatch(text, match.end(), milestone.start())
        is_plain_word = " " not in name and (start == 0 or _NOT_A_NAME.search(name))
        if not (is_object or is_subject) or is_plain_word or not sentence.identifies(name):
            continue
        is_party = text.startswith(("'s", "’s"), match.end()) or _ORGANIZATION_WORDS.intersection(words_of(name))
        if not is_party and not any(place.start <= start and match.end() <= place.end for place in sentence.places):
            return name
    return None
