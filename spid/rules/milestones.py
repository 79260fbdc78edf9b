"""For a window in which no rule of phrasing saw anything.

Filers word a project in endless ways, but its milestones in few: ground is broken, a unit enters service, a patient is
dosed. A sentence that states one as fact is about the site, name or place that stands nearest to it.
"""

import re
from collections.abc import Iterator

from spid.names import DRUG, LEGAL_FORMS, find_names, trim_name
from spid.quantities import CAPACITY
from spid.rules.nouns import Noun, find_nouns, name_of
from spid.rules.programs import hinted_type
from spid.rules.sentence import Sentence, Sighting
from spid.rules.verbs import ACTIONS, is_interruption
from spid.taxonomy import Taxonomy
from spid.text import word_set, words_of

_REACH = 90  # characters between a milestone and what it is about

# What is done to something stands before it. The group `state` is said of something, and stands after it.
# "works" are of whatever type their site is.
_MILESTONES = {
    "environmental": (
        r"(?:remediation|remedial (?:action|work)|clean-?up|reclamation|excavation|decommissioning|demolition)"
        r"(?: \w+)? (?:of|at)|dredging of|remediating|excavating|reclaiming|cleaning up"
        r"|(?:install\w*|adding|build\w*|construct\w*|spend) [^.]{0,50}?"
        r"(?:carbon capture|emissions? (?:control|reduction)|wastewater treatment"
        r"|pollution control|(?:gas|vapor) recovery|catalytic reduction|scrubbers?)"
        r"|(?P<state>(?:remediation|clean-?up|reclamation) (?:project|work|was|is|began|will))"
    ),
    "product_development": (
        r"(?:phase (?:[123]|i{1,3})[ab]?|pivotal|clinical|registrational) (?:[\w/-]+ ){0,3}?(?:trials?|stud(?:y|ies))"
        r" (?:of|for|evaluating)|(?:marketing|regulatory|our|the) (?:application|submission) for(?= [a-z]+ )"
        r"|(?:flight|road|beta) testing of|(?:advancing|developing)(?= \S+ (?:for the treatment|to treat|in patients))"
        r"|(?:discontinued|stopped|halted|terminated) (?:\w+ ){0,4}?(?:development|trials?|stud(?:y|ies)) of"
        r"|(?P<state>(?:is|are|currently) (?:currently )?in (?:\w+ )?development)"
    ),
    "closure": (
        r"(?:(?:to|will|permanently) (?:close|shut down|idle|retire)|(?:closure|shutdown|idling|retirement) of"
        r"|closing(?= (?:our|its|\d))|consolidat(?:e|ed|ing)(?= (?:our|its) ))"
        r"(?=[^.;]{0,60}?\b(?:plants?|facilit|stores|restaurants|branches|units?\b|mills?|mines?|operations|fleets?))"
        r"|(?:stop|stopped|halt|halted|cease|ceased|end|ended) (?:\w+ )?(?:production|operations|manufacturing) at"
        r"|(?P<state>permanently (?:closed|shut|idled)|(?:on|in|into) care and maintenance)"
    ),
    "works": (
        r"(?:(?:start|started|begin|began|begun|commenced?|completed?|stop|stopped|halted|suspended?|resumed?) "
        r"(?:the )?construction|construction (?:work |activities )?|redevelopment|renovation|modernization) ?"
        r"(?:of|on|at)|(?:are|is|began|to|will|currently) (?:re)?(?:build(?:ing)?|construct(?:ing)?)(?! on| upon)"
        r"|redeveloping|renovating|repowering|retooling|br(?:oke|eak|oken) ground|groundbreaking (?:for|on|at)"
        r"|development (?:of|at)(?= (?:the|our|its) )"
        r"|(?:increase|expand|double) (?:the )?capacity (?:of|at)"
        r"|(?:permitting|engineering|early works) (?:for|at)|drill(?:ed|ing)? (?:\w+ ){1,2}(?:appraisal|exploration)"
        r"|final investment decision|full funding (?:for|of)|feasibility study|first (?:oil|gas|ore) (?:from|at)"
        r"|(?:plans? to|will|are|is|committed to|expects? to) (?:invest|spend)(?:ing)? [^$]{0,20}\$"
        r"|(?:selected|chose)(?= [^.]{0,50} (?:site|location) for)|build-to-suit|greenfield|work on (?:our|its)"
        r"|(?P<state>under (?:construction|development)|being (?:built|constructed|redeveloped)"
        r"|(?:placed|put|go|went|be|entered|enter) (?:in|into)?[ -]?service|in-service date|energized"
        r"|construction (?:is|was) (?:\S+ ){1,2}complete"
        r"|is under ?way"
        r"|(?:achieved?|reach(?:ed)?|beg[ai]n|commenced?|start(?:ed)?) (?:(?:commercial|substantial|mechanical|full"
        r"|initial|first) )?(?:operations?|completion|production)|(?:c[ao]me|brought|be) on-?(?:line|stream)"
        r"|(?:expected|scheduled|slated|projected|anticipated|on track) to (?:open|start up|be (?:\w+ )?(?:operational"
        r"|completed?|finished))|(?:remains?|is) on (?:schedule|budget|track(?! to))|certificate of occupancy)"
    ),
}
_PATTERNS = {kind: re.compile(rf"\b(?:{wording})\b", re.IGNORECASE) for kind, wording in _MILESTONES.items()}
_NOT_WORKS = re.compile(
    r"(?i)\b(?:acquisitions?|merger|transaction|sale|offering|separation|spin-off|repurchases?|restructuring|audit"
    r"|loans?|customers?|revenues?|leasehold)\b"
)
_ALSO_OF_IDEAS = re.compile(
    r"(?i)buil[dt]|\bdevelop|engineering|work on|complete|finished|on schedule|energized|under ?way"
)
_CODE_NAME = re.compile(rf"\b[A-Z]{{1,5}}-?\d{{2,}}[A-Z]?\b|\b[A-Z]{{2,4}}-[A-Z]{{2,4}}\d*\b|{DRUG}")
_TRIAL = re.compile(
    r"\bPhase (?:[123]|I{1,3})[ab]?\b[^.]{0,40}\b(?:trial|stud)|\b(?:submitted|filed) an? s?(?:NDA|BLA)"
)
_DRUG_NAME = re.compile(rf"\b(?!COVID|KEYNOTE)[A-Z]{{2,4}}-\d{{3,}}\b|(?i:{DRUG})")
_CHANGE = re.compile(
    r"\b(?:(?P<ending>idl(?:ed|ing)|mothball\w+|shutter\w+|ceased?|(?:be|was|were) (?:retired|consolidated))"
    r"|construct(?:ion(?!,| and| industry| equipment| materials| market)|ing|ed)|commission(?:ing|ed)|start[- ]?up"
    r"|sanction(?:ed)?|relocat\w+|install(?:ing|ation)|upgrade of|progress payments|announced an? \$[\d.]+"
    r"|moderniz\w+|renovat\w+|redevelop\w+|beg[aiu]n work|placed(?= .{0,60}\bservice)|ready for service|lease-up"
    r"|adding|(?:estimated|total) (?:cost|investment))\b"
)
_AT_A_SITE = re.compile(r"(?:\bat|[mb]illion in|investment in) $")
_COUNTED_SITES = re.compile(
    r" (?:approximately |about |up to )?(\d{1,3} (?:[\w-]+ ){0,2}(?:stores|restaurants|branches))"
)
_LEADS_TO_A_NAME = re.compile(r"(?:^|\b(?:of|on|at|for|from|the|our|its|build|retire|\w+ing) )$", re.IGNORECASE)
_ACTS = re.compile(
    r"['’]s|(?: \w+ly)? (?:has|have|had|owns|plans|expects|announced|and (?!\d)\w+|segment|region|\w+ed that)\b"
)
_NOT_A_NAME = re.compile(r"^[a-z]?[A-Z]+s?$|(?:ish|ian|ese|ean)$")  # "EPA", "Chinese"
_BODIES = LEGAL_FORMS | word_set("""
    act agency agreement authority bank board commission council court department government ministry order rule
    university
""")


def find_milestones(sentence: Sentence, taxonomy: Taxonomy) -> Iterator[Sighting]:
    for kind, pattern in _PATTERNS.items():
        milestone = pattern.search(sentence.text)
        if milestone and not sentence.is_supposed(milestone.start()):
            if kind == "product_development":
                sighting = _product(milestone, sentence)
            else:
                sighting = _site(kind, milestone, sentence, taxonomy)
            if sighting:
                yield sighting
                return
    yield from _drug_on_trial(sentence) or _site_in_flux(sentence, taxonomy)


def _drug_on_trial(sentence: Sentence) -> list[Sighting]:
    trial = _TRIAL.search(sentence.text)
    drugs = list(_DRUG_NAME.finditer(sentence.text)) if trial and not sentence.is_supposed(trial.start()) else []
    return [Sighting(*drug.span(), "product_development", drug[0], status="in_progress") for drug in drugs[:1]]


def _site_in_flux(sentence: Sentence, taxonomy: Taxonomy) -> list[Sighting]:
    """A site with a name or a town, and a word of building or closing close by, however the two are joined."""
    text = sentence.text
    changes = [change for change in _CHANGE.finditer(text) if not sentence.is_supposed(change.start())]
    if not changes or _NOT_WORKS.search(text):
        return []
    for noun in find_nouns(sentence, taxonomy):
        name, town = name_of(noun, sentence)
        place = noun.place if noun.place and noun.place.place.town else None
        change = next((each for each in changes if noun.lead - 50 < each.end() < noun.reach + 50), None)
        is_one_site = place or (name and not text.endswith(("s", "store", "Store"), 0, noun.end))
        if change and is_one_site and not is_interruption(text, *change.span()):
            location = text[place.start : place.end] if place else town
            kind = "closure" if change["ending"] else _type_of_works(text, name, [noun])
            span = min(change.start(), noun.start), max(change.end(), noun.reach)
            return [Sighting(*span, kind, name, text[noun.start : noun.end], location)]
    return []


def _product(milestone: re.Match[str], sentence: Sentence) -> Sighting | None:
    codes = (code[0] for code in _CODE_NAME.finditer(sentence.text) if _is_near(milestone, *code.span(), 30))
    name = next(filter(sentence.identifies, codes), None) or _bare_name(milestone, sentence, 25)
    return Sighting(*milestone.span(), "product_development", name) if name else None


def _site(kind: str, milestone: re.Match[str], sentence: Sentence, taxonomy: Taxonomy) -> Sighting | None:
    text = sentence.text
    if kind == "works" and _NOT_WORKS.search(text, max(milestone.start() - _REACH, 0), milestone.end() + 30):
        return None
    if kind == "closure" and is_interruption(text, *milestone.span()):
        return None
    nouns = [noun for noun in find_nouns(sentence, taxonomy) if _is_near(milestone, noun.start, noun.reach)]
    name, location = next((named for noun in nouns if (named := name_of(noun, sentence))[0]), (None, None))
    own_places = [noun.place for noun in nouns if noun.place and (noun.place.place.town or text[noun.end - 1] != "s")]
    near_places = [
        place for place in sentence.places if place.place.town and _is_near(milestone, place.start, place.end)
    ]
    if places := own_places or near_places:
        location = text[places[0].start : places[0].end]
    elif kind == "closure" and (counted := _COUNTED_SITES.match(text, milestone.end())):
        name = counted[1]
    is_sized = "$" in text or CAPACITY.search(text)
    # Software is "built" and "under development" too, but has no place, price or size.
    is_physical = (
        is_sized or any(place.place.region for place in sentence.places) or not _ALSO_OF_IDEAS.search(milestone[0])
    )
    if is_physical and not (name or own_places):
        name = _bare_name(milestone, sentence, _REACH if milestone["state"] else 40)
    if not (name or location or (nouns and is_sized and text[nouns[0].end - 1] != "s")):
        return None
    subject = text[nouns[0].start : nouns[0].end] if nouns else None
    kind = _type_of_works(text, name, nouns) if kind == "works" else kind
    return Sighting(*milestone.span(), kind, name, subject, location)


def _type_of_works(text: str, name: str | None, nouns: list[Noun]) -> str:
    actions = {action.lastgroup for action in ACTIONS.finditer(text)}
    is_new = "new" in words_of(text)
    if "closure" in actions and not is_new:
        return "closure"
    special = next((noun.project_type for noun in nouns if noun.project_type != "new_facility"), None)
    is_at_ours = nouns and not is_new and _AT_A_SITE.search(text, 0, nouns[0].lead)
    hinted = None if nouns else hinted_type(name or "", text)
    return special or hinted or ("facility_expansion" if is_at_ours or "expansion" in actions else "new_facility")


def _is_near(milestone: re.Match[str], start: int, end: int, reach: int = _REACH) -> bool:
    if milestone["state"] and start < milestone.start():
        return milestone.start() - end < reach
    return milestone.start() < start < milestone.end() + (15 if milestone["state"] else reach)


def _bare_name(milestone: re.Match[str], sentence: Sentence, reach: int) -> str | None:
    """A name with no noun to say what it is, unless it is that of a place, a party or a regulator."""
    text = sentence.text
    for match in find_names(text, sentence.filer):
        name = trim_name(match[0])
        start = match.end() - len(name)
        is_plain_word = " " not in name and (start == 0 or _NOT_A_NAME.search(name))
        if (
            _is_near(milestone, start, match.end(), reach)
            and _LEADS_TO_A_NAME.search(text, 0, start)
            and not text.endswith(("city of ", "town of ", "state of ", "province of "), 0, start)
            and sentence.identifies(name)
            and not (is_plain_word or _ACTS.match(text, match.end()) or _BODIES.intersection(words_of(name)))
            and not any(place.start <= start and match.end() <= place.end for place in sentence.places)
        ):
            return name
    return None
